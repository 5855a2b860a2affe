"""Time and memory for each decision, from 10 to 10,000 trucks."""

import numpy as np
import pytest
from learners import ALGOS, preset, untrained
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.threshold import Threshold

from platoonbench import load_policy
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.scores import decisions
from platoonbench.world.playing import play

DAYS = 8
FLEETS = [10, 100, 1000, 10_000]


def world(trucks, **changes):
    return Environment.of(trucks=trucks, train_scenarios=DAYS, **changes)


class Usual(Threshold):
    """It is shown the moves' columns, so that their cost is timed."""

    sees_moves = True


def report(note, name, trucks, benchmark, memory, count):
    seconds = benchmark.stats["min"]
    note(f"{name}, {trucks:,} trucks: {seconds / count * 1e6:.2f} microseconds, {memory / count:,.0f} bytes a decision")


@pytest.mark.parametrize("trucks", FLEETS)
@pytest.mark.parametrize("name", ["threshold", "aqmix", "ippo", "lookahead"])
def test_playing(benchmark, name, trucks, note, peak_memory):
    environment, policy = world(trucks), Threshold() if name == "threshold" else load_policy(name)
    arguments = policy, environment.scenarios("train"), environment.settings
    benchmark.group = f"playing {DAYS} days"
    count = sum(map(decisions, benchmark.pedantic(play, arguments, rounds=3, warmup_rounds=1)))
    report(note, f"Playing {name}", trucks, benchmark, peak_memory(lambda: play(*arguments)), count)


@pytest.mark.parametrize("trucks", FLEETS[1:])
@pytest.mark.parametrize("policy", [Threshold, Usual])
def test_playing_the_wider_model(benchmark, policy, trucks, note, peak_memory):
    environment = world(trucks, choices="all", traffic="delayed")
    arguments = policy(), environment.scenarios("train"), environment.settings
    benchmark.group = f"playing {DAYS} days"
    count = sum(map(decisions, benchmark.pedantic(play, arguments, rounds=3, warmup_rounds=1)))
    name = f"Playing all choices and delays, {'with' if policy.sees_moves else 'without'} the moves' columns"
    report(note, name, trucks, benchmark, peak_memory(lambda: play(*arguments)), count)


@pytest.mark.parametrize("trucks", FLEETS)
@pytest.mark.parametrize("algo", ["ippo", "mappo", "lookahead"])
def test_learning(benchmark, algo, trucks, note):
    """A whole update, with the days that it plays."""
    ppo = {"_target_": preset("algo/ippo")["_target_"], "critic": "central" if algo == "mappo" else "local"}
    learner = untrained(world(trucks), ALGOS.get(algo, ppo), {"batch": DAYS if trucks < 10_000 else 1}).learner
    benchmark.group = "a whole update"
    benchmark.pedantic(learner.learn, (0, np.random.default_rng(0)), rounds=2, warmup_rounds=1)
    each = benchmark.stats["min"] / (learner.decisions / 3)
    note(f"Learning {algo}, {trucks:,} trucks: {each * 1e6:.2f} microseconds a decision")


@pytest.mark.parametrize("trucks", FLEETS)
@pytest.mark.parametrize("algo", ["iql", "vdn", "qmix", "aqmix"])
def test_updating(benchmark, algo, trucks, note, peak_memory):
    if (algo, trucks) == ("aqmix", 10_000):
        pytest.skip("its attention has a weight for each pair of trucks: 100 million")
    days = DAYS if trucks < 10_000 else 1
    train = {"batch": days, "new_episodes": 1, "play_every": 1}
    learner = untrained(world(trucks), ALGOS[algo], train).learner
    learner.learn(0, np.random.default_rng(0))
    arguments = learner.replay, 1e-3
    benchmark.group = "an update from replay"
    benchmark.pedantic(learner.q_update, arguments, rounds=5, warmup_rounds=1)
    count = sum(len(episode.trucks) for episode in learner.replay)
    report(note, f"Updating {algo}", trucks, benchmark, peak_memory(lambda: learner.q_update(*arguments)), count)


@pytest.mark.parametrize("trucks", [100, 5000])
@pytest.mark.parametrize("reward", ["own", "team"])
def test_best_response(benchmark, reward, trucks, note):
    environment = world(trucks)
    benchmark.group = "best response for one day"
    arguments = environment.scenarios("train")[0], environment.settings
    benchmark.pedantic(BestResponse(reward=reward).plan, arguments, rounds=5, warmup_rounds=1)
    note(f"Best response ({reward}), {trucks:,} trucks: {benchmark.stats['median'] * 1e3:.1f} ms a day")
