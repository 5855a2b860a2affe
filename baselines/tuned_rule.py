"""A three-line rule whose one setting is picked on validation days."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache

import numpy as np

from platoonbench.arrays import Bools
from platoonbench.envs.environment import Environment
from platoonbench.errors import require_between
from platoonbench.world.network import Network
from platoonbench.world.playing import play
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import MAX_HORIZON, EnvSettings, Rules

from .settings import TunedRuleSettings

TUNING_TRUCKS = 10_000  # in all the days that it is tuned on
TUNING_DAYS = 100  # at most
MOST_CANDIDATES = 11


class TunedRule(Policy):
    """Waits for any partner while alone, and in company for one in the next `buckets` arrival buckets.

    Without `buckets` it takes the number that earns most on validation days with as many trucks as it is to play.
    """

    def __init__(self, buckets: int | None = None) -> None:
        self.settings = TunedRuleSettings(buckets)

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.beta = rules.beta
        if self.settings.buckets is None:
            trucks = min(round(float(np.mean(fleet_sizes))), TUNING_TRUCKS)
            self.buckets = _best_buckets(network, json.dumps(asdict(rules) | {"trucks": trucks}))
        else:
            require_between("baseline.buckets", self.settings.buckets, 0, rules.beta)
            self.buckets = self.settings.buckets

    def act(self, seen: Observations) -> Bools:
        here, due = seen.values[:, 0], seen.values[:, 1 : self.beta + 1]
        waits = ((here == 0) & due.any(axis=1)) | due[:, : self.buckets].any(axis=1)
        return np.asarray(~waits | (seen.budget <= 0))


@lru_cache(maxsize=8)
def _best_buckets(network: Network, settings_json: str) -> int:
    """The fewest buckets win a tie."""
    environment = Environment(EnvSettings(**json.loads(settings_json)), network)
    settings = environment.settings
    count = min(TUNING_DAYS, TUNING_TRUCKS // settings.trucks)
    days = [environment.scenario("validation", number) for number in range(count)]
    last_end = max(day.latest_end(settings.w_bound) for day in days)
    rules = replace(settings, horizon=min(MAX_HORIZON, max(settings.horizon, last_end)))

    def earned(buckets: int) -> float:
        return sum(schedule.total_return for schedule in play(TunedRule(buckets), days, rules))

    candidates = np.unique(np.linspace(0, rules.beta, MOST_CANDIDATES).round())
    return max(map(int, candidates), key=earned)
