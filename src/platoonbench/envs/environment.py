"""A network, its demand and its frozen scenario sets, under one set of rules."""

from functools import cached_property
from pathlib import Path

from platoonbench.errors import require
from platoonbench.readers.demand import read_demand
from platoonbench.readers.network import load_network
from platoonbench.world.demand import Demand
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import SPLITS, EnvSettings
from platoonbench.world.traffic import with_traffic


class Environment:
    def __init__(self, settings: EnvSettings | None = None, network: Network | None = None) -> None:
        self.settings = settings or EnvSettings()
        self.network = network or load_network(self.settings)
        self._sets: dict[str, list[Scenario]] = {}

    @cached_property
    def demand(self) -> Demand:
        if self.settings.demand:
            return read_demand(Path(self.settings.demand), self.network)
        return Demand.uniform(self.network)

    def scenarios(self, split: str) -> list[Scenario]:
        """The train, validation or test set: the same for every method and training seed."""
        if split not in self._sets:
            numbers = range(self.settings.count(split))
            scenarios = [self.scenario(split, number) for number in numbers]
            end = max(scenario.latest_end(self.settings.w_bound) for scenario in scenarios)
            require(
                end <= self.settings.horizon,
                f"Trips last until minute {end:,}, past env.horizon={self.settings.horizon}. Raise env.horizon.",
            )
            self._sets[split] = scenarios
        return self._sets[split]

    def scenario(self, split: str, number: int) -> Scenario:
        """One day of a set, which goes on past the set's size."""
        return self._draw(SPLITS.index(split), number)

    def fresh_scenario(self, number: int) -> Scenario:
        """One of an endless supply that shares nothing with the frozen sets."""
        return self._draw(len(SPLITS), number)

    def _draw(self, stream: int, number: int) -> Scenario:
        trucks = self.settings.trucks
        seed = trucks, stream, number
        return with_traffic(self.demand.draw(trucks, self.settings.last_start, seed), self.settings, seed)
