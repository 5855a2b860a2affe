"""Tables that span arenas: the leaderboard, fleet sizes, and sweeps over a key."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from platoonbench.evaluation.arena import GROUP_DEFAULTS, Arena, Method
from platoonbench.evaluation.names import CHOICES, capitalised, label_of, phrase_of, place_of
from platoonbench.evaluation.study import grouped

Overviews = Mapping[Arena, pd.DataFrame]
NOT_RETRAINED = "not retrained"


class _Point(NamedTuple):
    arena: Arena
    method: Method
    title: str  # without the swept key
    value: Any

    def line(self) -> str:
        """The yardstick is one line, though its title changes with what was proven."""
        return self.method.name if self.method in self.arena.solvers else self.title


@dataclass
class Sweep:
    """Every method against one key, with all else equal."""

    key: str
    label: str  # of what is held equal, for a file's name
    title: str
    arenas: list[Arena]
    rows: pd.DataFrame  # an overview's columns, and the key's `value`: none for a method that the key does not touch

    @property
    def values(self) -> list[Any]:
        return sorted(set(self.rows["value"].dropna()), key=partial(_along, self.key))

    def heading_of(self, value: Any) -> str:
        return capitalised(phrase_of(self.key, value)) if self.key == "choices" else f"{value:,.6g}"


def yardstick_of(rows: pd.DataFrame) -> str:
    """What the shares in these rows are of: `optimum`, or `optimum or bound`."""
    return " or ".join(dict.fromkeys(rows.get("yardstick", ())))


def leaderboard(overviews: Overviews) -> pd.DataFrame:
    """A row for each preset on each arena that only `env`, `choices` and `traffic` set, on the most played network.

    A learner that was not trained there is `carried` over, from the largest fleet that it was.
    """
    plain = [arena for arena in overviews if set(arena.changes) <= set(GROUP_DEFAULTS)]
    by_network = grouped(plain, lambda arena: json.dumps(arena.roads["edges"]))
    arenas = max(by_network.values(), key=len, default=[])
    if len(arenas) < 2:
        return pd.DataFrame()
    parts = [part for arena in arenas for part in (_presets(arena, overviews), _carried(arena, arenas, overviews))]
    return pd.concat(
        [part.assign(carried=part.get("carried", False)) for part in parts if len(part)], ignore_index=True
    )


def _carried(arena: Arena, homes: list[Arena], overviews: Overviews) -> pd.DataFrame:
    fleets = {home.label: home.about["trucks"] for home in homes if home.changes == arena.changes}
    fleets[arena.label] = math.inf  # a policy that was trained here and is only scored again
    trained = {method.name for method in arena.methods.values() if method.is_preset()}
    visitors = [
        method
        for method in arena.methods.values()
        if method.is_preset("trained_on") and method.changes.get("trained_on") in fleets and method.name not in trained
    ]
    by_fleet = sorted(visitors, key=lambda method: fleets[method.changes["trained_on"]])
    chosen = list({method.name: method for method in by_fleet}.values())
    rows = _with_setting(arena, overviews[arena]).set_index("method", drop=False).loc[[one.label for one in chosen]]
    return rows.assign(
        title=[method.title_without("trained_on") for method in chosen],
        carried=[method.changes["trained_on"] != arena.label for method in chosen],
        cpu_seconds=math.nan,  # it would be that of scoring
    )


def scale(overviews: Overviews) -> pd.DataFrame:
    """Presets and carried-over policies, under the rules that a learner played with the most fleet sizes."""
    families = grouped(overviews, lambda arena: (arena.about["family"], *map(arena.setting, GROUP_DEFAULTS)))
    candidates = []
    for arenas in families.values():
        by_size = {}
        for arena in sorted(arenas, key=lambda arena: -len(arena.label)):  # of two with one size, the plainer stays
            rows = _presets(arena, overviews, "trained_on")
            if rows["seeds"].notna().any():
                by_size[arena.about["trucks"]] = rows
        candidates.append([by_size[trucks] for trucks in sorted(by_size)])
    parts = max(candidates, key=len, default=[])
    return pd.concat(parts, ignore_index=True) if len(parts) > 1 else pd.DataFrame()


def _presets(arena: Arena, overviews: Overviews, *allowed: str) -> pd.DataFrame:
    chosen = [method.is_preset(*allowed) for method in arena.methods.values()]
    return _with_setting(arena, overviews[arena])[chosen]


def _with_setting(arena: Arena, overview: pd.DataFrame) -> pd.DataFrame:
    return overview.assign(
        name=[method.name for method in arena.methods.values()],
        place=[place_of(method.name) + 1000 * (not method.learned) for method in arena.methods.values()],
        arena=arena.label,
        setting=arena.title,
        trucks=arena.about["trucks"],
        choices=arena.setting("choices"),
        traffic=arena.setting("traffic"),
        days=arena.days,
    )


def sweeps(overviews: Overviews) -> Iterator[Sweep]:
    """One for each numeric key at which some method has two values, and for `choices` where it has three."""
    of_arenas = {key for arena in overviews for key in _numeric(arena.changes)} | {"choices"}
    of_methods = {key for arena in overviews for method in arena.methods.values() for key in _numeric(method.changes)}
    for key in sorted(of_arenas | of_methods):
        alike: dict[str, list[Arena]] = {}
        for arena in overviews:
            others = {other: value for other, value in sorted(arena.changes.items()) if other != key}
            # Arenas with one label, as after an input was edited, differ in more than the key.
            label = label_of(arena.name, others) + (f" [{arena.tag}]" if arena.tag else "")
            alike.setdefault(label, []).append(arena)
        for label, arenas in alike.items():
            rows = _sweep_rows(key, arenas, overviews, key in of_arenas)
            if len(rows):
                yield Sweep(key, label, arenas[0].title_without(key), arenas, rows)


def _numeric(changes: dict[str, Any]) -> list[str]:
    return [key for key, value in changes.items() if _is_number(value) and key != "label"]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _sweep_rows(key: str, arenas: list[Arena], overviews: Overviews, of_arena: bool) -> pd.DataFrame:
    """The methods that were swept, and beside them the presets. Empty if none was swept."""
    points = [
        _Point(arena, method, method.title_without(key), arena.setting(key) if of_arena else _own_value(method, key))
        for arena in arenas
        for method in arena.methods.values()
    ]
    points = _with_origins(points, key)
    lines = grouped([point for point in points if _is_number(point.value) or point.value in CHOICES], _Point.line)
    fewest = 3 if key == "choices" else 2
    swept = {line for line, found in lines.items() if len({point.value for point in found}) >= fewest}
    if not swept:
        return pd.DataFrame()

    # A rule of the world is one axis for all methods. One learner's rate, say, is no point on another's axis.
    for_all = of_arena or key.startswith("env.")
    shown = []
    for line, found in grouped(points, _Point.line).items():
        is_preset = found[0].method.is_preset(key)
        if line in swept or (line in lines and for_all and is_preset):
            shown += sorted(lines[line], key=lambda point: _along(key, point.value))
        elif is_preset and not of_arena and line not in lines and _is_landmark(found[0].method):
            shown.append(found[0]._replace(value=None))  # a level line, also where its value is a word such as `auto`
    tables = {arena: _with_setting(arena, overviews[arena]).set_index("method", drop=False) for arena in arenas}
    rows = [
        tables[point.arena].loc[point.method.label].to_dict() | {"value": point.value, "title": point.title}
        for point in shown
    ]
    return pd.DataFrame(rows).sort_values("place", kind="stable").astype({"seeds": "Int64"})


def _with_origins(points: list[_Point], key: str) -> list[_Point]:
    """A policy that was scored at other values of the key makes one line with the run that trained it."""
    trained = {
        (point.arena.label, point.title): point
        for point in points
        if "trained_on" not in point.method.changes and key not in point.method.changes
    }
    found, origins = [], {}
    for point in points:
        home = point.method.changes.get("trained_on"), point.method.title_without(key, "trained_on")
        if home in trained:
            point = point._replace(title=f"{home[1]}, {NOT_RETRAINED}")
            origins[trained[home]] = trained[home]._replace(title=point.title)
        found.append(point)
    lengths = Counter(point.title for point in found)
    return [*(point for point in found if point not in origins or lengths[point.title] > 1), *origins.values()]


def _is_landmark(method: Method) -> bool:
    return not method.learned and not method.is_minor


def _own_value(method: Method, key: str) -> Any:
    """None if the method has no such key, ignores it, or did not record it."""
    return method.changes.get(key, method.runs[0].settings.get(key))


def _along(key: str, value: Any) -> Any:
    return CHOICES.index(value) if key == "choices" else value
