"""A day of the threshold rule through each environment, from 10 to 10,000 trucks."""

import numpy as np
import pytest
from platoonbench.baselines.threshold import Threshold

import platoonbench as pb
from platoonbench.world.protocols import DEPART, WAIT

FLEETS = [10, 100, 1000, 10_000]


@pytest.mark.benchmark(group="the batched environment")
@pytest.mark.parametrize("trucks", FLEETS)
def test_batched(benchmark, trucks, note):
    days = int(np.clip(25_600 // trucks, 2, 256))
    envs, policy = pb.vector_env(days, seed=0, trucks=trucks, train_scenarios=min(days, 100)), Threshold()
    policy.reset(envs.network, envs.rules, [trucks] * days)
    steps = [envs.reset()]

    def play_on():
        """From wherever the days stand, so that the time includes their resets."""
        ended = 0
        while ended < 4 * days:
            steps[0] = envs.step(policy.act(steps[0].seen))
            ended += len(steps[0].finished)

    benchmark.pedantic(play_on, rounds=2, warmup_rounds=1)
    note(f"vector_env({days}), {trucks:,} trucks: {benchmark.stats['min'] / (4 * days) * 1e3:.2f} ms a day")


@pytest.mark.benchmark(group="PettingZoo")
@pytest.mark.parametrize("trucks", FLEETS)
@pytest.mark.parametrize("skip", [False, True])
def test_pettingzoo(benchmark, skip, trucks, note):
    env = pb.parallel_env(trucks=trucks, train_scenarios=1, skip=skip)

    def play_a_day():
        seen, _ = env.reset(seed=0)
        while env.agents:
            at_hubs = {truck: row for truck, row in seen.items() if row["action_mask"][DEPART]}
            seen, *_ = env.step({truck: choose(**row) for truck, row in at_hubs.items()})

    def choose(observation, action_mask):
        return WAIT if action_mask[WAIT] and not observation[0] and observation[1:6].any() else DEPART

    benchmark.pedantic(play_a_day, rounds=3 if trucks < 1000 else 1, warmup_rounds=trucks < 1000)
    note(f"parallel_env(skip={skip}), {trucks:,} trucks: {benchmark.stats['min'] * 1e3:,.0f} ms a day")
