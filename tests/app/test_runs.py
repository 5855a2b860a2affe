"""The main job, and what makes a run the same run."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from commands import QUICK, ROOT, finish, read, results, run, run_folders, start
from learners import untrained

from platoonbench import Environment, EnvSettings, load_policy, score
from platoonbench.algorithms.migrations import migrated_config
from platoonbench.app.store import source
from platoonbench.errors import InputError
from platoonbench.files import FORMAT, read_arrays

STORED = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.fixture(scope="module")
def main_job(tmp_path_factory):
    out = tmp_path_factory.mktemp("main")
    command = [sys.executable, ROOT / "run.py", "algo=aqmix", "env=toy", "-m", "seed=0-1", "train=smoke"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in out.iterdir()] == ["outputs"]
    return out / "outputs", done.stdout


@pytest.fixture
def copied(main_job, tmp_path):
    return Path(shutil.copytree(main_job[0], tmp_path / "copy", ignore=shutil.ignore_patterns("wandb", "report")))


def times(out, pattern):
    found = {path: path.stat().st_mtime_ns for path in out.glob(pattern)}
    assert found
    return found


def test_the_main_job_writes_what_users_rely_on(main_job):
    out, printed = main_job
    for seed, folder in enumerate(run_folders(out)):
        scores, summary = pd.read_csv(folder / "scores.csv"), read(folder / "summary.json")
        assert list(scores.columns[:4]) == ["split", "scenario", "method", "return"]
        assert (summary["algo"], summary["seed"], len(scores)) == ("aqmix", seed, 2 * 3 * 6)
        for split in ("train", "test"):
            means = scores[scores["split"] == split].groupby("method")["return"].mean()
            assert set(means.index) == {"aqmix", "nash", "no_wait", "threshold", "tuned_rule", "optimum"}
            shares = {name: found["share_of_optimum"] for name, found in summary[split].items()}
            assert shares == pytest.approx((means / means["optimum"]).to_dict(), abs=1e-6)
        environment = Environment(EnvSettings(**read(folder / "record.json")["config"]["env"]))
        again = score(load_policy(folder / summary["policy"]), environment)["return"].mean()
        assert again == pytest.approx(summary["test"]["aqmix"]["return"])
    assert len(list(out.glob("report/*/fig[4-7]-*.p[nd][gf]"))) == 8
    assert all(words in printed for words in ("% of optimum", "outputs/report", "wandb sync"))


def test_each_job_is_one_whole_wandb_run(main_job):
    runs = sorted(main_job[0].glob("wandb/offline-run-*"))
    assert len(runs) == 2
    for logged in runs:
        content = next(logged.glob("*.wandb")).read_bytes()
        for word in (
            "loss",
            "q_scale",
            "gradient_norm",
            "epsilon",
            "best_validation_return",
            "policy.safetensors",
            "c_bound",
        ):
            assert word.encode() in content
        assert len(list(logged.glob("files/media/images/fig*"))) == 3
        assert read(next(logged.glob("files/media/table/paired*")))["columns"][:3] == ["split", "scenario", "aqmix"]


def test_alone_and_without_wandb_it_is_the_same_to_the_bit(main_job, tmp_path):
    for seed in (1, 0):
        run(*QUICK, f"seed={seed}", "checkpoint_seconds=0", f"out={tmp_path}")
    assert results(tmp_path) == results(main_job[0])


def test_submitit_gives_the_same_bits(main_job, tmp_path):
    done = finish(start(*QUICK, "-m", "seed=0-1", "hydra/launcher=submitit_local", f"out={tmp_path}"))
    assert done.status == 0, done.text
    assert results(tmp_path) == results(main_job[0])


def test_the_same_command_skips_finished_jobs(copied):
    before = times(copied, "*/*/*/**/s*.*")
    run(*QUICK, "train.log_every=7", f"out={copied}")
    assert times(copied, "*/*/*/**/s*.*") == before


def test_another_baseline_retrains_nothing_and_the_report_joins_all(copied):
    before = times(copied, "runs/**/policy.safetensors")
    run(*QUICK, "baseline=team", f"out={copied}")
    run(*QUICK, "task=evaluate", "baseline.interval=1", f"out={copied}")
    assert times(copied, "runs/**/policy.safetensors") == before
    assert "team" in read(run_folders(copied)[0] / "summary.json")["test"]
    run("task=report", "wandb.mode=offline", f"out={copied}")
    methods = pd.read_csv(copied / "report/toy-smoke/comparison.csv")["method"].tolist()
    baselines = {"no_wait", "threshold", "tuned_rule", "nash", "nash (interval=1)", "team", "optimum"}
    assert set(methods) == {"aqmix (train=smoke)", *baselines}
    assert list(copied.glob("wandb/offline-run-*/files/media/images/**/*profiles*"))


def test_other_settings_files_or_code_make_another_run(tmp_path, monkeypatch):
    roads, out = tmp_path / "roads.csv", tmp_path / "out"
    command = "algo=lookahead", "env=custom", f"env.roads={roads}", "env.trucks=6", *QUICK[1:], f"out={out}"

    def counts(*more):
        run(*command, *more)
        return len(run_folders(out)), len(list(out.glob("baselines/*/optimum-*")))

    roads.write_text("from,to,km\na,b,80\n")
    assert counts() == (1, 1)
    roads.write_text("to;from;km\nb;a;80\n")
    assert counts() == (1, 1)
    assert counts("env.announce=false") == (2, 1)
    assert counts("env.c_w=3") == (3, 2)
    roads.write_text("from,to,km\na,b,90\n")
    assert counts() == (4, 3)
    monkeypatch.setattr(source, "learning_code", cache(lambda: "edited"))
    assert counts() == (5, 3)
    monkeypatch.setattr(source, "world_code", cache(lambda: "edited"))
    assert counts() == (6, 4)

    first = min(run_folders(out), key=lambda folder: (folder / "record.json").stat().st_mtime_ns)
    roads.unlink()
    assert "Matched" in run("task=rerun", f"run={first}")


def test_a_users_baseline_is_scored_anew_when_its_files_change(tmp_path):
    (tmp_path / "baseline").mkdir()
    (tmp_path / "baseline/mine.yaml").write_text(f"name: mine\n_target_: mine.Mine\nweights: {tmp_path / 'w.txt'}")
    (tmp_path / "mine.py").write_text(
        "import helper\nfrom platoonbench.baselines.no_wait import NoWait\nMine = lambda weights: NoWait()"
    )
    (tmp_path / "helper.py").write_text("LIMIT = 1")
    counts = []
    for name, text in (("w.txt", "1"), ("w.txt", "1"), ("w.txt", "2"), ("helper.py", "LIMIT = 2")):
        (tmp_path / name).write_text(text)
        run("--config-dir", tmp_path, "task=evaluate", "baseline=mine", *QUICK, f"out={tmp_path}")
        counts.append(len(list(tmp_path.glob("baselines/*/mine-*"))))
    assert counts == [1, 1, 2, 3]


def test_a_finished_run_takes_a_new_label(copied):
    before = results(copied)
    run(*QUICK, "label=mine", f"out={copied}")
    assert read(run_folders(copied)[0] / "record.json")["changes"] == {"label": "mine"}
    assert results(copied) == before


def test_the_code_digest_sees_code_but_not_comments(tmp_path):
    digests = []
    for number, text in enumerate(("x = 1\n", '"""Doc."""\nx  =  1  # why\n', "x = 2\n")):
        (path := tmp_path / str(number) / "code.py").parent.mkdir()
        path.write_text(text)
        digests.append(source._digest([path]))
    assert digests[0] == digests[1] != digests[2]


def test_rerun_says_whether_it_matched(copied):
    folder = run_folders(copied)[0]
    assert "Matched" in run("task=rerun", f"run={folder}")
    record = read(folder / "record.json")
    record["config"]["train"]["gamma"] = 0.5
    (folder / "record.json").write_text(json.dumps(record))
    assert "did not match" in run("task=rerun", f"run={folder}", status=1)


def test_a_policy_runs_on_another_fleet_and_network_but_not_under_other_rules(copied):
    command = "task=evaluate", f"policy={run_folders(copied)[0]}", "env.trucks=20", *QUICK[1:], f"out={copied}"
    run(*command, conclude=True)
    methods = pd.read_csv(next(copied.glob("report/yrd*/comparison.csv")))["method"]
    assert methods[0] == "aqmix (train=smoke, trained_on=toy-smoke)"
    assert "trained with env.c_w=4.4" in run(*command, "env.c_w=1", status=1)
    run(*command, "env.c_w=1", "allow_other_rules=true")
    assert "another size" in run(*command, "env.beta=4", "allow_other_rules=true", status=1)


def test_a_stored_run_of_format_1_still_opens(tmp_path):
    out = Path(shutil.copytree(STORED, tmp_path / "out"))
    run("task=report", "wandb.mode=disabled", f"out={out}")
    table = pd.read_csv(next(out.glob("report/*/comparison.csv")))
    summary, config = read(out / "run/summary.json"), read(out / "run/record.json")["config"]
    expected = [summary["test"][label.split()[0]]["return"] for label in table["method"]]
    assert table["return"].tolist() == pytest.approx(expected)
    assert len(expected) == 5
    environment = Environment(EnvSettings(**config["env"]))
    assert score(load_policy(out / "run"), environment)["return"].mean() == pytest.approx(expected[0])

    config = migrated_config(config)
    training = untrained(environment, config["algo"], config["train"])
    training.restore(read_arrays(out / "checkpoint.safetensors", "checkpoint")[0])
    assert next(iter(training)) == 11


def test_files_of_a_newer_format_are_refused(copied, monkeypatch):
    monkeypatch.setattr("platoonbench.files.FORMAT", FORMAT - 1)
    before = results(copied)
    for task in ("train", "report"):
        assert "from a newer platoonbench" in run(*QUICK, f"task={task}", f"out={copied}", status=1)
    with pytest.raises(InputError, match="from a newer platoonbench"):
        load_policy(run_folders(copied)[0])
    assert results(copied) == before
