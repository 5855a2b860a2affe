"""A network, its demand and its frozen scenario sets, under one set of rules."""

from collections import ChainMap
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from platoonbench.errors import require, require_one_of
from platoonbench.readers.delays import EVERY_DAY, RecordedDelays, read_delays
from platoonbench.readers.demand import load_demand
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

    @classmethod
    def of(cls, settings: EnvSettings | None = None, **changes: Any) -> "Environment":
        """`changes` are fields of `EnvSettings`, or options of the command line's `choices` and `traffic`."""
        presets = [_preset(group, changes.pop(group)) for group in ("choices", "traffic") if group in changes]
        return cls(replace(settings or EnvSettings(), **ChainMap(changes, *presets)))

    @cached_property
    def demand(self) -> Demand:
        return load_demand(self.settings, self.network)

    @cached_property
    def recorded_delays(self) -> RecordedDelays | None:
        return read_delays(Path(self.settings.delays), self.network) if self.settings.delays else None

    def scenarios(self, split: str) -> list[Scenario]:
        """The train, validation or test set: the same for every method and training seed."""
        if split not in self._sets:
            if self.recorded_delays:
                days = range(max(map(self.settings.count, SPLITS)))
                self.recorded_delays.refuse_other_scenarios([str(number) for number in days])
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
        scenario = self.demand.draw(trucks, self.settings.last_start, seed)
        if self.recorded_delays:
            scenario = self.recorded_delays.put_on(scenario, str(number) if stream < len(SPLITS) else EVERY_DAY)
        return with_traffic(scenario, self.settings, seed)


def _preset(group: str, option: str) -> dict[str, Any]:
    """Read straight from its file, since importing the configs would import Hydra."""
    spec = find_spec("platoonbench.conf")
    assert spec
    files = {path.stem: path for path in sorted((Path(str(spec.origin)).parent / group).glob("*.yaml"))}
    require_one_of(group, option, *files)
    return dict((yaml.safe_load(files[option].read_bytes()) or {}).get("env", {}))
