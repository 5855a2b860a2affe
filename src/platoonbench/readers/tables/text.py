"""A file's text, and its rows of cells."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from platoonbench.errors import InputError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # rows
Line = tuple[int, list[str]]  # a row's number and cells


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


class Sheet:
    """A CSV file whose delimiter and header are not yet known."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        text = read_text(path) if text is None else text
        self.text = unicodedata.normalize("NFC", text.replace("\0", "").replace("\N{NO-BREAK SPACE}", " "))

    def lines(self, delimiter: str) -> Iterator[Line]:
        """The rows that are not empty."""
        reader = csv.reader(io.StringIO(self.text), delimiter=delimiter, skipinitialspace=True)
        number = 1
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                if any(cells):
                    yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, row {number}: {error}.") from error
