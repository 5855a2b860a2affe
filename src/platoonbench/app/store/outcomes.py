"""What is kept of training once it ends: the policy, the curve, and how it went."""

from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from typing import Any

import pandas as pd

from platoonbench.app.store.folders import CURVE, POLICY, Folder
from platoonbench.files import DamagedFileError, read_arrays, read_json, write_json, write_whole
from platoonbench.learning.trained import TrainedPolicy

OUTCOME = "training.json"
Curve = list[dict[str, float]]


@dataclass
class Outcome:
    validation_return: float  # of the weights that were picked
    picked_update: int
    measured: dict[str, Any]
    versions: dict[str, str]
    curve: Curve

    def summary(self) -> dict[str, Any]:
        return {"policy": POLICY} | {key: value for key, value in vars(self).items() if key != "curve"}


def write_outcome(folder: Folder, policy: TrainedPolicy, outcome: Outcome) -> None:
    policy.origin = folder.record
    policy.save(folder.path / POLICY)
    write_json(folder.path / OUTCOME, asdict(outcome))


def read_outcome(folder: Folder) -> Outcome | None:
    """None unless training has ended, and left a whole policy of this very run."""
    with suppress(DamagedFileError):
        origin = read_arrays(folder.path / POLICY, "policy")[1]["origin"]
        if all(origin.get(key) == folder.record[key] for key in ("identity", "seed")):
            stored = read_json(folder.path / OUTCOME)
            return Outcome(**{part.name: stored[part.name] for part in fields(Outcome)})
    return None


def write_curve(folder: Folder, curve: Curve) -> None:
    write_whole(folder.path / CURVE, pd.DataFrame(curve).to_csv(index=False))
