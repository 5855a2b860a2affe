import json

import pandas as pd
import pytest
from matplotlib.text import Text
from studies import place, run, seeds, study

from platoonbench.evaluation.runs import Run
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.reporting.report import write_tables
from platoonbench.reporting.style import styled
from platoonbench.reporting.text import csv_text, file_names, latex, markdown

AWKWARD = r"_=$\frac{a$ <b>|100%"  # matplotlib hides a label that starts with an underscore
EDGE = {"variant": "edge credit"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    runs = []
    for arena in (place(), place({"env.trucks": 4}, 4), place(choices="all", traffic="delayed")):
        runs += [run(name, share, arena=arena) for name, share in (("optimum", 100), ("nash", 90), ("tuned_rule", 92))]
        runs += seeds("aqmix", [94, 96, 95], arena=arena, about=EDGE)
    runs += [
        *seeds("qmix", [93, 93], about=EDGE),
        run("mine", 80, 0, about={"title": AWKWARD}, measured={"local": True}),
    ]
    runs += [Run(place(), "x", "vdn", {}, 2, trouble="the disk was full.")]
    return write_tables(study(*runs), tmp_path_factory.mktemp("report"), FuelSettings(), in_full=[place()["identity"]])


def texts_of(report, stem):
    with styled():
        return [text.get_text() for text in report.figures[stem]().findobj(Text)]


def test_the_main_table_is_narrow_and_the_csv_keeps_its_released_columns(report):
    lines = (report.folder / "small/comparison.md").read_text("utf-8").splitlines()
    assert lines[0] == "| Method | Sees | Locality check | Seeds | Return | % of optimum | Worst seed, % |"
    assert lines[2] == "| A-QMIX, edge credit | Local counts |  | 3 | 190 [66 to 314] | 95.0 [92.5 to 97.5] | 94.0 |"
    released = (
        "method,seeds,return,return_low,return_high,iqm,iqm_low,iqm_high,share,share_low,share_high,worst_seed,"
        "train_share,train_share_low,train_share_high,curve_area,curve_area_low,curve_area_high,platoon_share,"
        "fuel_saved,mean_delay,truncated,cpu_seconds,decision_microseconds,weights,"
    )
    assert (report.folder / "small/comparison.csv").read_text().startswith(released)


def test_the_return_is_split_into_its_parts(report):
    text = (report.folder / "small/parts.md").read_text("utf-8")
    assert "| Method | Return | Savings | Cost of waits | Cost of speeds | km" in text
    assert "| Nash | 180 | 190 | 7 | 3 |" in text


def test_missing_seeds_are_named_beside_the_table(report):
    for kind in ("md", "tex"):
        assert "vdn seed 2 is missing: the disk was full." in (report.folder / f"small/comparison.{kind}").read_text()


def test_the_leaderboard_and_the_sweep(report):
    board = (report.folder / "leaderboard.md").read_text("utf-8")
    assert "| Yardstick |  |  |  | optimum | best in hindsight |" in board
    assert "| A-QMIX, edge credit | Local counts | 3 | 2 | 95.0 | 95.0 |" in board
    assert "| Checked local | 1 | 2 | 80.0 |  |" in board
    swept = pd.read_csv(report.folder / "sweeps/small-env.trucks.csv")
    assert swept.loc[swept["method"] == "nash", "env.trucks"].tolist() == [2, 4]


def test_every_table_names_edge_credit_and_the_tuned_rule(report):
    tables = [path for kind in ("md", "tex", "csv") for path in report.folder.rglob(f"*.{kind}")]
    assert len(tables) > 40
    for path in tables:
        text = path.read_text("utf-8")
        assert "edge credit" in text, path
        assert "Tuned rule" in text or path.name == "attention.csv", path
        if "delayed" in path.parent.name:
            assert "ptimum" not in text, path


def test_so_does_every_figure(report):
    for stem in report.figures.keys() - {"small/fig4-network"}:
        text = " ".join(texts_of(report, stem))
        assert "edge credit" in text, stem
        assert "Tuned rule" in text, stem
        assert "aqmix" not in text, stem


def test_figures_come_as_pdf_and_png_whatever_a_method_is_called(report):
    paper = ["fig4-network", "fig5-training", "fig6-train-set", "fig7-test-set"]
    small = [*paper, "learning", "experience", "methods", "profiles", "waiting", "parts"]
    wider = ["small-choices-all-traffic-delayed/methods"]
    stems = [*(f"small/{name}" for name in small), *wider, "attention", "scale", "sweeps/small-env.trucks"]
    assert sorted(report.figures) == sorted(stems)
    assert AWKWARD in texts_of(report, "small/profiles")
    report.draw(skipped=wider)
    for stem in set(stems) - set(wider):
        assert [(report.folder / f"{stem}.{kind}").read_bytes()[:4] for kind in ("pdf", "png")] == [b"%PDF", b"\x89PNG"]


def test_marl_evals_json(report):
    algorithms = json.loads((report.folder / "small/marl-eval.json").read_text())["platoonbench"]["small"]
    assert [len(runs) for runs in algorithms.values()] == [1, 2, 3]
    steps = algorithms["A-QMIX / edge credit"]["run_2"]
    assert list(steps) == [*(f"step_{number}" for number in range(1, 22)), "absolute_metrics"]
    assert [steps["step_10"], steps["step_11"]] == [
        {"step_count": 450, "return": [0]},
        {"step_count": 500, "return": [192]},
    ]
    assert steps["absolute_metrics"] == {"return": [96, 192, 288, 192]}


def test_no_two_labels_share_a_folder():
    labels = ["yrd", "x" * 130 + "1", "x" * 130 + "2", "a (b=1)", "a-b-1", "Toy", "toy", "scores", "宁" * 100, "…"]
    names = file_names(labels, taken=["scores"])
    assert names[0] == "yrd"
    assert len({name.casefold() for name in names} - {"scores", ""}) == len(labels)
    assert max(len(name.encode()) for name in names) < 140
    assert file_names(labels[1:2]) == names[1:2]


def test_users_text_stays_text():
    assert csv_text(["a"], [["=1+1"], ["-2"], [-2], ["@x,y"]]) == "a\n'=1+1\n-2\n-2\n\"'@x,y\"\n"
    assert markdown("a|b <i> [x](y) no_wait") == r"a\|b \<i\> [x\](y) no_wait"
    assert latex(r"\x 5% a_b") == r"\textbackslash{}x 5\% a\_b"
