import subprocess
import sys
from unittest import mock

import pytest
from commands import QUICK, ROOT, run, run_folders
from omegaconf import OmegaConf

from platoonbench.app.arguments import expanded, grids, register_sweeps, split_arguments


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("algo=aqmix -m seed=0-3", "algo=aqmix seed=0,1,2,3"),
        ("corridor=[上海,a] label=lr=1", "corridor=['上海','a'] label='lr=1'"),
        ("++trips=行程.csv ~out", "++trips='行程.csv' ~out"),
        ("seed=0-2,5", "seed=0,1,2,5"),
        ("-m seed=range(3) train.learning_rate=1e-3,2e-3", "seed=range(3) train.learning_rate=1e-3,2e-3"),
        ("--cfg job trips=行程(1),a.csv", "trips='行程(1),a.csv'"),
    ],
)
def test_commands_as_typed(typed, expected):
    overrides, flags = split_arguments(typed.split())
    assert expanded(overrides, several="-m" in flags) == expected.split()


def test_what_is_typed_overrides_a_sweeps_grids():
    found = grids(["+sweep=s", "seed=1"], {"s": ["algo=vdn seed=0-9", "task=report"]})
    assert [grid.overrides for grid in found] == [
        [first, "+sweep=_s", "seed=1"] for first in ("algo=vdn", "task=report")
    ]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("train.updats=5", "There is no key train.updats. Did you mean train.updates?"),
        ("algo=lookahead train.learning_rate=0.1", "algo=lookahead: There is no key train.learning_rate."),
        ("algo=lookahead train=paper", "train=paper is not for algo=lookahead: it sets"),
        ("train.search_rate=0.1", "algo=aqmix: There is no key train.search_rate."),
        ("algo=vdn algo.mixer_width=8", "algo.mixer_width has no effect on algo=vdn"),
        ("vary={c_detour:5}", "env.c_detour has no effect"),
        ("vary={w_bound:10} env.observation=rich", "the rich observation"),
        ("vary=c_w", "vary takes keys"),
        ("vary={ways:[2]}", "Each key of vary"),
        ("vary={w_bound:[10,0]}", "env.w_bound must be"),
        ("vary={w_bound:[1.5]}", "w_bound"),
        ("algo=board_attention algo.hidden=30", "among 4 heads"),
        ("algo=lookahead device=cuda", "runs on the CPU only"),
        ("split=train", "split must be one of test, validation"),
        ("+algo.extra=1", "algo.extra"),
        ("train.updates=1.5", "train.updates"),
        ("env.announce=perhaps", "env.announce"),
        ("algo=qmx", "Could not find 'algo/qmx'"),
        ("+sweep=none", "Could not find 'sweep/none'"),
        ("algo.attention=soft", "algo.attention must be one of"),
        ("algo=vdn algo.attention=se", "algo.attention must be none"),
        ("baseline.interval=0", "baseline.interval must be at least 1"),
        ("baseline.intervall=3", "baseline.intervall"),
        ("train.gamma=nan", "train.gamma must be between 0 and 1"),
        ("env.trucks=10000000", "env.trucks must be between 1 and 200,000"),
        ("env.w_bound=9999", "env.w_bound must be between 1 and 240"),
        ("env.horizon=9000000", "env.horizon must be between"),
        ("env.trucks=100000 algo.attention=flat", "GB. Change algo.attention or env.trucks."),
        ("env=custom", "env=custom needs env.roads"),
        ("env=custom env.roads=none.csv", "env.roads: there is no file none.csv"),
        ("seed=-1", "seed must be between"),
        ("seed=5-2", "must rise"),
        ("device=tpu", "device must be one of"),
        ("algo.mixer=no.Such", "algo.mixer=no.Such cannot be imported"),
        ("task=plan", "task=plan needs trips="),
        ("trips=t.csv", "trips= needs task=plan"),
        ("task=plan trips=t.csv policy=p baseline=team", "not both"),
        ("task=evaluate policy=none.safetensors", "There is no policy file"),
        ("task=report", "There are no runs"),
        ("-m train.batch=4,0", "train.batch must be at least 1"),
        ("transfer=[custom]", "env=custom needs env.roads"),
        ("baseline=no_wait baseline.name=optimum", "a built-in baseline's"),
        ("+sweep=paper,scale -m", "one +sweep at a time"),
        ("task=plan trips=t.csv scenario=Mon", "scenario= needs task=replay"),
        ("task=evaluate env.trucks=200000 env.test_scenarios=10000", "GB. Change env.trucks"),
        ("train=paper -m hydra/launcher=submitit_slurm", "set device=cpu or device=cuda"),
        ("task=plan trips=t.csv algo=lookahead", "Name a trained policy="),
        ("task=plan trips=t.csv animation=true", "animation= needs task=replay"),
        ("task=replay policy=lookahead versus=team", "versus= is for a replay of two baselines"),
        ("publish=true", "publish= needs task=report"),
        ("env.c_w=1,2", "add --multirun"),
        ("env.speed", "missing EQUAL"),
    ],
)
def test_a_mistake_is_refused_before_any_training(mistake, message, tmp_path):
    text = run(*mistake.split(), f"out={tmp_path}", status=1)
    assert message in text
    assert len(text) < 500
    assert not run_folders(tmp_path)


@pytest.mark.parametrize("arguments", ["--help", "--cfg job", "train.batch=0", "-m algo.atention=se seed=0-2"])
def test_nothing_heavy_is_imported_to_explain_or_refuse(arguments, tmp_path):
    command = [sys.executable, "-X", "importtime", ROOT / "run.py", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "hydra" in imported
    assert not imported & {"torch", "numba", "wandb"}
    assert (done.returncode == 0) == arguments.startswith("--")


def test_a_users_config_may_not_hide_behind_a_built_in_one(tmp_path):
    (tmp_path / "algo").mkdir()
    (tmp_path / "algo/qmix.yaml").write_text("name: mine")
    assert "Hydra would ignore it" in run("--config-dir", tmp_path, *QUICK, status=1)


@pytest.mark.parametrize("name", register_sweeps(None))
def test_every_grid_of_every_sweep_is_a_valid_config(name, monkeypatch, tmp_path):
    jobs = []
    monkeypatch.setattr("platoonbench.app.command.Launch", lambda batch: jobs.extend(batch.jobs) or mock.Mock())
    run(f"+sweep={name}", "seed=0", f"out={tmp_path}")
    assert len(jobs) >= len(register_sweeps(None)[name]) > 0


def test_the_wandb_sweep_tunes_real_keys_on_validation():
    sweep = OmegaConf.to_container(OmegaConf.load(ROOT / "sweeps/wandb/tune.yaml"))
    overrides = [f"{key}={span.get('max') or span['values'][0]}" for key, span in sweep["parameters"].items()]
    assert "action_gap: 0.9" in run(*overrides, "--cfg", "job")
    assert sweep["metric"]["name"] == "best_validation_return"
