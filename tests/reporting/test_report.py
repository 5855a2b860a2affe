import numpy as np
import pandas as pd
import pytest

from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import Run, Study
from platoonbench.reporting.report import write_report
from platoonbench.reporting.text import csv_text, latex, markdown

ARENA = {"identity": "a", "label": "small", "family": "f", "trucks": 2}
NETWORK = {"edges": [("$x^", "b", 9, 12.0), ("b", "<c>", 9, 12.0)]}


def run(name, level, seed=None, changes=None, identity=None):
    returns = [level * day for day in (1.0, 2.0, 3.0, 2.0)] * 2
    scores = {"split": ["train"] * 4 + ["test"] * 4, "return": returns, "bound": [None] * 8, "truncated": [False] * 8}
    scores |= dict.fromkeys(("platoon_share", "follower_share", "mean_delay"), [0.2] * 8)
    curve = {} if seed is None else {"update": [0, 10], "return": [0, 2 * level]}
    measured = {"habits": np.full((2, 2, 3), 9).tolist()}
    return Run(ARENA, identity or f"{name}{changes}", name, changes or {}, seed, scores, curve, measured)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    runs = [run("optimum", 100), run("nash", 90), run("aqmix", 94, 0), run("aqmix", 96, 1), run("qmix", 93, 0)]
    runs += [run("qmix", 93, 1)]
    runs += [
        run("aqmix", 80, 0, {"algo.attention": "se"}),
        run("vdn", 70, 0, identity="old"),
        run("vdn", 60, 1, identity="new"),
    ]
    runs += [Run(ARENA, "aqmixNone", "aqmix", {}, 2, trouble="the disk was full.")]
    folder = tmp_path_factory.mktemp("report")
    Study(runs, {"f": NETWORK}).save(folder / "scores")
    write_report(Study.load(folder / "scores"), folder, FuelSettings())
    return folder


def test_configs_are_never_pooled_and_one_seed_has_no_interval(report):
    table = pd.read_csv(report / "small/comparison.csv", index_col="method")
    learners = {"aqmix": 0.95, "aqmix (attention=se)": 0.8, "qmix": 0.93, "vdn [new]": 0.6, "vdn [old]": 0.7}
    assert table["share"].to_dict() == learners | {"nash": 0.9, "optimum": 1}
    columns = ["seeds", "share_low", "share_high", "worst_seed", "curve_area", "fuel_saved"]
    assert table.loc["aqmix", columns].tolist() == pytest.approx([2, 0.823, 1.077, 0.94, 0.475, 0.02], abs=5e-3)
    assert table.loc["aqmix (attention=se)", ["share_low", "return_low"]].isna().all()


def test_differences_meet_the_right_references(report):
    gains = pd.read_csv(report / "small/differences.csv", index_col=["method", "reference"])["gain"]
    assert gains["aqmix"].to_dict() == {"nash": 0.05, "qmix": 0.02}
    assert gains["aqmix (attention=se)"].to_dict() == {"aqmix": -0.15, "qmix": -0.13}


def test_missing_seeds_are_named_beside_the_table(report):
    for kind in ("md", "tex"):
        assert "aqmix seed 2 is missing: the disk was full." in (report / f"small/comparison.{kind}").read_text()


def test_every_figure_comes_as_pdf_and_png(report):
    names = [
        "fig4-network",
        "fig5-training",
        "fig6-train-set",
        "fig7-test-set",
        "learning",
        "methods",
        "profiles",
        "waiting",
    ]
    for kind, magic in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
        found = {path.stem: path.read_bytes()[:4] for path in report.rglob(f"*.{kind}")}
        assert found == dict.fromkeys([*names, "attention"], magic)


def test_users_text_stays_text():
    assert csv_text(["a"], [["=1+1"], ["-2"], [-2], ["@x,y"]]) == "a\n'=1+1\n-2\n-2\n\"'@x,y\"\n"
    assert markdown("a|b <i> [x](y) no_wait") == r"a\|b \<i\> [x\](y) no_wait"
    assert latex(r"\x 5% a_b") == r"\textbackslash{}x 5\% a\_b"
