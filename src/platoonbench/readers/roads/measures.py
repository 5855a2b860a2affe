"""Each road's minutes and kilometres, from whichever of time, length and speed its table gives."""

from collections.abc import Mapping

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.errors import InputError, require
from platoonbench.readers.notices import notify
from platoonbench.readers.roads.links import file_unit, refuse_idle_unit
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.units import FACTORS, UNITS, Unit
from platoonbench.world.settings import EnvSettings

PER_HOUR = {"km": UNITS["kph"], "miles": UNITS["mph"]}
AGREEMENT = 0.02  # columns that say the same in two units differ by their rounding


class Measures:
    """`conventions` are the units that the file's format gives to each kind, where a heading states none."""

    def __init__(self, table: Table, settings: EnvSettings, conventions: Mapping[str, Unit]) -> None:
        self.table, self.settings, self.conventions = table, settings, conventions
        self.columns = {kind: table.every(kind) for kind in FACTORS}
        self.limit = table.get("speed_limit")
        if weight := table.get("weight"):
            self._place_weight(weight)
        require(
            self.columns["time"] or self.columns["length"],
            f"{table.path} needs a column of lengths or times, such as km or minutes.",
        )

    def unit(self, kind: str, column: Column) -> Unit | None:
        stated = column.unit(kind) or self.conventions.get(kind) or _unit_of_cells(column, kind)
        if stated and len(self.columns[kind]) > 1 and column.heading.unit:
            return stated  # the key is for the column beside it
        unit = file_unit(self.table.path, self.settings, kind, stated)
        if kind == "speed" and not unit and self.columns["length"]:
            length = self.unit("length", self.columns["length"][0])
            return PER_HOUR.get(length.name) if length else None
        return unit

    def drop_if_unitless(self, kind: str) -> None:
        for column in [column for column in self.columns[kind] if not self.unit(kind, column)]:
            self.columns[kind].remove(column)
            notify(f"{self.table.path}: {column.title} has no effect, as env.{kind}_unit is not set.")

    def minutes_and_km(self) -> tuple[Floats, Floats]:
        """A given time counts before a length. Without a speed of its own, a road is driven at `env.speed`."""
        minutes, km = self._agreed("time"), self._agreed("length")
        for row in np.flatnonzero(np.isnan(minutes) & np.isnan(km))[:1]:
            raise InputError(f"{self.table.where(row)} gives neither a length nor a time.")
        if not np.isnan(minutes).any() and not self.settings.speed_unit and self.columns["length"]:
            speeds = np.full(len(km), self.settings.speed)
            for column in filter(None, (*self.columns["speed"], self.limit)):
                notify(f"{self.table.path}: {column.title} has no effect, as every road has a time.")
        else:
            speeds = self._speeds()
        with np.errstate(divide="ignore", invalid="ignore"):
            driven = np.where(speeds > 0, km * 60 / speeds, np.inf)
            minutes = np.where(np.isnan(minutes), driven, minutes)
            return minutes, np.where(np.isnan(km), minutes * speeds / 60, km)

    def _speeds(self) -> Floats:
        """A speed limit slows trucks, but does not make them faster than `env.speed`."""
        speeds = self._agreed("speed") if self.columns["speed"] or not self.limit else np.full(self.table.rows, np.nan)
        usual = self._values("speed", self.limit) if self.limit else np.full(self.table.rows, np.nan)
        return np.where(np.isnan(speeds), np.fmin(usual, self.settings.speed), speeds)

    def _agreed(self, kind: str) -> Floats:
        """The values of a kind, and NaN where there is none. Several columns must say the same."""
        merged = np.full(self.table.rows, np.nan)
        if not self.columns[kind]:
            refuse_idle_unit(self.table.path, self.settings, kind)
        for column in self.columns[kind]:
            values = self._values(kind, column)
            agree = np.isnan(merged + values) | np.isclose(merged, values, rtol=AGREEMENT, atol=AGREEMENT)
            for row in np.flatnonzero(~agree)[:1]:
                raise InputError(
                    f"{column.where(row)}: the columns {self.columns[kind][0].title!r} and {column.title!r} give "
                    f"different {kind}s. Keep one, or put 'note' before the other's name."
                )
            merged = np.where(np.isnan(merged), values, merged)
        return merged

    def _values(self, kind: str, column: Column) -> Floats:
        advice = f"Set env.{kind}_unit ({', '.join(FACTORS[kind])}), or put the unit in the heading."
        return column.measures(kind, self.unit(kind, column), advice)

    def _place_weight(self, weight: Column) -> None:
        """A weight is what its unit says. Without one it counts only where there is no time or length."""
        if weight.heading.unit:
            self.columns[weight.heading.unit.kind].append(weight)
            return
        if self.columns["time"] or self.columns["length"]:
            self.table.set_aside(weight)
            return
        kinds = [kind for kind in ("time", "length") if getattr(self.settings, f"{kind}_unit")]
        if len(kinds) != 1:
            raise InputError(
                f"{self.table.path} does not state its units. Set env.time_unit ({', '.join(FACTORS['time'])}) if it "
                f"holds times, or env.length_unit ({', '.join(FACTORS['length'])}) if it holds lengths."
            )
        self.columns[kinds[0]] = [weight]


def _unit_of_cells(column: Column, kind: str) -> Unit | None:
    unit = column.unit_of_cells()
    return unit if unit and unit.kind == kind else None
