import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from learners import ALGOS, PAPER, crowded, toy, trained, untrained
from platoonbench.baselines.optimum import Optimum
from worlds import ALL_CHOICES

from platoonbench.algorithms.lookahead.policy import WEIGHTS, LookaheadPolicy
from platoonbench.evaluation.scores import score
from platoonbench.files import arrays_digest, read_arrays, write_arrays
from platoonbench.learning.learner import Learner
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.learning.tensors import arrays_of, load_arrays
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.learning.training import Training

SHORT = {"updates": 12, "play_every": 3, "buffer": 12, "pick_every": 4, "log_every": 3, "epsilon_steps": 5}
LOOP = {key: SHORT[key] for key in ("updates", "pick_every", "log_every")}
SHORT_PAPER = PAPER | {"updates": 12, "buffer": 10, "target_every": 5}


def fingerprint(training):
    return arrays_digest(training.state())


@pytest.mark.parametrize("algo", ALGOS)
def test_each_learns_on_toy(algo):
    environment = toy()
    training = trained(
        environment, ALGOS[algo], {"log_every": 500} | ({"updates": 4} if algo == "board_attention" else {})
    )
    best = score(Optimum(), environment, "validation")["return"].mean()
    assert score(TrainedPolicy.of(training), environment, "validation")["return"].mean() > 0.8 * best


def test_wild_weights_give_a_poor_plan_and_no_crash():
    assert len(trained(crowded(), ALGOS["lookahead"], {"updates": 3, "search_noise": 1000.0}).curve) == 2


def test_evolution_recovers_from_bad_weights():
    training = untrained(toy(), ALGOS["lookahead"], {"updates": 60, "search_rate": 0.1, "log_every": 60})
    training.learner.terms[0, -1] = 1.5  # waiting seems 4.5 times as dear as it is
    list(training)
    assert training.curve[-1]["return"] > 1.2 * training.curve[0]["return"]


@pytest.mark.parametrize(
    ("algo", "train", "env"),
    [
        *((ALGOS[name], SHORT, {}) for name in ("aqmix", "qmix", "vdn", "iql")),
        (ALGOS["lookahead"], LOOP, {}),
        (ALGOS["lookahead"], LOOP | {"batch": 2}, ALL_CHOICES),
        (ALGOS["board_attention"], LOOP | {"batch": 1, "pick_every": 0, "log_every": 20}, ALL_CHOICES),
        (ALGOS["aqmix"], SHORT | {"scenarios": "fresh", "epsilon_per": "minute"}, {"observation": "rich"}),
        (ALGOS["aqmix"] | {"shared": False}, SHORT_PAPER, {"hard_budget": False}),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(algo, train, env, tmp_path):
    whole, resumed = trained(crowded(**env), algo, train), untrained(crowded(**env), algo, train)
    for stop in (1, 7, 12):
        next(update for update in resumed if update == stop)
        write_arrays(tmp_path / "state", "checkpoint", resumed.state(), {})
        resumed = untrained(crowded(**env), algo, train)
        resumed.restore(read_arrays(tmp_path / "state", "checkpoint")[0])
    assert resumed.curve == whole.curve
    assert fingerprint(resumed) == fingerprint(whole)


def test_weights_depend_on_the_seed_alone():
    first = trained(crowded(), {}, SHORT)
    torch.manual_seed(99)
    torch.set_num_threads(2)
    try:
        chatty = trained(crowded(), {}, SHORT | {"log_every": 1})
    finally:
        torch.set_num_threads(1)
    assert arrays_digest(chatty.learner.state()) == arrays_digest(first.learner.state())
    assert arrays_digest(chatty.best) == arrays_digest(first.best)
    assert arrays_digest(trained(crowded(), {}, SHORT, seed=1).learner.weights()) != arrays_digest(first.best)


def test_no_attention_is_qmix_to_the_bit():
    plain = trained(crowded(), ALGOS["aqmix"] | {"attention": "none"}, SHORT)
    assert fingerprint(plain) == fingerprint(trained(crowded(), ALGOS["qmix"], SHORT))
    assert fingerprint(plain) != fingerprint(trained(crowded(), ALGOS["aqmix"], SHORT))


def test_the_kept_weights_are_the_best_on_validation():
    training = trained(crowded(), ALGOS["vdn"], SHORT | {"updates": 40, "log_every": 4})
    best = max(point["validation_return"] for point in training.curve[1:])
    assert score(TrainedPolicy.of(training), crowded(), "validation")["return"].mean() == pytest.approx(best)


@pytest.mark.parametrize("algo", ["aqmix", "iql"])
def test_targets_ignore_illegal_actions(algo):
    learner = trained(crowded(), ALGOS[algo], SHORT).learner
    before = learner.q_update.loss(learner.replay)[0].item()
    with torch.no_grad():
        for networks in (learner.q_update.online, learner.q_update.target):
            networks.agent.value_bias[:, 2] += 1000  # travelling is never legal for a truck with a choice
    assert learner.q_update.loss(learner.replay)[0].item() == before


def test_kept_targets_equal_fresh_ones():
    learner = trained(crowded(hard_budget=False), {}, SHORT_PAPER).learner
    assert any(episode.targets is not None for episode in learner.replay)
    fresh = [replace(episode, targets=None) for episode in learner.replay]
    assert learner.q_update.loss(learner.replay)[0].item() == pytest.approx(
        learner.q_update.loss(fresh)[0].item(), 1e-4
    )


def test_a_loss_that_is_not_finite_stops_training_before_it_spreads():
    training = untrained(crowded(), {}, SHORT)
    next(iter(training))
    before = arrays_digest(training.learner.weights())
    for episode in training.learner.replay:
        episode.transitions.rewards[0] = np.nan
    with pytest.raises(FloatingPointError, match="nan"):
        list(training)
    assert arrays_digest(training.learner.weights()) == before


def test_replay_holds_no_more_than_its_size():
    assert len(trained(crowded(), {}, SHORT).learner.replay) == 12


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("train", [SHORT, SHORT_PAPER])
def test_a_gpu_computes_the_same_loss(train):
    first = [
        next(iter(run := untrained(crowded(), {}, train | {"log_every": 1}, device=device))) and run
        for device in ("cpu", "cuda")
    ]
    assert first[1].curve[1]["loss"] == pytest.approx(first[0].curve[1]["loss"], rel=1e-2)


class Careless(Learner):
    """Draws from every global generator, and hands out an array that it goes on changing."""

    policy_class = LookaheadPolicy

    def set_up(self, device):
        self.layer = torch.nn.Linear(WEIGHTS, 1, bias=False)
        self.adam = torch.optim.Adam(self.layer.parameters(), lr=0.3)

    def learn(self, update, rng):
        self.adam.zero_grad()
        (self.layer(torch.randn(WEIGHTS)) - np.random.rand() - random.random()).square().backward()
        self.adam.step()

    def weights(self):
        return {"terms": self.layer.weight.detach().numpy()}

    def state(self):
        return arrays_of(layer=self.layer, adam=self.adam)

    def restore(self, state):
        load_arrays(state, layer=self.layer, adam=self.adam)


class CarelessSettings(Algorithm):
    def learner_class(self):
        return Careless


def test_a_learner_that_uses_the_global_generators_resumes_exactly_and_leaves_them_alone():
    def new():
        return Training(crowded(), CarelessSettings(), Loop(updates=6, pick_every=1), seed=3)

    def generators():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before, whole, stopped, resumed = generators(), new(), new(), new()
    weights = {update: whole.learner.weights()["terms"].copy() for update in whole}
    assert generators() == before
    assert whole.best_update < 6
    assert np.array_equal(whole.best["terms"], weights[whole.best_update])

    next(update for update in stopped if update == 2)
    resumed.restore(stopped.state())
    random.random(), np.random.rand(), torch.rand(1)
    list(resumed)
    assert fingerprint(resumed) == fingerprint(whole)
