"""A road file's content, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from platoonbench.errors import require
from platoonbench.readers.notices import notify
from platoonbench.readers.tables.units import UNITS, Unit
from platoonbench.world.settings import EnvSettings

FOREVER = 30 * 24 * 60  # minutes. Files close a link with inf, or with a number such as 99999.
Position = tuple[float, float]


class Link(NamedTuple):
    tail: str
    head: str
    minutes: float  # not rounded
    km: float


@dataclass
class Roads:
    path: Path
    links: list[Link]
    positions: dict[str, Position] = field(default_factory=dict)
    geographic: bool = True
    zones: set[str] = field(default_factory=set)  # nodes that routes do not pass through
    names: dict[str, list[str]] = field(default_factory=dict)
    zone_nodes: dict[str, str] = field(default_factory=dict)  # where zones have ids of their own, each one's node
    demand: Path | None = None  # the table of trips that came with the roads

    def place(self, positions: dict[str, Position], geographic: bool) -> None:
        """New positions replace the old, and all of them if they are on another kind of map."""
        if positions:
            kept = self.positions if geographic and self.geographic else {}
            self.positions, self.geographic = kept | positions, geographic


def in_degrees(positions: dict[str, Position]) -> bool:
    return all(abs(x) <= 180 and abs(y) <= 90 for x, y in positions.values())


def usable_links(roads: Roads) -> list[Link]:
    """One open link for each pair and direction: the quickest, then the shortest. Loops lead nowhere."""
    still_open = [link for link in roads.links if link.minutes < FOREVER]
    if closed := len(roads.links) - len(still_open):
        notify(f"{roads.path}: {closed:,} of its {len(roads.links):,} one-way links are closed.")
    return quickest_links(still_open)


def quickest_links(links: list[Link]) -> list[Link]:
    best = {link[:2]: link for link in sorted(links, reverse=True) if link.tail != link.head}
    return sorted(best.values())


def file_unit(path: Path, settings: EnvSettings, kind: str, stated: Unit | None) -> Unit | None:
    """The unit that the file states, or else the one in the settings. They may not disagree."""
    given = getattr(settings, f"{kind}_unit")
    if stated:
        require(given in (None, stated.name), f"{path} states {stated.name}, but env.{kind}_unit is {given}.")
    return stated or UNITS.get(given)


def refuse_idle_unit(path: Path, settings: EnvSettings, kind: str) -> None:
    key = f"{kind}_unit"
    require(not getattr(settings, key), f"env.{key} applies to nothing: no {kind} is read from {path}. Leave it out.")
