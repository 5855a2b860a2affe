"""What a column's heading says, and which columns play which roles in a kind of file."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from platoonbench.readers.tables.units import Unit, unit_of

BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")
UNIT_JOINED_ON = re.compile(r"(.{2,}?)(kmh|kph|mph|km|miles|meters|metres|minutes|mins?|hours|hrs|seconds|secs?)")
NOTE = re.compile(r"(note|comment|remark)s?\b")  # marks a column as one to pass over


class Heading(NamedTuple):
    """`Travel time (min)` has the words `travel time min`, the name `traveltime`, and minutes as its unit."""

    title: str
    words: str
    name: str
    unit: Unit | None
    aside: str  # what stands in brackets, if it is no unit

    def is_named(self, pattern: str) -> bool:
        """Patterns are written without spaces, and fit the heading with or without its unit."""
        return any(re.fullmatch(pattern, name) for name in (self.name, self.words.replace(" ", "")))


@lru_cache(maxsize=10_000)
def heading_of(title: str) -> Heading:
    text = unicodedata.normalize("NFKC", title)
    bracketed = " ".join(BRACKETS.findall(text))
    unit = unit_of(bracketed)
    words = _words(BRACKETS.sub(" ", text).replace("m/s", "mps"))
    name, named_unit = _without_unit(words)
    unit = unit or named_unit
    aside = "" if unit_of(bracketed) else bracketed.casefold()
    return Heading(title, " ".join(words), name or (unit.kind if unit else ""), unit, aside)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+|[^\W\d_a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def _without_unit(words: list[str]) -> tuple[str, Unit | None]:
    for start in range(max(0, len(words) - 3), len(words)):
        unit = unit_of("".join(words[start:]))
        if unit and words != ["s"]:
            before = words[:start]
            return "".join(before[:-1] if before[-1:] == ["in"] else before), unit
    if words and words[0] in ("km", "miles", "minutes", "mins", "hours", "seconds"):
        return "".join(words[1:]), unit_of(words[0])
    joined = UNIT_JOINED_ON.fullmatch("".join(words))
    return (joined[1], unit_of(joined[2])) if joined else ("".join(words), None)


class Unread(NamedTuple):
    """Columns that would change a file's meaning, but that no role reads."""

    words: str  # a pattern for whole words of the heading
    meaning: str
    advice: str = ""
    if_varied: bool = False  # harmless where all rows agree

    def fits(self, heading: Heading) -> bool:
        unit = f" {heading.unit.name}" if heading.unit else ""
        return bool(re.search(rf"(?<![a-z])(?:{self.words})(?![a-z])", heading.words + unit))


@dataclass(frozen=True)
class Layout:
    """A kind of table. Each role has patterns for its heading, the best first."""

    roles: Mapping[str, Sequence[str]]
    required: Sequence[str]
    several: Sequence[str] = ()  # roles that read every column that fits
    labels: Sequence[str] = ()  # roles for which a second column only says the same again, as a name beside an id
    sparse: Sequence[str] = ()  # roles in which a placeholder such as NA can only mean an empty cell
    unread: Sequence[Unread] = ()
    harmless: str = ""  # words of headings that only look like the unread

    def assign(self, headings: Sequence[Heading]) -> dict[str, list[int]]:
        """The places of each role's columns. A column has one role at most, and earlier roles choose first."""
        free = [place for place, heading in enumerate(headings) if not NOTE.match(heading.words)]
        assigned = {}
        for role, patterns in self.roles.items():
            fitting = [place for pattern in patterns for place in free if headings[place].is_named(pattern)]
            if fitting:
                assigned[role] = list(dict.fromkeys(fitting)) if role in self.several else fitting[:1]
                free = [place for place in free if place not in assigned[role]]
        return assigned

    def is_harmless(self, heading: Heading) -> bool:
        return bool(self.harmless and re.search(rf"\b(?:{self.harmless})\b", heading.words))

    def roles_of(self, heading: Heading) -> list[str]:
        return [role for role, patterns in self.roles.items() if any(map(heading.is_named, patterns))]


PLACE = "(?:hub|node|city|town|place|location|loc|site|depot|terminal|station|point|zone|taz|junction|facility)?"
LABEL = "(?:id|no|nr|num|number|code|key)?"


def place_named(*stems: str) -> list[str]:
    """Patterns for a column of places: `from`, `from_node_id` or `id_from` first, then `from_name`."""
    ids = [f"(?:{stem}){PLACE}{LABEL}|{PLACE}{LABEL}(?:{stem})" for stem in stems]
    return [*ids, *(f"(?:{stem}){PLACE}name" for stem in stems)]


ORIGIN = place_named("origin", "from", "source|src|orig|org|o|起点|始发地|出发地|von", "start|pickup|departure")
DESTINATION = place_named(
    "destination", "to", "target|dest|dst|d|终点|目的地|到达地|nach|ziel", "end|dropoff|delivery|arrival"
)
SCENARIO = [f"(?:scenario|instance|episode|replication)(?:name|{LABEL})|场景"]
