"""Whatever goes wrong, the same command then gives the bits of an undisturbed run."""

import itertools
import os
import resource
import shutil
import signal
from unittest import mock
from unittest.mock import ANY

import psutil
import pytest
import wandb
from commands import QUICK, finish, results, run, run_folders, start, wait_for

from platoonbench.app.store.folders import summary_of

JOB = (*QUICK, "algo=vdn", "algo.hidden=16", "train.updates=150", "train.log_every=10")
SAVING = "checkpoint_seconds=0"
FAULTY_MIXER = """
import torch
from platoonbench.algorithms.q.mixers import SumMixer

class Faulty(SumMixer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seed = torch.initial_seed()

    def forward(self, values, steps):
        if self.seed == 1:
            raise RuntimeError("on purpose")
        return steps.total(values) * (torch.nan if self.seed == 2 else 1)
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run(*JOB, f"out={(out := tmp_path_factory.mktemp('undisturbed'))}")
    return out


def checkpoints(out):
    return sorted(out.glob("runs/*/*/*/checkpoint-*.safetensors"))


def saved_update(out):
    return max((int(path.stem.split("-")[1]) for path in checkpoints(out)), default=0)


def stopped(out, number, after, *more):
    process = start(*JOB, *more, f"out={out}")
    wait_for(after, process)
    os.killpg(process.pid, number)
    return finish(process)


def test_kill_9_and_a_cut_short_checkpoint(undisturbed, tmp_path):
    for update in (20, 60):
        assert (
            stopped(tmp_path, signal.SIGKILL, lambda update=update: saved_update(tmp_path) > update, SAVING).status
            == -9
        )
    newest = checkpoints(tmp_path)[-1]
    newest.write_bytes(newest.read_bytes()[:-100])
    assert "Going back to an earlier point" in run(*JOB, f"out={tmp_path}")
    assert results(tmp_path) == results(undisturbed)
    assert not checkpoints(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops(number, undisturbed, tmp_path):
    done = stopped(tmp_path, number, lambda: list(tmp_path.glob("runs/*/*/*/curve.csv")), "checkpoint_seconds=1000")
    assert done.status == 128 + number
    assert "same command again" in done.text
    assert "Traceback" not in done.text
    assert 0 < saved_update(tmp_path) < 150
    run(*JOB, f"out={tmp_path}")
    assert results(tmp_path) == results(undisturbed)


def test_ctrl_c_saves_every_job_of_a_multirun(tmp_path):
    def both_train():
        return len(list(tmp_path.glob("runs/*/*/*/curve.csv"))) == 2

    endless = "seed=0-1", "hydra.launcher.n_jobs=2", "train.updates=1000000", "checkpoint_seconds=1000"
    done = stopped(tmp_path, signal.SIGINT, both_train, *endless)
    assert done.status == 130
    assert done.text.endswith("same command again to continue.\n")
    assert "Traceback" not in done.text
    assert {path.parent.name for path in checkpoints(tmp_path)} == {"seed-0", "seed-1"}


def test_a_write_that_fails_loses_nothing(undisturbed, tmp_path):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = finish(start(*JOB, SAVING, f"out={tmp_path}", preexec_fn=small_files_only))
    assert done.status == 1
    assert "checkpoint-000000001.safetensors: File too large" in done.text
    assert not list(tmp_path.rglob("*.partial"))
    run(*JOB, f"out={tmp_path}")
    assert results(tmp_path) == results(undisturbed)


@pytest.mark.parametrize(
    "pattern",
    ["baselines/*/optimum-*/**/*.*", "runs/**/s*.*", "runs/**/policy.*", "runs/**/*.json", "runs/**/curve.csv"],
)
def test_cut_short_files_are_made_again(pattern, undisturbed, tmp_path):
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    for path in filter(os.path.isfile, tmp_path.glob(pattern)):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    run(*JOB, f"out={tmp_path}")
    assert results(tmp_path) == results(undisturbed)
    assert all(summary_of(path.parent) for path in tmp_path.rglob("record.json"))


def test_two_identical_commands_at_once(undisturbed, tmp_path):
    twins = [start(*JOB, SAVING, f"out={tmp_path}") for _ in range(2)]
    assert [finish(process) for process in twins] == [(0, ANY)] * 2
    assert results(tmp_path) == results(undisturbed)


def test_a_killed_worker_does_not_stop_the_sweep(undisturbed, tmp_path):
    process = start(*JOB, SAVING, "-m", "seed=0-1", "hydra.launcher.n_jobs=2", f"out={tmp_path}")
    wait_for(lambda: saved_update(tmp_path) > 5, process)
    family = psutil.Process(process.pid).children(recursive=True)
    next(child for child in family if "LokyProcess" in " ".join(child.cmdline())).kill()
    assert finish(process) == (0, ANY)
    assert len(run_folders(tmp_path)) == 2
    assert results(tmp_path).items() > results(undisturbed).items()


def test_failing_jobs_are_named_and_the_others_finish(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY_MIXER)
    sweep = "--config-dir", tmp_path, "algo.mixer=faulty.Faulty", "-m", "seed=0-3", "hydra.launcher.n_jobs=1"
    text = run(*QUICK, "algo=vdn", *sweep, f"out={tmp_path}", conclude=True, status=1)
    assert [(folder / "summary.json").exists() for folder in run_folders(tmp_path)] == [True, False, False, True]
    assert "seed 1 is missing: RuntimeError: on purpose" in text
    assert "seed 2 is missing: training diverged at update 1: the loss is nan" in text


@pytest.mark.parametrize("stage", ["init", "log", "finish"])
def test_wandb_failing_costs_no_result(stage, undisturbed, tmp_path, monkeypatch):
    """A stand-in for an online run, which fails at one stage."""
    fake, calls = mock.MagicMock(), itertools.count()
    fake.init.return_value, fake.summary.get.return_value = fake, -1

    def fail(*_, **__):
        if stage != "log" or next(calls) > 3:
            raise ConnectionError("the server is gone")

    getattr(fake, stage).side_effect = fail
    monkeypatch.setattr(wandb, "init", fake.init)
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    text = run(*JOB, "wandb.mode=online", f"out={tmp_path}")
    assert "W&B failed (the server is gone)" in text
    assert results(tmp_path) == results(undisturbed)


def test_a_resumed_online_run_logs_each_point_once(undisturbed, tmp_path, monkeypatch):
    fake = mock.MagicMock()
    fake.init.return_value, fake.summary.get.return_value = fake, 100  # the server has the curve up to update 100
    monkeypatch.setattr(wandb, "init", fake.init)
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    run(*JOB, "wandb.mode=online", f"out={tmp_path}")
    assert [call.args[0].get("update") for call in fake.log.call_args_list] == [110, 120, 130, 140, 150, None]
