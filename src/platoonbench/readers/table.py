"""CSV files as people save them: any common delimiter, a title above the header, empty rows, decimal commas."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from platoonbench.errors import InputError, require

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # rows


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def folded(text: str) -> str:
    """Text without the differences that people do not mean: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def measure(text: str, what: str) -> float:
    """A finite number that is not negative."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    require(math.isfinite(value), f"{what} must be a number, not {text!r}.")
    require(value >= 0, f"{what} must not be negative, but is {text}.")
    return value


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, to start a message with
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        require(self.cells.get(column), f"{self.where}: {column} is empty.")
        return self.cells[column]

    def get(self, column: str) -> str:
        return self.cells.get(column, "")


class Table:
    """The rows below the first line that names every `required` column. Header case and spacing are ignored."""

    def __init__(self, path: Path, required: Collection[str], optional: Collection[str] = ()) -> None:
        self.path = path
        self.delimiter, header, lines = self._find_header(read_text(path), required)
        self.columns = [column for column in (*required, *optional) if column in header]
        for column in self.columns:
            require(header.count(column) == 1, f"{path} has two columns named {column}.")
        places, self.rows = {column: header.index(column) for column in self.columns}, []
        for line, cells in lines:
            if any(cells) and not (cells[0] and _column(cells[0]) == header[0] and list(map(_column, cells)) == header):
                where = f"{path}, row {line}"
                require(
                    all(
                        len(part.split(self.delimiter)) < len(header) for cell in cells for part in cell.split("\n")[1:]
                    ),
                    f"{where} opens a quote that runs on over the next rows. Close it.",
                )
                require(
                    not any(cell for place, cell in enumerate(cells) if place >= len(header)),
                    f"{where} has more cells than the header. Put quotes round any value with a {self.delimiter!r}.",
                )
                self.rows.append(Row(where, {name: cells[at] for name, at in places.items() if at < len(cells)}))
        require(self.rows, f"{path} has no rows below its header.")

    def numbers(self, column: str, optional: bool = False, signed: bool = False) -> list[float | None]:
        """The column's values, with decimal points or commas. What may be a thousands separator is refused."""
        texts = [_ungrouped(row.get(column) if optional else row[column]) for row in self.rows]
        unclear = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands?
        proven = {mark for text in texts if not unclear.fullmatch(text) for mark in ".," if text.count(mark) == 1}
        decimal = proven if len(proven) == 1 else "" if self.delimiter == ";" else "."
        values: list[float | None] = []
        for row, text in zip(self.rows, texts, strict=True):
            if unclear.fullmatch(text) and text[-4] not in decimal and not signed:
                raise InputError(
                    f"{row.where}: {column} {text} could be a fraction or thousands. "
                    f"Write {text[:-4]}{text[-3:]} or {text}0."
                )
            negative = signed and text.startswith("-")
            plain = text[negative:] if "." in text else text[negative:].replace(",", ".", 1)
            values.append(measure(plain, f"{row.where}: {column}") * (-1 if negative else 1) if text else None)
        return values

    def _find_header(
        self, text: str, required: Collection[str]
    ) -> tuple[str, list[str], Iterator[tuple[int, list[str]]]]:
        closest: list[str] = []
        for delimiter in DELIMITERS:
            lines = self._lines(text, delimiter)
            for _, (_, cells) in zip(range(HEADER_WITHIN), lines, strict=False):
                header = list(map(_column, cells))
                if set(required) <= set(header):
                    while delimiter == "," and not header[-1]:  # a cell under no name may be half of a number
                        header.pop()
                    return delimiter, header, lines
                closest = max(closest, header, key=lambda names: len(set(required) & set(names)))
        missing = [column for column in required if column not in closest]
        raise InputError(f"{self.path} needs a header with {', '.join(required)}; it lacks {', '.join(missing)}.")

    def _lines(self, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                yield line, list(map(_cleaned, cells))
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, row {line}: {error}.") from error


def _cleaned(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\0", "").replace("\N{NO-BREAK SPACE}", " ").strip())


def _ungrouped(text: str) -> str:
    """A number in ASCII, without separators that can only mean thousands, as in 1,234.5 or 1 234."""
    text = folded(text).replace("\N{MINUS SIGN}", "-")
    grouped = re.fullmatch(r"-?\d{1,3}([., '])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)", text)
    return text.replace(grouped[1], "") if grouped and (grouped[2] or grouped[1] in " '") else text


def _column(cell: str) -> str:
    return re.sub(r"[ _-]", "", folded(cell))


class HubNames:
    """Finds a hub by its id or, failing that, by its id or any of its names in another case."""

    def __init__(self, ids: Collection[str], aliases: Mapping[str, Collection[str]]) -> None:
        self.ids = set(ids)
        self.by_name: dict[str, list[str]] = {}
        for hub in sorted(ids):
            for name in {folded(name) for name in (hub, *aliases.get(hub, ()))}:
                self.by_name.setdefault(name, []).append(hub)

    def find(self, text: str, where: str) -> str:
        if text in self.ids:
            return text
        # Spreadsheets turn the id 7 into 7.0.
        found = self.by_name.get(folded(text)) or self.by_name.get(re.sub(r"[.,]0+$", "", text), [])
        require(len(found) < 2, f"{where}: {text!r} could be {' or '.join(found)}. Use the id.")
        if not found:
            near = difflib.get_close_matches(folded(text), self.by_name, n=6, cutoff=0.3) or list(self.by_name)
            nearest = list(dict.fromkeys(hub for name in near[:6] for hub in self.by_name[name]))[:3]
            raise InputError(f"{where}: there is no hub {text!r}. Nearest names: {', '.join(nearest)}.")
        return found[0]
