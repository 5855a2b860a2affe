"""Made-up runs with known scores, for the tests of statistics and reports."""

import numpy as np

from platoonbench.evaluation.names import label_of
from platoonbench.evaluation.runs import Run
from platoonbench.evaluation.study import Study

NETWORK = {"edges": [("$x^", "b", 9, 12.0), ("b", "<c>", 9, 12.0)]}
DAYS = np.array([1.0, 2.0, 3.0, 2.0])  # the optimum earns a hundred times these


def place(changes=None, trucks=2, identity=None, split="test", **groups):
    label = label_of("small", groups | (changes or {}))
    about = {"label": label, "name": "small", "changes": changes or {}, "trucks": trucks, "split": split}
    return about | groups | {"identity": identity or f"{label} {trucks} {split}", "family": "f"}


def run(name, share, seed=None, changes=None, arena=None, identity=None, bound=None, curve=(0, 1, 1), **fields):
    """A run that earns `share` percent on every day. Its curve is in multiples of that."""
    arena, returns = arena or place(), np.tile(share * DAYS, 2)
    scores = {
        "split": ["train"] * 4 + [arena["split"]] * 4,
        "return": returns.tolist(),
        "bound": np.tile(bound * DAYS, 2).tolist() if bound else [None] * 8,
        "truncated": [False] * 8,
        "savings": (returns + 10).tolist(),
    }
    scores |= {part: [cost] * 8 for part, cost in (("wait_cost", 7), ("speed_cost", 3), ("detour_cost", 0))}
    scores |= dict.fromkeys(("platoon_share", "follower_share", "mean_delay"), [0.2] * 8)
    points = {}
    if seed is not None and curve:
        points = {"update": [0, 5, 10], "days": [0, 10, 20], "decisions": [0, 500, 1000]}
        points["return"] = [2 * share * height for height in curve]
        fields.setdefault("learner", "q")
    measured = {"habits": np.full((2, 2, 3), 9).tolist(), "cpu_seconds": 2.0} | fields.pop("measured", {})
    identity = identity or f"{name} {changes} {arena['identity']} {fields.get('about')}"
    return Run(arena, identity, name, changes or {}, seed, scores, points, measured, **fields)


def seeds(name, shares, changes=None, **more):
    return [run(name, share, seed, changes, **more) for seed, share in enumerate(shares)]


def study(*runs):
    return Study(list(runs), {"f": NETWORK})
