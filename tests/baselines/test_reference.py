from dataclasses import replace

import numpy as np
import pytest
import yaml
from commands import ROOT, run
from platoonbench.baselines.optimum import Optimum
from worlds import ALL_CHOICES

from platoonbench.envs.environment import Environment
from platoonbench.evaluation.reference import FOLDER, stored_plan
from platoonbench.world.playing import follow, play
from platoonbench.world.settings import SPLITS, EnvSettings

SHIPPED = sorted(path.stem for path in FOLDER.glob("*.npz"))


def environment_named(name):
    settings = {}
    for group, option in zip(("env", "choices", "traffic"), name.split("-"), strict=True):
        preset = yaml.safe_load((ROOT / "conf" / group / f"{option}.yaml").read_text()) or {}
        settings |= preset.get("env", preset)
    return Environment(EnvSettings(**settings))


@pytest.mark.parametrize("name", SHIPPED)
def test_each_set_is_whole_and_a_fresh_solution_agrees(name):
    environment = environment_named(name)
    rules = environment.settings
    for split in SPLITS:
        for number in (0, rules.count(split) - 1):
            assert stored_plan(environment.scenario(split, number), rules)
    if rules.trucks <= 100:
        days = [environment.scenario("test", 1)]
        (stored,), (fresh,) = play(Optimum(), days, rules), play(Optimum(stored=False), days, rules)
        assert stored.total_return == pytest.approx(fresh.total_return, abs=1e-6)
        assert stored.bound is fresh.bound is None


def test_the_published_optimum_is_the_stored_one():
    environment = Environment()
    days = environment.scenarios("test")
    schedules = follow([stored_plan(day, environment.settings) for day in days], days, environment.settings)
    assert np.mean([schedule.total_return for schedule in schedules]) == pytest.approx(3646.106, abs=1e-6)


def test_only_what_decides_a_return_is_part_of_the_key():
    environment = Environment(EnvSettings(**ALL_CHOICES))
    rules, day = environment.settings, environment.scenario("test", 0)
    assert stored_plan(replace(day, silent=np.ones(100, bool)), replace(rules, beta=2, reach=0, notice=1))
    for change in ({"c_u": 2}, {"c_w": 4}, {"w_bound": 19}, {"c_detour": 20}, {"ways": 2}, {"speeds": [60, 80, 90]}):
        assert stored_plan(day, replace(rules, **change)) is None
    ones, delays = np.ones(100, int), np.ones((1, len(day.network.edges)), int)
    for change in ({"starts": day.starts + 1}, {"budgets": ones}, {"late": ones}, {"delays": delays}, {"free": None}):
        assert stored_plan(replace(day, **change), rules) is None


def test_other_settings_solve_afresh():
    environment = Environment()
    day, rules = environment.scenario("test", 0), environment.settings
    assert Optimum().plan(day, rules) is stored_plan(day, rules)
    assert Optimum(exact_legs=0).plan(day, rules).bound is not None


def test_the_command_writes_the_file_that_ships(tmp_path):
    text = run("task=reference", "env=toy", "choices=all", f"out={tmp_path}")
    assert text.count("20 as shipped") == 2
    with np.load(tmp_path / "reference/toy-all-certain.npz") as new, np.load(FOLDER / "toy-all-certain.npz") as old:
        assert sorted(new["keys"]) == sorted(old["keys"])
        assert new["waits"].sum() == old["waits"].sum()
    assert "0 as shipped" in run("task=reference", "env=toy", "train=smoke", "env.c_w=2", f"out={tmp_path}")
    assert len(list(tmp_path.glob("reference/*.npz"))) == 2
