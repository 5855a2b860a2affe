"""Which runs can be compared: splits, choices and traffic."""

import pandas as pd
import pytest
from commands import QUICK, read, run, run_folders

from platoonbench import Environment, EnvSettings, load_policy, score
from platoonbench.algorithms.catalogue import nearest_published
from platoonbench.app.config import Config, Job
from platoonbench.app.store.arenas import arena_of
from platoonbench.app.store.collect import collect, folders_under
from platoonbench.errors import InputError
from platoonbench.learning.trained import TrainedPolicy

SPEEDS = [70.0, 80.0, 90.0]
TOY = {"network": "toy", "trucks": 12, "train_scenarios": 2, "test_scenarios": 2}


def test_tuning_never_draws_a_test_day(tmp_path, monkeypatch):
    draw = Environment.scenario
    monkeypatch.setattr(Environment, "scenario", lambda *given: None if given[1] == "test" else draw(*given))
    command = *QUICK[:2], "algo=lookahead", "split=validation", "transfer=[toy]", "wandb.mode=disabled"
    printed = run(*command, f"out={tmp_path}")
    (folder,) = run_folders(tmp_path)
    summary = read(folder / "summary.json")
    assert summary["validation"]["lookahead"]["return"] == pytest.approx(summary["validation_return"])
    assert "test" not in summary
    for path in tmp_path.rglob("scores.csv"):
        assert set(pd.read_csv(path)["split"]) == {"train", "validation"}
    assert "Matched" in run("task=rerun", f"run={folder}")
    assert "test set" not in printed


def test_the_papers_arena_keeps_its_published_identity():
    arena = arena_of(Job(Config(), {}))
    assert (arena["identity"], arena["family"], arena["label"]) == ("b6f475d8d4968dd3", "411552cac61cd86b", "yrd")


def test_whatever_changes_a_days_worth_makes_another_arena():
    def identity(**changes):
        return arena_of(Job(Config(env=EnvSettings(**TOY, **changes)), {}))["identity"]

    others = [
        {},
        {"c_w": 3.0},
        {"speeds": SPEEDS},
        {"speeds": [60.0, 80.0]},
        {"ways": 2},
        {"ways": 2, "c_detour": 5.0},
        {"delay_rate": 0.5},
        {"delay_rate": 0.5, "delay_mean": 0.2},
        {"late_rate": 0.3},
        {"silent": 0.5},
    ]
    assert len({identity(**changes) for changes in others}) == len(others)
    assert identity(reach=1, notice=0, announce=False, beta=3, c_detour=5.0, speeds=[80.0]) == identity()


@pytest.mark.parametrize("name", ["aqmix", "lookahead"])
def test_a_policy_that_only_waits_earns_the_same_under_any_choices(name):
    narrow, wide = (
        score(load_policy(name), Environment(EnvSettings(test_scenarios=2, **choices)))["return"].tolist()
        for choices in ({}, {"speeds": SPEEDS, "ways": 3, "reach": 1})
    )
    assert wide == narrow


@pytest.mark.parametrize("choices", [{}, {"ways": 3}, {"speeds": [60.0, 70.0, 80.0]}, {"speeds": SPEEDS, "ways": 3}])
def test_a_policy_that_chooses_speeds_needs_those_choices(choices):
    published = load_policy("lookahead")
    rules = {"speed": 80.0, "speeds": SPEEDS, "ways": 1}
    policy = TrainedPolicy(published.policy_class, published.weights, {}, rules, allow_other_rules=True)
    policy.check_rules(EnvSettings(speeds=SPEEDS[::-1]))
    with pytest.raises(InputError, match=r"other choices \(env.ways=1 env.speeds=\[70,80,90\]"):
        policy.check_rules(EnvSettings(**choices))


@pytest.mark.parametrize(
    ("name", "choices", "traffic", "found"),
    [
        ("lookahead", "wait", "certain", "lookahead"),
        ("lookahead", "wait", "delayed", "lookahead-delayed"),
        ("lookahead", "all", "delayed", "lookahead-all-delayed"),
        ("board_attention", "speed", "certain", "board_attention-all"),
        ("board_attention", "route", "delayed", "board_attention-all-delayed"),
        ("aqmix", "all", "delayed", "aqmix-all"),
        ("aqmix", "speed", "delayed", "aqmix-delayed"),
        ("vdn", "all", "delayed", "vdn"),
    ],
)
def test_a_name_finds_the_nearest_published_policy_and_that_runs(name, choices, traffic, found):
    assert nearest_published(name, choices, traffic) == found
    environment = Environment.of(choices=choices, traffic=traffic, test_scenarios=1)
    assert score(load_policy(found), environment)["return"].item() > 1000


def test_a_run_and_its_transfer_keep_their_choices_and_traffic(tmp_path):
    world = "choices=all", "traffic=delayed", "references=[optimum]", "baseline=hub_plan"
    run(*QUICK, "algo=lookahead", *world, "env.trucks=6", "env.notice=0", "transfer=[toy]", f"out={tmp_path}")
    small, carried = collect(folders_under(tmp_path)).arenas
    assert small.label == "toy-smoke (choices=all, traffic=delayed, trucks=6)"
    assert carried.label == "toy-smoke (choices=all, traffic=delayed)"
    for arena in (small, carried):
        assert {method.name for method in arena.methods.values()} == {"lookahead", "hub_plan", "optimum"}
        settings = arena.main("lookahead").runs[0].settings
        assert [settings[f"env.{key}"] for key in ("ways", "late_rate", "notice")] == [3, 0.3, 0]
        assert 0 < arena.main("hub_plan").scores("test").mean() <= arena.optimum("test").mean()
    run("task=evaluate", f"policy={run_folders(tmp_path)[0]}", *QUICK, "choices=all", *world[2:], f"out={tmp_path}")


def test_vary_scores_the_trained_policy_at_other_values(tmp_path):
    few = "references=[optimum]", "baseline=hub_plan", f"out={tmp_path}"
    run(*QUICK, "algo=lookahead", "vary={c_w:[4.4,400],notice:0}", *few)
    usual, dear = collect(folders_under(tmp_path)).arenas
    assert dear.label == "toy-smoke (c_w=400.0)"
    assert len(run_folders(tmp_path)) == 1
    assert sorted(str(method.changes.get("env.notice")) for method in usual.found if method.learned) == ["0", "None"]
    assert usual.main("lookahead").scores("test", "wait_cost").any()
    assert not dear.main("lookahead").scores("test", "wait_cost").any()


def test_the_plain_arena_keeps_its_name_however_it_is_reached(tmp_path):
    command = *QUICK, "task=evaluate", "baseline=no_wait", "references=[optimum]", f"out={tmp_path}"
    run(*command, "env.c_w=8.8", "env.c_detour=5", "env.late_mean=3", "vary={c_w:4.4}")
    assert [arena.label for arena in collect(folders_under(tmp_path)).arenas] == ["toy-smoke", "toy-smoke (c_w=8.8)"]


def test_an_evaluated_policy_is_carried_over_too(tmp_path):
    few = "references=[optimum]", "baseline=no_wait", "wandb.mode=disabled"
    run("task=evaluate", "policy=lookahead", "train=smoke", "transfer=[toy]", *few, f"out={tmp_path}")
    arenas = {read(path)["arena"]["name"] for path in tmp_path.glob("evaluations/**/record.json")}
    assert arenas == {"yrd-smoke", "toy-smoke"}
