"""The best schedule within the budget, by mixed-integer programming."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from platoonbench.arrays import Ints
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from .best_response import BestResponse
from .relaxation import relax
from .settings import OptimumSettings
from .slots import departure_slots


class Optimum:
    """Takes the fields of `OptimumSettings` as keywords. It never stops on the clock, so it repeats."""

    def __init__(self, **settings: Any) -> None:
        self.settings = OptimumSettings(**settings)

    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        if len(scenario.edges) <= self.settings.exact_legs:
            delays, bound = self._solve(scenario, rules)
        else:
            delays, bound = relax(scenario, rules)
            delays = BestResponse(reward="team", interval=None, horizon=None).improve(scenario, rules, delays)
        return Plan(scenario.waits_for(delays), bound)

    def _solve(self, scenario: Scenario, rules: Rules) -> tuple[Ints, float | None]:
        """Binary z[leg, w] says that the truck has waited at least w minutes on entering the leg.

        Every leg is paid its saving, and each (edge, minute) in use takes one back for its leader.
        """
        budget = rules.w_bound
        first_slots, slot_count = departure_slots(scenario, budget)
        slots = first_slots[:, None] + np.arange(budget + 1)
        contested = np.bincount(slots.ravel())[slots] > 1
        legs = np.flatnonzero(contested.any(axis=1))
        delays = np.zeros_like(scenario.edges)
        if not len(legs):
            return delays, None
        slots, trucks, savings = slots[legs], scenario.trucks[legs], rules.c_u * scenario.minutes[legs]

        # Columns 0 and budget + 1 of z are fixed at 1 and 0; the solver's presolve removes them.
        z = np.arange(len(legs) * (budget + 2)).reshape(len(legs), -1)
        used = z.size + slots
        size = z.size + slot_count
        same_truck = trucks[1:] == trucks[:-1]
        rows = [
            _rows(size, (z[:, :-1], 1), (z[:, 1:], -1)),
            _rows(size, (z[1:][same_truck], 1), (z[:-1][same_truck], -1)),
            _rows(size, (used, 1), (z[:, :-1], -1), (z[:, 1:], 1)),
        ]
        cost, low, high = np.zeros(size), np.zeros(size), np.ones(size)
        cost[used] = savings[:, None]
        cost[z[np.append(~same_truck, True), 1:]] = rules.c_w
        low[z[:, 0]], high[z[:, -1]] = 1, 0
        result = milp(
            cost,
            constraints=LinearConstraint(sparse.vstack(rows), lb=0),
            integrality=(np.arange(size) < z.size).astype(int),
            bounds=Bounds(low, high),
            options={"mip_rel_gap": self.settings.gap, "node_limit": self.settings.nodes},
        )
        if result.x is None or result.fun is None or result.mip_dual_bound is None:
            return relax(scenario, rules)
        delays[legs] = result.x[z[:, 1:]].round().sum(axis=1)
        # Legs left out keep the delay of the leg before.
        lift = scenario.trucks * (budget + 1)
        proven = result.fun - result.mip_dual_bound < 1e-6
        return np.maximum.accumulate(delays + lift) - lift, None if proven else savings.sum() - result.mip_dual_bound


def _rows(size: int, *terms: tuple[Ints, int]) -> Any:
    """One constraint for each element of the terms' arrays of variables, which come with a coefficient."""
    count = terms[0][0].size
    rows = np.tile(np.arange(count), len(terms))
    columns = np.concatenate([variables.ravel() for variables, _ in terms])
    coefficients = np.repeat([float(coefficient) for _, coefficient in terms], count)
    return sparse.csr_array((coefficients, (rows, columns)), shape=(count, size))
