"""What the plan is taught about all that it cannot hear. With every weight at zero it believes only its boards.

Three linear maps of a leg's features give how far to trust its saving, the worth of having budget left on reaching
it, and a bonus for driving it at all. Each fades to nothing for a leg that begins now. The units only make the
weights about equally sensitive.
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.boards.atlas import Atlas, crowding, time_of_day
from platoonbench.algorithms.boards.courses import NONE, Courses
from platoonbench.arrays import Floats, Ints, compiled_kernel
from platoonbench.world.network import NO_EDGE
from platoonbench.world.protocols import Boards

FEATURES = 7
TRUST, STAKE, BONUS, SCALARS = range(0, 4 * FEATURES, FEATURES)
OWN_PRICES, OTHERS_PRICES = SCALARS, SCALARS + 3  # each for waits, speeds and detours
PROMISE, HALF_BUDGET, LAST_MINUTE, WEIGHTS = range(SCALARS + 6, SCALARS + 10)
TRUST_UNIT, STAKE_UNIT, BONUS_UNIT, PROMISE_UNIT, LAST_MINUTE_UNIT = 0.4, 0.12, 0.12, 0.2, 0.2


class Prices(NamedTuple):
    """As the plan sees them. A truck at another hub plans for itself, so what is asked of it may count for more."""

    wait: float
    speed: float  # a factor
    detour: float


@compiled_kernel
def prices_of(atlas: Atlas, weights: Floats, first: int) -> Prices:
    wait, speed, detour = weights[first], weights[first + 1], weights[first + 2]
    return Prices(atlas.c_w * np.exp(wait / 2), np.exp(speed), atlas.c_detour * np.exp(detour / 2))


@compiled_kernel
def value_legs(atlas: Atlas, boards: Boards, heard: Ints, courses: Courses, planned: Ints, weights: Floats) -> None:
    """Give the planned trucks' legs their `saving` and `bonus`, and their stops the `stake` in budget.

    A stop's `rest_stake` and `rest_bonus` are the sums over its usual route, for where planning ends.
    """
    now, busy = boards.minute[heard[0]], crowding(atlas, boards, heard)
    for index in planned:
        truck = courses.trucks[index]
        for here in range(truck["end_stop"] - 1, truck["first_stop"] - 1, -1):
            stop = courses.stops[here]
            ahead = max(stop["earliest"], stop["latest"] - atlas.budget)
            unknown = ahead / (ahead + atlas.typical)
            traffic_before = 0.0 if stop["came_by"] == NO_EDGE else atlas.log_traffic[stop["came_by"]]
            in_reach = 1.0 if _is_heard(boards, heard, stop["hub"]) else -1.0
            for leg in courses.legs[stop["first_leg"] : stop["end_leg"]]:
                length = atlas.minutes[leg["edge"], 0] / atlas.typical
                traffic, late = atlas.log_traffic[leg["edge"]], time_of_day(atlas, now + ahead)
                features = 1.0, traffic, traffic_before, busy, in_reach, late, min(length, 3.0) - 1
                trust = stake = bonus = 0.0
                for place in range(FEATURES):
                    trust += weights[TRUST + place] * features[place]
                    stake += weights[STAKE + place] * features[place]
                    bonus += weights[BONUS + place] * features[place]

                saving = atlas.c_u * atlas.minutes[leg["edge"], 0]
                leg["saving"] = saving * np.exp(min(TRUST_UNIT * unknown * trust, 3.0))
                leg["bonus"] = saving * BONUS_UNIT * unknown * bonus
                if leg["way"] == 0:
                    stop["stake"] = stop["rest_stake"] = saving * STAKE_UNIT * unknown * stake
                    stop["rest_bonus"] = leg["bonus"]
                    if leg["onward"] != NONE:
                        stop["rest_stake"] += courses.stops[leg["onward"]]["rest_stake"]
                        stop["rest_bonus"] += courses.stops[leg["onward"]]["rest_bonus"]


@compiled_kernel
def spare(atlas: Atlas, budget: int, half: float) -> float:
    """What a stake is multiplied by: 0 for a whole budget, and less for each further minute."""
    return budget / (budget + half) - atlas.budget / (atlas.budget + half)


@compiled_kernel
def riskiness(atlas: Atlas, budget: int) -> float:
    """Of a wait that leaves this much budget, should the partner turn out to be late."""
    return atlas.budget / (atlas.budget + 3.0 * budget)


@compiled_kernel
def _is_heard(boards: Boards, heard: Ints, hub: int) -> bool:
    for board in heard:  # noqa: SIM110, as numba compiles no generators
        if board >= 0 and boards.hub[board] == hub:
            return True
    return False
