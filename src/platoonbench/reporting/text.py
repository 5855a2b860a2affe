"""Users' text stays text, whatever opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([f"'{cell}" if _is_formula(cell) else cell for cell in row] for row in rows)
    return out.getvalue()


def _is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not re.fullmatch(r"-[\d.]+", cell)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*|<>$]|(?<!\w)_|_(?!\w)|\](?=[(\[])", r"\\\g<0>", " ".join(text.split()))


def latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))


def file_name(label: str) -> str:
    return re.sub(r"[^\w.-]+", "-", label).strip("-.")[:120]
