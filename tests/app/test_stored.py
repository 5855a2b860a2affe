"""What the first release stored keeps its meaning."""

from dataclasses import fields

import pytest
from commands import ROOT, read

from platoonbench import Environment, EnvSettings, load_policy, train
from platoonbench.algorithms.migrations import migrated_config
from platoonbench.app.config import config_from
from platoonbench.app.store.collect import collect

RUN = ROOT / "tests/stored/format-1/run"


@pytest.mark.parametrize("algo", [{}, {"name": "lookahead", "learner": "lookahead", "mixer": None}])
def test_a_stored_config_leaves_no_key_of_its_learner_to_todays_defaults(algo):
    stored = read(RUN / "record.json")["config"]
    migrated = migrated_config(stored | {"algo": stored["algo"] | algo})
    config = config_from(migrated)
    for part in ("algo", "train"):
        assert {key.name for key in fields(getattr(config, part))} - {"title", "sees"} == set(migrated[part])


def test_a_stored_run_trains_again_to_the_same_weights():
    """But for rounding, which differs with the processor, the libraries and the order of a kernel's sums."""
    config = config_from(migrated_config(read(RUN / "record.json")["config"]))
    again = train(Environment(config.env), config.algo, config.train, config.seed)
    for name, weight in load_policy(RUN).weights.items():
        assert again.weights[name] == pytest.approx(weight, abs=1e-5)


def test_a_stored_policy_knows_its_network_and_its_variant():
    toy, yrd = (Environment(EnvSettings(network=name)).network for name in ("toy", "yrd"))
    policy = load_policy(RUN)
    assert (policy.fits(toy), policy.fits(yrd)) == (True, False)
    assert policy.origin["about"]["variant"] == collect([RUN]).runs[0].variant == "edge credit"
