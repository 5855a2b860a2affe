"""The best plans of the built-in scenario sets, which ship in `data/optima` so that nobody waits for them.

A plan is filed under a digest of its own day and of the rules that decide a return. So any subset of a set finds its
plans, and a changed price, road or delay finds none.
"""

import hashlib
import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from platoonbench.arrays import offsets_of, read_only
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

FOLDER = Path(__file__).parent / "data" / "optima"


def key_of(scenario: Scenario, rules: Rules) -> int:
    network = scenario.network
    parts: dict[str, Any] = {
        "prices": [rules.c_u, rules.c_w],
        "speeds": np.divide(rules.speed_order, rules.speed),
        "roads": [network.tails, network.heads, network.minutes],
        "starts": scenario.starts,
        "offsets": scenario.offsets,
        "edges": scenario.edges,
        "limits": scenario.limits(rules),
        "late": scenario.late,
        "delays": scenario.delays,
    }
    if rules.ways > 1:
        zones = [hub in network.zones for hub in network.hubs]
        parts |= {"ways": [rules.ways, rules.c_detour], "free": scenario.free, "zones": zones}
    digest = hashlib.sha256()
    for name, part in parts.items():
        if part is not None:
            digest.update(name.encode() + np.asarray(part, "<f8").tobytes())
    return int.from_bytes(digest.digest()[:8], "little")


def stored_plan(scenario: Scenario, rules: Rules) -> Plan | None:
    key = key_of(scenario, rules)
    path = _files_by_key().get(key)
    return _unpacked(path)[key] if path else None


def packed(plans: Mapping[int, Plan]) -> bytes:
    """The content of a file for `data/optima`, from plans by key that have their actions and offsets."""
    waits, bounds, actions, offsets = zip(*plans.values(), strict=True)
    counts = {
        "trucks": np.array([len(day) - 1 for day in offsets]),
        "legs": np.concatenate([np.diff(day) for day in offsets]),
        "waits": np.concatenate(waits),
        "actions": np.concatenate(actions),
    }
    arrays: dict[str, Any] = {name: array.astype(np.min_scalar_type(array.max())) for name, array in counts.items()}
    arrays |= {"keys": np.array(list(plans), np.uint64), "bounds": np.array(bounds, float)}  # None becomes NaN
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


@cache
def _unpacked(path: Path) -> dict[int, Plan]:
    with np.load(path) as file:
        keys, bounds = file["keys"].tolist(), file["bounds"].tolist()
        trucks, legs = offsets_of(file["trucks"].astype(int)), offsets_of(file["legs"].astype(int))
        waits, actions = (read_only(file[name].astype(np.int64)) for name in ("waits", "actions"))
    plans = {}
    for key, bound, first, end in zip(keys, bounds, trucks, trucks[1:], strict=False):
        day, offsets = slice(legs[first], legs[end]), read_only(legs[first : end + 1] - legs[first])
        plans[key] = Plan(waits[day], None if np.isnan(bound) else bound, actions[day], offsets)
    return plans


@cache
def _files_by_key() -> dict[int, Path]:
    files: dict[int, Path] = {}
    for path in sorted(FOLDER.glob("*.npz")):
        with np.load(path) as file:
            files |= dict.fromkeys(file["keys"].tolist(), path)
    return files
