"""Every ordinary way to launch works, or is refused by name."""

import os
import sys
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from commands import QUICK, run, run_folders
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins

from platoonbench.app import machine
from platoonbench.app.failures import JobFailedError

GLOBAL = "# @package _global_\n"
FILES = {
    "experiment/ea.yaml": GLOBAL + "hydra: {sweeper: {params: {env.c_w: '2,3'}}}",
    "experiment/eb.yaml": GLOBAL + "hydra: {sweeper: {params: {env.c_u: '1,2'}}}",
    "experiment/many.yaml": GLOBAL + "hydra: {mode: MULTIRUN}",
    "experiment/moved.yaml": GLOBAL + "hydra: {job: {chdir: true}}",
    "experiment/typo.yaml": GLOBAL + "task: trian",
    "sweep/late.yaml": "grids: [seed=0, env.trucks=0]",
    "mine.yaml": "defaults: [config, _self_]\nseed: 7",
    "stored.yaml": "seed: 7",
}


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs a command in a folder of configs, and returns the configs that reached a task."""
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hydra.plugins.sweeper.Sweeper.validate_batch_is_legal", lambda *_: None)  # a slow repeat
    task = mock.Mock(return_value=None)
    monkeypatch.setattr("platoonbench.app.tasks.run_task", task)

    def launched(typed, status=0):
        launched.text = run("--config-dir", ".", *QUICK, "task=evaluate", *typed.split(), status=status)
        return [call.args[0].config for call in task.call_args_list]

    launched.task = task
    monkeypatch.setattr(machine, "cores", lambda: 1)  # so that the jobs run in this process
    return launched


def test_two_experiments_each_sweep_their_own_keys(launch):
    prices = [(config.env.c_w, config.env.c_u) for config in launch("-m +experiment=ea,eb")]
    assert prices == [(2, prices[0][1]), (3, prices[0][1]), (4.4, 1), (4.4, 2)]


@pytest.mark.parametrize(
    ("typed", "key", "values"),
    [
        ("+experiment=ea", "env.c_w", [2, 3]),
        ("+experiment=ea env.c_w=5", "env.c_w", [5]),
        ("+experiment=[ea,eb]", "env.c_w", [2, 2, 3, 3]),
        ("hydra.mode=MULTIRUN label=a,b", "label", ["a", "b"]),
        ("+experiment=many label=a,b", "label", ["a", "b"]),
        ("hydra.mode=RUN seed=0-1", "seed", [0, 1]),
        ("hydra.mode=RUN label=a,b", "label", ["a,b"]),
        ("hydra.job.chdir=true", "seed", [0]),
        ("hydra/launcher=basic seed=0-1", "seed", [0, 1]),
        ("--config-name mine", "seed", [7]),
        ("label=${hydra:runtime.choices.env} seed=0-1", "label", ["toy", "toy"]),
    ],
)
def test_it_runs_what_was_meant(launch, typed, key, values):
    assert list(map(attrgetter(key), launch(typed))) == values


def test_the_time_in_a_folders_name_is_one_time(launch):
    (out,) = {config.out for config in launch("out=${now:%S-%f} seed=0-1")}
    assert list(Path(out).glob("launches/*/multirun.yaml"))


def test_a_failed_job_does_not_hold_back_later_batches(launch):
    launch.task.side_effect = [JobFailedError, None, None]
    assert len(launch("seed=0-2 hydra.sweeper.max_batch_size=1", status=1)) == 3


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("hydra.job.chdir=true seed=0-1", "hydra.job.chdir=true would move"),
        ("hydra.job.chdir=true hydra.run.dir=elsewhere", "hydra.job.chdir=true would move"),
        ("-m +experiment=many,moved", "hydra.job.chdir=true would move"),
        ("+experiment=ea +experiment=eb", "experiment"),
        ("+experiment=typo", "task must be one of"),
        ("+sweep=late", "env.trucks must be between"),
        ("+sweep=late +sweep=paper", "one +sweep at a time"),
        ("--run seed=0-1", "Drop --run"),
        ("--resolve", "--resolve needs --cfg"),
        ("--cfg job --info", "only one of"),
        ("--config-path elsewhere", "--config-dir"),
        ("--experimental-rerun config.pickle", "task=rerun"),
        ("~baseline", "baseline cannot be left without a choice"),
        ("hydra.mode=sometimes", "hydra.mode"),
        ("hydra/launcher=submitit_slurm hydra.launcher.mem_gb=1 env.trucks=200000 env.test_scenarios=500", "mem_gb"),
    ],
)
def test_it_is_refused_by_name_before_any_job(launch, typed, message):
    assert launch(typed, status=1) == []
    assert message in launch.text


def test_a_config_that_is_not_built_on_ours_is_refused(launch):
    assert "defaults: [config, _self_]" in run("--config-dir", ".", "--config-name", "stored", status=1)


def test_jobs_may_not_share_one_wandb_run(monkeypatch, tmp_path):
    monkeypatch.setenv("WANDB_RUN_ID", "mine")
    assert "WANDB_RUN_ID" in run("seed=0-1", f"out={tmp_path}", status=1)


@pytest.mark.parametrize("flags", ["--cfg job", "--help", "-m --cfg job --resolve", "--info config"])
def test_the_first_job_of_a_multirun_is_shown(flags, tmp_path):
    with mock.patch("logging.Logger.debug", lambda _, text="", *more: print(text)):  # where --info writes
        text = run("seed=3-9", "algo=vdn,qmix", f"out={tmp_path}", *flags.split())
    assert all(words in text for words in ("The first is shown", "seed: 3", "name: vdn"))
    assert not list(tmp_path.iterdir())


class TestTuning:
    """With a stand-in for Optuna's sweeper, which chooses its jobs as it goes."""

    @pytest.fixture(autouse=True)
    def tuner(self, monkeypatch):
        node = {"_target_": "hydra_plugins.stand_in.Tuner", "direction": "minimize", "params": None}
        ConfigStore.instance().store("stand_in", node, group="hydra/sweeper")
        self.returned = []

        def instantiate(plugins, **parts):
            def sweep(arguments):
                fixed = [word for word in arguments if "interval" not in word]
                trials = [[*fixed, f"train.learning_rate={rate}"] for rate in (0.01, 0.02)]
                self.returned += [job.return_value for job in plugins.instantiate_launcher(**parts).launch(trials, 0)]

            return SimpleNamespace(sweep=sweep)

        monkeypatch.setattr(Plugins, "instantiate_sweeper", instantiate)

    def test_only_its_trials_become_runs(self, tmp_path):
        tuning = "hydra/sweeper=stand_in", "hydra.sweeper.direction=maximize", "train.learning_rate=interval(0.01,0.1)"
        with mock.patch("platoonbench.app.tasks.report.conclude") as report:
            run(*QUICK, "algo=vdn", *tuning, "hydra.launcher.n_jobs=1", f"out={tmp_path}", conclude=True)
        assert [(folder / "summary.json").exists() for folder in run_folders(tmp_path)] == [True, True]
        assert [job.config.train.learning_rate for job in report.call_args.args[0]] == [0.01, 0.02]
        assert [type(figure) for figure in self.returned] == [float, float]

    def test_it_may_not_seek_the_worst_return(self, tmp_path):
        assert "direction=maximize" in run("hydra/sweeper=stand_in", "-m", f"out={tmp_path}", status=1)


@pytest.mark.parametrize(
    ("groups", "files", "slurm", "megabytes"),
    [
        (
            "0::/slurm/job_7/step_0",
            {"slurm/job_7/memory.max": 300 << 20, "slurm/job_7/step_0/memory.max": "max"},
            {},
            300,
        ),
        ("4:cpu:/other\n3:memory:/slurm/job_7", {"memory/slurm/job_7/memory.limit_in_bytes": 200 << 20}, {}, 200),
        ("0::/not/mounted/in/a/container", {"memory.max": 100 << 20}, {}, 100),
        ("0::/", {}, {"SLURM_MEM_PER_NODE": "512"}, 512),
        ("0::/", {}, {"SLURM_MEM_PER_NODE": "0", "SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "4"}, 400),
    ],
)
def test_a_job_may_use_only_its_own_memory(groups, files, slurm, megabytes, tmp_path, monkeypatch):
    for name, value in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    with mock.patch.dict(os.environ, slurm, clear=True):
        assert machine.memory() == megabytes << 20


@pytest.mark.skipif(sys.platform == "win32", reason="HOME is not read there")
def test_caches_move_only_if_home_cannot_hold_them(tmp_path):
    with mock.patch.dict(os.environ, {"HOME": str(tmp_path)}, clear=True):
        machine.place_caches(tmp_path / "out")
        assert list(os.environ) == ["HOME"]
    (tmp_path / "file").touch()  # stands in for a read-only folder, which root could still write to
    with mock.patch.dict(os.environ, {"HOME": str(tmp_path / "file")}, clear=True):
        machine.place_caches(tmp_path / "out")
        assert os.environ["XDG_CACHE_HOME"] == str(tmp_path / "out")
        assert os.environ["MPLCONFIGDIR"] == str(tmp_path / "out/matplotlib")
