"""The best schedule within the budget, or a good one with a proven bound."""

from typing import Any

from platoonbench.evaluation.reference import stored_plan
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from .settings import OptimumSettings
from .solver.day import best_plan
from .solver.relaxation import relaxed_plan

RELAXED_CELLS = 1_000_000  # legs times waits, beyond which the relaxation takes too long


class Optimum:
    """Takes the fields of `OptimumSettings` as keywords. It never stops on the clock, so it repeats."""

    hindsight = True

    def __init__(self, **settings: Any) -> None:
        self.settings = OptimumSettings(**settings)

    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        if self.settings == OptimumSettings() and (plan := stored_plan(scenario, rules)):
            return plan
        legs, exact_legs = len(scenario.edges), self.settings.exact_legs
        is_papers = scenario.certain and scenario.budgets is None and rules.moves == 1
        if is_papers and exact_legs is not None and exact_legs < legs <= RELAXED_CELLS // (rules.w_bound + 1):
            return relaxed_plan(scenario, rules)
        return best_plan(scenario, rules, self.settings)
