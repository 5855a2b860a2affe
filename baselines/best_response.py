"""Nash and team: trucks take turns to choose their best plans against everyone's current ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from platoonbench.arrays import Ints
from platoonbench.world.protocols import Fleet, Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from .games.moves import Game
from .games.turns import turns_of
from .games.waits import best_delays
from .settings import BestResponseSettings


class BestResponse:
    """Takes the fields of `BestResponseSettings` as keywords. It plans a certain day, and dispatches others."""

    def __init__(self, **settings: Any) -> None:
        self.settings = BestResponseSettings(**settings)

    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        turns = turns_of(self.settings, rules, certain=True)
        if rules.moves == 1:
            return Plan(scenario.waits_for(best_delays(scenario, rules, turns, np.zeros_like(scenario.edges))))
        return Game([scenario], rules, turns).play_certain_day()

    def begin(self, scenarios: Sequence[Scenario], rules: Rules) -> None:
        self._game = Game(scenarios, rules, turns_of(self.settings, rules, certain=False))

    def dispatch(self, fleet: Fleet) -> Ints:
        return self._game.dispatch(fleet)
