import numpy as np

from platoonbench.arrays import Ints
from platoonbench.world.scenario import Scenario


def departure_slots(scenario: Scenario, budget: int) -> tuple[Ints, int]:
    """Number the (edge, minute) pairs at which some leg could depart.

    Returns each leg's earliest slot, and how many there are. A delay of d minutes gives that slot plus d.
    """
    times = scenario.edges * (scenario.latest_end(budget) + 1) + scenario.earliest
    distinct, position = np.unique(times, return_inverse=True)
    slots = np.concatenate(([0], np.minimum(np.diff(distinct), budget + 1).cumsum()))
    return slots[position], int(slots[-1]) + budget + 1
