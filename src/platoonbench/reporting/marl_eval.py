"""An arena's learners in the JSON that marl-eval reads."""

import json
from typing import Any

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.evaluation.arena import Arena, Method
from platoonbench.evaluation.runs import Run

ENVIRONMENT = "platoonbench"
STEPS = 20


def exported(arena: Arena) -> list[Method]:
    """The learners with curves, less any variant whose few seeds would make marl-eval drop the others' further ones."""
    learners = [method for method in arena.methods.values() if method.has_curve()]
    fewest = min((len(method.runs) for method in arena.main_methods() if method in learners), default=0)
    return [method for method in learners if len(method.runs) >= fewest]


def marl_eval_json(arena: Arena, learners: list[Method]) -> str:
    """Environment, task, algorithm, run, step: the train curve at each step, then the held-out days' returns.

    marl-eval takes its runs and steps from the first algorithm and expects them of all. So the learner with fewest
    seeds comes first, and all share evenly spaced steps, at which each gives the last return that it had logged.
    """
    along = "decisions" if all(learner.has_curve("decisions") for learner in learners) else "update"
    longest = max(run.curve[along][-1] for learner in learners for run in learner.runs)
    steps = np.unique(np.ceil(np.linspace(0, longest, STEPS + 1)))
    algorithms = {
        learner.title.replace(", ", " / ").replace(",", ""): {  # marl-eval refuses commas
            f"run_{number + 1}": _run(run, along, steps, learner.scores(arena.split)[number])
            for number, run in enumerate(learner.runs)
        }
        for learner in sorted(learners, key=lambda learner: len(learner.runs))
    }
    return json.dumps({ENVIRONMENT: {arena.label.lower(): algorithms}}, separators=(",", ":")) + "\n"


def _run(run: Run, along: str, steps: Floats, returns: Floats) -> dict[str, Any]:
    latest = (np.searchsorted(run.curve[along], steps, side="right") - 1).clip(0)
    found: dict[str, Any] = {
        f"step_{number + 1}": {"step_count": int(step), "return": [run.curve["return"][place]]}
        for number, (step, place) in enumerate(zip(steps, latest, strict=True))
    }
    return found | {"absolute_metrics": {"return": returns.tolist()}}
