"""The Q-learners with speeds, ways and delays, and at widths that the kernels do not like."""

import numpy as np
import pytest
from learners import ALGOS, PAPER, crowded, trained, untrained
from plain import assert_same, learner_of
from worlds import ALL_CHOICES

from platoonbench.algorithms.catalogue import load_policy
from platoonbench.algorithms.q.settings import ATTENTIONS
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.scores import score
from platoonbench.files import arrays_digest
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.choices import DEPART, TRAVEL, WAIT
from platoonbench.world.network import Network
from platoonbench.world.observation.moves import ROAD_COLUMNS
from platoonbench.world.playing import play
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import EnvSettings
from platoonbench.world.simulator import Simulator

DELAYED = {"delay_rate": 0.5, "late_rate": 0.3, "silent": 0.2, "horizon": 700}
WIDER = ALL_CHOICES | DELAYED
SHORT = {"updates": 4, "batch": 2, "buffer": 5, "play_every": 2, "target_every": 3, "pick_every": 0}
BONUS = {"meeting_bonus": 1.0}
CASES = {name: (ALGOS[name], BONUS, WIDER) for name in ("qmix", "vdn", "iql")}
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


def played(**train):
    """The actions and masks of the first days, in which every choice is at random."""
    learner = trained(crowded(**ALL_CHOICES), {}, {"updates": 1} | train).learner
    return (np.concatenate([getattr(episode, name) for episode in learner.replay]) for name in ("actions", "legal"))


def test_exploration_waits_half_the_time_and_tries_every_legal_move():
    actions, legal = played(explore="minute")
    assert (actions[legal[:, WAIT]] == WAIT).mean() == pytest.approx(0.5, abs=0.04)
    assert set(actions) == set(np.flatnonzero(legal.any(axis=0))) > {TRAVEL + 1, TRAVEL + 2}


def test_a_truck_that_strays_alone_keeps_the_usual_move():
    actions, _ = played(solo_share=1.0)
    assert set(actions) == {WAIT, DEPART}


def test_the_choice_to_wait_reads_no_move_and_no_other_way():
    learner = learner_of(env=ALL_CHOICES)
    rules, gaps = learner.environment.settings, []
    seen = Simulator([learner.scenario(0)], rules).observe()
    unread = np.arange(seen.values.shape[1]) >= 2 * (rules.beta + 1) + 1 + ROAD_COLUMNS
    for values in (seen.values, seen.values + unread, seen.values + ~unread):
        policy = learner.policy(learner.weights())
        policy.reset(learner.environment.network, rules, [rules.trucks])
        found = np.where(seen.legal, policy.action_values(seen._replace(values=values)), -np.inf)
        gaps.append(found[:, WAIT] - found[:, DEPART:].max(axis=1))
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-4)
    assert gaps[0] != pytest.approx(gaps[2], abs=1e-4)


@pytest.mark.parametrize("name", ["aqmix", "iql"])
def test_a_truck_learns_to_hurry_only_where_that_catches_a_partner(name):
    """Three trucks drive to b. The first's partner cannot wait long enough there, the second's starts as it comes."""
    network = Network([("a", "b", 40), ("b", "c", 60)])
    day = Scenario.from_routes(network, ["abc"] * 3 + ["bc"] * 2, [0, 200, 400, 34, 240])
    rules = EnvSettings(trucks=5, speeds=[70, 80, 90], reach=1, w_bound=4, beta=4, horizon=600)
    environment = Environment(rules, network)
    environment.scenarios = lambda split: [day]
    recipe = {"updates": 150, "epsilon_end": 0.5, "meeting_bonus": 1.0, "pick_every": 0, "log_every": 150}
    (driven,) = play(TrainedPolicy.of(trained(environment, ALGOS[name], recipe)), [day], rules)
    assert driven.speed[day.offsets[:3]].tolist() == [90, 80, 80]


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
    in_training = values[1].detach().numpy()  # with a level, which is the same for all of a row's actions
    differences = (in_training - in_training[:, [DEPART]]) - (by_truck - by_truck[:, [DEPART]])
    assert np.abs(differences[episode.legal]).max() < 1e-4
