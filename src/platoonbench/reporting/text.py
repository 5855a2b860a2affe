"""Users' text stays text, whatever opens it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from platoonbench.files import digest

LONGEST_NAME = 120  # bytes
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return csv_of_columns(header, zip(*rows, strict=True))


def csv_of_columns(header: Sequence[str], columns: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(zip(*map(_as_text, columns), strict=True))
    return out.getvalue()


def _as_text(cells: Sequence[Any]) -> Sequence[Any]:
    formulas = set(filter(_is_formula, set(cells)))
    return [f"'{cell}" if cell in formulas else cell for cell in cells] if formulas else cells


def _is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not re.fullmatch(r"-[\d.]+", cell)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*|<>$]|(?<!\w)_|_(?!\w)|\](?=[(\[])", r"\\\g<0>", " ".join(text.split()))


def latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))


def file_names(labels: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """A name for each label that no other has, nor any in `taken`, even where case is ignored.

    A name that had to be cut, or that another label would share, ends in a digest of its whole label.
    """
    whole = [re.sub(r"[^\w.-]+", "-", label).strip("-.") for label in labels]
    cut = [name.encode()[:LONGEST_NAME].decode(errors="ignore") for name in whole]
    uses = Counter(name.casefold() for name in (*cut, *taken, ""))
    return [
        name if name == uncut and uses[name.casefold()] == 1 else f"{name}-{digest(label.encode())[:8]}".lstrip("-")
        for label, uncut, name in zip(labels, whole, cut, strict=True)
    ]
