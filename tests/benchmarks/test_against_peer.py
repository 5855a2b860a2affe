"""Our update and TorchRL's, on one thread each. The peer's full batch does not fit in memory, so it is scaled."""

import resource
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from learners import untrained

from platoonbench.app.machine import keep_freed_memory
from platoonbench.envs.environment import Environment
from platoonbench.world.settings import EnvSettings

pytest.importorskip("torchrl")
from peer import QMIX, TRAIN, Peer, dense_batch

SMALL, LARGE, FULL = 1, 4, 32
FOUND = {}


@pytest.fixture(scope="module")
def learner():
    training = untrained(Environment(EnvSettings(hard_budget=False)), QMIX, TRAIN | {"batch": FULL})
    training.learner.learn(0, np.random.default_rng(0))
    training.learner.q_update.copy_to_target()
    return training.learner


def fresh(learner, count):
    """Without the targets that training keeps between updates, so that both sides do the same work."""
    return [replace(episode, targets=None) for episode in learner.replay[:count]]


def at_full_batch(measure):
    return FOUND[measure, SMALL] + (FOUND[measure, LARGE] - FOUND[measure, SMALL]) * (FULL - SMALL) / (LARGE - SMALL)


def test_both_compute_the_same_loss(learner, note, peak_memory):
    ours, theirs = (
        learner.q_update.loss(fresh(learner, 2))[0].item(),
        Peer(learner).loss_without_padding(dense_batch(learner, 2)),
    )
    note(f"Loss on 2 episodes: ours {ours:.5f}, TorchRL {theirs:.5f}")
    assert ours == pytest.approx(theirs, rel=1e-5)
    FOUND["memory", "ours"] = peak_memory(lambda: learner.q_update(fresh(learner, FULL), 5e-4))
    for count in (SMALL, LARGE):
        FOUND["memory", count] = peak_memory(lambda count=count: Peer(learner).update(dense_batch(learner, count)))


@pytest.mark.benchmark(group="one train=paper QMIX update")
@pytest.mark.parametrize("count", [SMALL, LARGE])
def test_torchrl_update(benchmark, learner, count):
    keep_freed_memory()
    benchmark.pedantic(Peer(learner).update, (dense_batch(learner, count),), rounds=3, warmup_rounds=1)
    FOUND["seconds", count] = benchmark.stats["median"]


@pytest.mark.benchmark(group="one train=paper QMIX update")
def test_our_update_on_the_full_batch(benchmark, learner, note):
    benchmark.pedantic(lambda: learner.q_update(fresh(learner, FULL), 5e-4), rounds=3, warmup_rounds=1)
    ours, theirs = benchmark.stats["median"], at_full_batch("seconds")
    note(f"Update at batch 32: ours {ours:.2f} s, TorchRL {theirs:.1f} s (scaled): {theirs / ours:.1f} times faster")
    ours, theirs = FOUND["memory", "ours"] / 1e9, at_full_batch("memory") / 1e9
    note(f"Memory that it adds: ours {ours:.2f} GB, TorchRL {theirs:.1f} GB (scaled): {theirs / ours:.1f} times less")


@pytest.mark.benchmark(group="a whole default A-QMIX seed")
def test_a_whole_seed(benchmark, tmp_path, note):
    """Different work from the peer's update: the whole command, with its report and offline W&B."""
    command = [sys.executable, "-m", "platoonbench", f"out={tmp_path}"]
    subprocess.run([*command, "train.updates=1"], check=True, capture_output=True)  # scores the baselines
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    benchmark.pedantic(subprocess.run, (command,), {"check": True, "capture_output": True}, rounds=1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    note(f"A whole A-QMIX seed: {seconds:.1f} CPU s; one TorchRL update: {at_full_batch('seconds'):.1f} s")
