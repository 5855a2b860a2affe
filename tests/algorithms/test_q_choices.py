"""The Q-learners with speeds, ways and delays, and at widths that the kernels do not like."""

import numpy as np
import pytest
import torch
from learners import ALGOS, PAPER, crowded, trained, untrained
from plain import assert_same, learner_of
from worlds import ALL_CHOICES

from platoonbench.algorithms.catalogue import load_policy
from platoonbench.algorithms.q.settings import ATTENTIONS
from platoonbench.evaluation.scores import score
from platoonbench.files import arrays_digest
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.choices import TRAVEL, WAIT
from platoonbench.world.simulator import Simulator

DELAYED = {"delay_rate": 0.5, "late_rate": 0.3, "silent": 0.2, "horizon": 700}
WIDER = ALL_CHOICES | DELAYED
SHORT = {"updates": 4, "batch": 2, "buffer": 5, "play_every": 2, "target_every": 3, "pick_every": 0}
CASES = {name: (ALGOS[name], {}, WIDER) for name in ("qmix", "vdn", "iql")}
CASES |= {name: (ALGOS["aqmix"] | {"attention": name}, {}, WIDER) for name in ATTENTIONS[1:]}
CASES |= {
    "paper": (ALGOS["aqmix"] | {"attention": "self", "shared": False}, PAPER, WIDER),
    "edge": (ALGOS["aqmix"], {"credit": "edge", "pay": "route"}, WIDER | {"observation": "rich"}),
    "speed": (ALGOS["aqmix"], {}, {"speeds": [70, 80, 90]}),
    "route": (ALGOS["aqmix"], {}, {"ways": 3}),
    "delayed": (ALGOS["aqmix"] | {"hidden": 5}, {}, DELAYED),
}


@pytest.mark.parametrize(("algo", "train", "env"), CASES.values(), ids=CASES)
def test_a_resumed_run_equals_an_unbroken_one_and_its_policy_file_plays_alike(algo, train, env, tmp_path):
    environment = crowded(**env)
    whole = untrained(environment, algo, train | SHORT)
    states = [whole.state() for _ in whole]
    resumed = untrained(environment, algo, train | SHORT)
    resumed.restore(states[2])
    list(resumed)
    assert arrays_digest(resumed.state()) == arrays_digest(states[-1])

    TrainedPolicy.of(whole).save(tmp_path / "policy")
    found = score(load_policy(tmp_path / "policy"), environment, "validation")["return"].mean()
    assert found == pytest.approx(whole.best_return)


def test_exploration_waits_half_the_time_and_tries_every_legal_move():
    learner = trained(crowded(**ALL_CHOICES), {}, {"updates": 1, "explore": "minute"}).learner
    actions = np.concatenate([episode.actions for episode in learner.replay])
    legal = np.concatenate([episode.legal for episode in learner.replay])
    assert (actions[legal[:, WAIT]] == WAIT).mean() == pytest.approx(0.5, abs=0.04)
    assert set(actions) == set(np.flatnonzero(legal.any(axis=0))) > {TRAVEL + 1, TRAVEL + 2}


@pytest.mark.parametrize("hidden", [1, 20])
def test_any_width_gives_torchs_values_in_training_and_in_acting(hidden):
    learner = learner_of(env=ALL_CHOICES, hidden=hidden)
    agent, episode, values = learner.q_update.online.agent, learner.replay[0], []
    for learner.q_update.compiled in (True, False):
        values.append(agent(learner.q_update.batch([episode])))
    assert_same(*values, list(agent.parameters()))

    rules, policy = learner.environment.settings, learner.policy(learner.weights())
    policy.reset(learner.environment.network, rules, [rules.trucks])
    simulator, trucks, acting = Simulator([learner.scenario(0)], rules), [], []
    while len(simulator.acting):
        trucks.append(simulator.acting)
        acting.append(policy.action_values(simulator.observe()))
        simulator.step(simulator.actions_of(episode.plan))
    by_truck = np.concatenate(acting)[np.concatenate(trucks).argsort(kind="stable")]
    torch.testing.assert_close(torch.from_numpy(by_truck), values[1], atol=1e-5, rtol=1e-4)
