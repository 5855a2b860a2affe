"""A road file's content, whatever its format, and the units that turn it into minutes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from platoonbench.errors import InputError, require
from platoonbench.readers.table import Table, folded
from platoonbench.world.settings import KILOMETRES, MINUTES, EnvSettings

ONE_WAY = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "t", "x", "是", "wahr", "ja", "vrai", "oui"), True),
    **dict.fromkeys(("", "0", "0.0", "false", "no", "n", "f", "否", "falsch", "nein", "faux", "non"), False),
}


class Link(NamedTuple):
    tail: str
    head: str
    minutes: float  # not rounded
    km: float


@dataclass
class Roads:
    links: list[Link]
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    geographic: bool = True
    zones: set[str] = field(default_factory=set)


def link(tail: str, head: str, minutes: float | None, km: float | None, settings: EnvSettings) -> Link:
    """A given time counts before a length. Whichever is missing follows from `env.speed`."""
    if minutes is None:
        assert km is not None
        minutes = km * 60 / settings.speed
    return Link(tail, head, minutes, minutes * settings.speed / 60 if km is None else km)


def units(
    path: Path, settings: EnvSettings, time_unit: str | None, length_unit: str | None
) -> tuple[float | None, float | None]:
    """Minutes and kilometres in each of the file's units, from those it states or else from the settings."""
    found = []
    for key, table, stated in (("time_unit", MINUTES, time_unit), ("length_unit", KILOMETRES, length_unit)):
        given = getattr(settings, key)
        require(not (stated and given) or stated == given, f"{path} states {stated}, but env.{key} is {given}.")
        found.append(table.get(stated or given))
    return found[0], found[1]


def missing_units(path: Path) -> InputError:
    return InputError(
        f"{path} does not state its units. Set env.time_unit ({', '.join(MINUTES)}) to use its travel times, "
        f"and env.length_unit ({', '.join(KILOMETRES)}) to use its lengths."
    )


def read_csv_roads(path: Path, settings: EnvSettings) -> Roads:
    table = Table(path, ("from", "to"), ("km", "minutes", "oneway"))
    require({"km", "minutes"} & set(table.columns), f"{path} needs a column named km or minutes.")
    units(path, settings, *(unit if unit in table.columns else None for unit in ("minutes", "km")))
    minutes, km = (table.numbers(column, optional=True) for column in ("minutes", "km"))
    links = []
    for row, time, length in zip(table.rows, minutes, km, strict=True):
        require(time is not None or length is not None, f"{row.where} gives neither km nor minutes.")
        one_way = ONE_WAY.get(folded(row.get("oneway")))
        require(one_way is not None, f"{row.where}: oneway must be yes or no, not {row.get('oneway')!r}.")
        links.append(link(row["from"], row["to"], time, length, settings))
        if not one_way:
            links.append(link(row["to"], row["from"], time, length, settings))
    spellings: dict[str, str] = {}
    for row in table.rows:
        for node in (row["from"], row["to"]):
            first = spellings.setdefault(folded(node).rstrip(".,"), node)
            require(first == node, f"{row.where}: is {node!r} the same place as {first!r}? Spell them alike, or apart.")
    return Roads(links)
