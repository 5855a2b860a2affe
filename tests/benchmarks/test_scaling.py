"""Time and memory for each decision, as the fleet grows tenfold and more."""

import numpy as np
import pytest
from learners import ALGOS, untrained
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.threshold import Threshold

from platoonbench import load_policy
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.scores import decisions
from platoonbench.world.playing import play
from platoonbench.world.settings import EnvSettings

DAYS = 8


def world(trucks):
    return Environment(EnvSettings(trucks=trucks, train_scenarios=DAYS))


def report(note, name, trucks, benchmark, memory, count):
    seconds = benchmark.stats["min"]
    note(f"{name}, {trucks:,} trucks: {seconds / count * 1e6:.2f} microseconds, {memory / count:,.0f} bytes a decision")


@pytest.mark.parametrize("trucks", [100, 1000, 10_000])
@pytest.mark.parametrize("name", ["threshold", "aqmix", "lookahead"])
def test_playing(benchmark, name, trucks, note, peak_memory):
    environment, policy = world(trucks), Threshold() if name == "threshold" else load_policy(name)
    arguments = policy, environment.scenarios("train"), environment.settings
    benchmark.group = f"playing {DAYS} days"
    count = sum(map(decisions, benchmark.pedantic(play, arguments, rounds=3, warmup_rounds=1)))
    report(note, f"Playing {name}", trucks, benchmark, peak_memory(lambda: play(*arguments)), count)


@pytest.mark.parametrize("trucks", [100, 1000])
@pytest.mark.parametrize("algo", ["iql", "vdn", "qmix", "aqmix"])
def test_updating(benchmark, algo, trucks, note, peak_memory):
    learner = untrained(world(trucks), ALGOS[algo], {"play_every": 4}).learner
    learner.learn(0, np.random.default_rng(0))
    arguments = learner.replay[:DAYS], 1e-3
    benchmark.group = f"an update on {DAYS} days"
    benchmark.pedantic(learner.q_update, arguments, rounds=5, warmup_rounds=1)
    count = sum(len(episode.trucks) for episode in learner.replay[:DAYS])
    report(note, f"Updating {algo}", trucks, benchmark, peak_memory(lambda: learner.q_update(*arguments)), count)


@pytest.mark.parametrize("trucks", [100, 5000])
@pytest.mark.parametrize("reward", ["own", "team"])
def test_best_response(benchmark, reward, trucks, note):
    environment = world(trucks)
    benchmark.group = "best response for one day"
    arguments = environment.scenarios("train")[0], environment.settings
    benchmark.pedantic(BestResponse(reward=reward).plan, arguments, rounds=5, warmup_rounds=1)
    note(f"Best response ({reward}), {trucks:,} trucks: {benchmark.stats['median'] * 1e3:.1f} ms a day")
