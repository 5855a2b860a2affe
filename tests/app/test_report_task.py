import re
from dataclasses import replace
from unittest import mock

import pandas as pd
import pytest
import studies
from commands import QUICK, run

import platoonbench as pb
from platoonbench.app.tasks import report
from platoonbench.evaluation.study import Study

TABLES = ("wandb.mode=disabled", "figures=none")
SCORE = ("task=evaluate", *QUICK, "figures=none")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def methods(arena, report="outputs/report"):
    return pd.read_csv(f"{report}/{arena}/comparison.csv")["method"].tolist()


def saved(folder, *runs):
    studies.study(studies.run("optimum", 100), *runs).save(folder)
    return folder


def test_an_evaluation_brings_the_report_up_to_date():
    run(*SCORE, conclude=True)
    assert "team" not in methods("toy-smoke")
    assert "Team best response" in run(*SCORE, "baseline=team", conclude=True)
    assert "team" in methods("toy-smoke")


def test_no_folder_keeps_the_numbers_of_an_input_that_was_since_edited(tmp_path):
    roads, found = tmp_path / "roads.csv", []
    for minutes in (30, 90):
        roads.write_text(f"from,to,minutes\na,b,{minutes}\nb,c,{minutes}\n")
        run(*SCORE[:1], *SCORE[2:], "env=custom", f"env.roads={roads}", "env.trucks=10", conclude=True)
        found.append({path.parent.name for path in tmp_path.glob("outputs/report/*/comparison.csv")})
    assert [len(folders) for folders in found] == [1, 2]
    assert not found[0] & found[1]


def test_only_figures_whose_runs_changed_are_drawn_again(tmp_path):
    def render(draw, stems):
        drawn.extend(f"{stem.parent.name}/{stem.name}" for stem in stems)
        for path in (stem.with_suffix(kind) for stem in stems for kind in (".png", ".pdf")):
            path.write_text("a figure")

    with mock.patch("platoonbench.reporting.report.render", render):
        for change in ("env.last_start=60", "seed=0", "baseline=team"):
            drawn = []
            run("task=evaluate", *QUICK, change, conclude=True)
    assert "toy-smoke/methods" in drawn
    assert not [stem for stem in drawn if stem.startswith("toy-smoke-last_start")]
    assert (tmp_path / "outputs/report/toy-smoke-last_start-60/methods.png").exists()


def test_a_users_files_are_neither_replaced_nor_logged(tmp_path):
    arguments = ("task=report", f"scores={saved(tmp_path / 'stored')}", "report=.", *TABLES)
    (tmp_path / "trips.csv").write_text("private")
    with mock.patch.object(report, "log_files") as log_files:
        run(*arguments)
    logged = {path.name for path in log_files.call_args.args[1]}
    assert "comparison.csv" in logged
    assert "trips.csv" not in logged
    (tmp_path / "small/comparison.md").write_text("my notes")
    assert "was edited" in run(*arguments, status=1)
    assert (tmp_path / "small/comparison.md").read_text() == "my notes"


def test_a_chosen_pair_is_printed_and_written(tmp_path):
    stored = saved(tmp_path / "stored", *studies.seeds("vdn", [80, 90]), *studies.seeds("iql", [78, 88]))
    assert "+2.00" in run("task=report", f"scores={stored}", "compare=[vdn,iql]", *TABLES)
    assert pd.read_csv("outputs/report/small/compared.csv")["gain"].tolist() == [0.02]
    assert "two methods or more" in run("task=report", f"scores={stored}", "compare=vdn", *TABLES, status=1)


def test_runs_are_set_beside_the_published_ones_on_the_same_days(tmp_path):
    published = pb.load_study("published")
    nash = next(arena for arena in published.arenas if arena.label == "yrd").main("nash").runs[0]
    ours = [replace(nash, identity="newer code", about={}), replace(nash, identity="mine", name="mine", about={})]
    Study(ours, published.networks).save(tmp_path / "ours")
    run("task=report", "scores=ours", "beside=published", *TABLES)
    found = methods("yrd")
    assert {"mine", "lookahead", "optimum"} <= set(found)
    assert [label for label in found if label.split(" [")[0] == "nash"] == ["nash"]
    assert [path.parent.name for path in tmp_path.glob("outputs/report/*/comparison.csv")] == ["yrd"]

    refusal = run("task=report", f"scores={saved(tmp_path / 'other')}", "beside=published", *TABLES, status=1)
    assert "Nothing published has the days and prices of these runs (small)" in refusal


def test_a_report_is_rebuilt_from_its_own_scores_and_new_runs(tmp_path):
    old = studies.run("nash", 80, identity="old"), studies.run("vdn", 70, 0), studies.run("iql", 60, 0)
    run("task=report", f"scores={saved(tmp_path / 'old', *old)}", "report=results", *TABLES)
    saved(tmp_path / "new", studies.run("nash", 90))
    for _ in range(2):
        run(
            "task=report",
            "scores=new",
            "beside=results/scores",
            "leave_out=[superseded,iql]",
            "report=results",
            *TABLES,
        )
        table = pd.read_csv("results/small/comparison.csv", index_col="method")
        assert table["share"].to_dict() == {"vdn": 0.7, "nash": 0.9, "optimum": 1}


def test_a_validation_report_ranks_and_holds_nothing_of_the_test_set(tmp_path):
    tuning = studies.place(split="validation")
    runs = [studies.run("vdn", 70 + rate, 0, {"train.learning_rate": rate}, tuning) for rate in (1, 2)]
    stored = saved(tmp_path / "stored", studies.run("optimum", 100, arena=tuning), *runs, studies.run("nash", 90))
    printed = run("task=report", f"scores={stored}", "split=validation", *TABLES)
    folder = tmp_path / "outputs/report/validation"
    assert methods("small", folder) == ["optimum", "vdn (learning_rate=2)", "vdn (learning_rate=1)"]
    assert {split for one in Study.load(folder / "scores").runs for split in one.scores["split"]} == {
        "train",
        "validation",
    }
    texts = [printed.replace(str(tmp_path), ""), *(path.read_text() for path in folder.rglob("*.md"))]
    assert not [text for text in texts if "Nash" in text or re.search(r"\b[Tt]est (days|set)", text)]
    assert "Add split=validation" in run("task=report", f"scores={folder / 'scores'}", *TABLES, status=1)


def test_publishing_takes_the_lowest_seed_and_keeps_other_policies(tmp_path):
    small = ("env=toy", "algo=lookahead", *TABLES)
    folders = []
    for seed in (2, 1):
        run(*small, "train=smoke", f"seed={seed}")
        folders.extend(tmp_path.glob(f"outputs/runs/*/*/seed-{seed}"))
    run("task=report", "publish=true", *small, "train=smoke")
    published = tmp_path / "outputs/report/policies/lookahead.safetensors"
    assert published.read_bytes() == (folders[1] / "policy.safetensors").read_bytes()
    run("task=report", "publish=true", "leave_out=lookahead", *small, "train=smoke")
    assert published.exists()
