"""A user's learner, or a method trained elsewhere, gets all that the built-in ones do."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from commands import QUICK, ROOT, read, results, run, run_folders

from platoonbench import load_policy
from platoonbench.app.store.collect import collect, folders_under
from platoonbench.files import write_arrays
from platoonbench.learning.training import Training

CEM = ("--config-dir", ROOT / "examples/own_learner", "algo=cem", *QUICK, "train.updates=6", "train.log_every=2")
TRAINED_ELSEWHERE = """
from pathlib import Path
from platoonbench.world.protocols import Policy

class Outside(Policy):
    def __init__(self, weights):
        self.buckets = int(Path(weights).read_text())

    def act(self, seen):
        return ~seen.values[:, 1 : 1 + self.buckets].any(axis=1)
"""
PEEKING = """
from platoonbench.world.protocols import Policy

class Peeking(Policy):
    def act(self, seen):
        return seen.values.sum(axis=1) <= seen.values.sum(axis=1).mean()
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("cem")
    for seed in (0, 1):
        run(*CEM, f"seed={seed}", f"out={out}")
    return out


def test_it_learns_and_joins_the_study(trained):
    (arena,) = collect(folders_under(trained)).arenas
    (method,) = (method for method in arena.methods.values() if method.name == "cem")
    assert [found.seed for found in method.runs] == [0, 1]
    assert method.scores("test").mean() > 0.6 * arena.optimum("test").mean()
    assert method.local
    first = method.runs[0]
    assert (first.learner, first.about["title"]) == ("cem.Settings", "Cross-entropy")
    assert (first.settings["algo.population"], first.settings["env.c_w"]) == (16, 4.4)


def test_the_curve_counts_days_and_decisions(trained):
    curve = pd.read_csv(run_folders(trained)[0] / "curve.csv")
    assert curve["days"].tolist() == [0, 64, 128, 192]  # sixteen matrices on two days, in each update
    assert (curve["decisions"].diff()[1:] >= 64 * 12).all()  # each truck chooses at least once
    assert curve["best_tried"][1:].notna().all()


def test_it_resumes_to_the_bit_and_reruns(trained, tmp_path, monkeypatch):
    step = Training._step
    with monkeypatch.context() as patch:
        patch.setattr(Training, "_step", lambda self: step(self) if self.update < 3 else open(tmp_path))  # noqa: SIM115
        run(*CEM, "checkpoint_seconds=0", f"out={tmp_path}", status=1)
    assert list(tmp_path.rglob("checkpoint-*3.safetensors"))
    run(*CEM, f"out={tmp_path}")
    assert results(tmp_path).items() < results(trained).items()
    assert "Matched" in run(*CEM[:2], "task=rerun", f"run={run_folders(tmp_path)[0]}")


def test_its_files_run_its_code_only_with_the_users_say(trained, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "cem")
    monkeypatch.syspath_prepend(CEM[1])
    folder = run_folders(trained)[0]
    for task in (("task=evaluate", f"policy={folder}"), ("task=rerun", f"run={folder}")):
        assert "--config-dir" in run(*task, *QUICK, f"out={tmp_path}", status=1)
        assert "cem" not in sys.modules
    run(*CEM[:2], "task=evaluate", f"policy={folder}", *QUICK, f"out={tmp_path}")
    (summary,) = tmp_path.glob("evaluations/*/*/*/summary.json")
    assert read(summary)["test"]["cem"] == read(folder / "summary.json")["test"]["cem"]


def test_policy_files_pool_by_seed_and_never_replace_each_other(trained, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(CEM[1])
    first, second, edited = (load_policy(run_folders(trained)[seed], trusted=["cem"]) for seed in (0, 1, 0))
    edited.weights["matrix"] *= -1
    for policy in (first, second, edited, first):
        policy.save(tmp_path / "policy")
        run(*CEM[:2], "task=evaluate", f"policy={tmp_path / 'policy'}", *QUICK, f"out={tmp_path}")
    (arena,) = collect(folders_under(tmp_path)).arenas
    assert sorted(len(method.runs) for method in arena.methods.values() if method.name == "cem") == [1, 2]


@pytest.mark.parametrize("name", ["subprocess.Popen", "platoonbench.algorithms.catalogue.train", "this.Zen"])
def test_a_policy_file_can_name_nothing_but_a_policy(name, tmp_path):
    about = {"class": name, "options": {}, "rules": {}, "network": None, "origin": {}}
    write_arrays(tmp_path / "policy", "policy", {"weight": np.zeros(1)}, about)
    assert name in run("task=evaluate", f"policy={tmp_path / 'policy'}", *QUICK, f"out={tmp_path}", status=1)
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("", ["days: 4", "updates: 30", "scenarios: train"]),
        ("env=yrd_1000", ["days: 1", "updates: 30", "scenarios: fresh"]),
        ("env=yrd_1000 train=smoke", ["days: 2", "updates: 20"]),
        ("env=yrd_1000 algo.days=4", ["days: 4"]),
    ],
)
def test_presets_stand_between_the_defaults_and_what_is_typed(typed, expected):
    printed = run(*CEM[:3], *typed.split(), "--cfg", "job")
    assert all(f"  {line}\n" in printed for line in expected)
    assert "learning_rate" not in printed


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("train.batch=2", "algo=cem: There is no key train.batch."),
        ("train.population=2", "Did you mean algo.population?"),
        ("algo.elite=99", "algo.elite must be between"),
        ("algo.days=many", "algo.days"),
        ("algo._target_=cem.CrossEntropy", "must name a learner's settings"),
        ("+algo.presets.large.algo.days=1", "'large' must be options of groups"),
    ],
)
def test_its_mistakes_are_refused(mistake, message, tmp_path):
    assert message in run(*CEM, mistake, f"out={tmp_path}", status=1)
    assert not run_folders(tmp_path)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("class Settings(pb.Algorithm):\n    rate: float = 1", "Settings needs the @dataclass decorator"),
        ("@dataclass\nclass Settings(pb.Algorithm):\n    name = 'other'", "Settings.name needs a type"),
        ("class Settings(pb.Algorithm): ...", "Settings needs a `learner_class` method"),
    ],
)
def test_settings_that_python_would_misread_are_refused(declaration, message, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "careless", raising=False)
    (tmp_path / "careless.py").write_text(f"from dataclasses import *\nimport platoonbench as pb\n{declaration}")
    (tmp_path / "algo").mkdir()
    (tmp_path / "algo/careless.yaml").write_text("name: careless\n_target_: careless.Settings")
    assert message in run("--config-dir", tmp_path, "algo=careless", *QUICK, f"out={tmp_path}", status=1)


def test_a_baseline_that_reads_other_trucks_rows_is_marked(trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "outputs")
    (tmp_path / "peeking.py").write_text(PEEKING)
    (tmp_path / "baseline").mkdir()
    (tmp_path / "baseline/peeking.yaml").write_text("name: peeking\n_target_: peeking.Peeking")
    run("--config-dir", tmp_path, "task=evaluate", "baseline=peeking", *QUICK, f"out={out}")
    (arena,) = collect(folders_under(out)).arenas
    assert (arena.methods["peeking"].local, arena.methods["peeking"].sees) == (False, "Local counts")


def test_a_method_trained_elsewhere_is_one_method_with_seeds(trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "outputs")
    (tmp_path / "outside.py").write_text(TRAINED_ELSEWHERE)
    (tmp_path / "baseline").mkdir()
    config = f"name: outside\n_target_: outside.Outside\ntitle: Mine\nweights: {tmp_path}/seed-${{seed}}.txt"
    (tmp_path / "baseline/outside.yaml").write_text(config)
    command = "--config-dir", tmp_path, "task=evaluate", "baseline=outside", *QUICK, f"out={out}"

    def returns_with(*weights):
        for seed, buckets in enumerate(weights):
            (tmp_path / f"seed-{seed}.txt").write_text(buckets)
            run(*command, f"seed={seed}")
        (arena,) = collect(folders_under(out)).arenas
        (method,) = (method for method in arena.methods.values() if method.name == "outside")
        assert [(found.seed, found.changes) for found in method.runs] == [(0, {}), (1, {})]
        return method.scores("test").sum(axis=1).tolist()

    idle, patient = returns_with("0", "5")
    assert idle < patient
    assert returns_with("5", "0") == [patient, idle]
    (tmp_path / "seed-0.txt").write_text("on purpose")
    assert "Error: MethodError: baseline=outside" in run(*command, status=1)
