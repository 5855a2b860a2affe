"""Hubs by the names that people give them."""

import difflib
import re
from collections.abc import Collection, Mapping

from platoonbench.errors import InputError, require
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.text import folded

WHOLE_NUMBER = re.compile(r"^(\d+)[.,]0{1,2}$")


class HubNames:
    """Finds a hub by its id or, failing that, by its id or any of its names in another case."""

    def __init__(self, ids: Collection[str], aliases: Mapping[str, Collection[str]], kind: str = "hub") -> None:
        self.ids = set(ids)
        self.kind = kind
        self.by_name: dict[str, list[str]] = {}
        for hub in sorted(ids):
            for name in {_plain(name) for name in (hub, *aliases.get(hub, ()))}:
                self.by_name.setdefault(name, []).append(hub)

    def matches(self, text: str) -> list[str]:
        return [text] if text in self.ids else self.by_name.get(_plain(text), [])

    def find(self, text: str, where: str) -> str:
        found = self.matches(text)
        require(len(found) < 2, f"{where}: {text!r} could be {' or '.join(found)}. Use the id.")
        if not found:
            near = difflib.get_close_matches(folded(text), self.by_name, n=6, cutoff=0.3) or list(self.by_name)
            nearest = list(dict.fromkeys(hub for name in near[:6] for hub in self.by_name[name]))[:3]
            raise InputError(f"{where}: there is no {self.kind} {text!r}. Nearest names: {', '.join(nearest)}.")
        return found[0]

    def find_all(self, column: Column) -> list[str]:
        return column.filled().parsed(self.find)


def plain_id(text: str) -> str:
    """Spreadsheets and pandas turn the id 7 into 7.0."""
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdecimal() else text


def refuse_near_namesakes(places: Mapping[str, str]) -> None:
    """`places` tells where each name first stands. Names that differ only in case are more likely a slip."""
    spellings: dict[str, str] = {}
    for name, where in places.items():
        first = spellings.setdefault(_plain(name).rstrip(".,"), name)
        require(first == name, f"{where}: is {name!r} the same place as {first!r}? Spell them alike, or apart.")


def _plain(text: str) -> str:
    return WHOLE_NUMBER.sub(r"\1", folded(text))
