import re

import pandas as pd
import pytest
from commands import ROOT

from platoonbench import Environment, load_policy, score
from platoonbench.evaluation.comparison.overview import overview
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import Study

PAGES = [ROOT / "README.md", ROOT / "results/README.md", *(ROOT / "docs").glob("*.md")]
STUDY = {arena.label: arena for arena in Study.load(ROOT / "results/scores").arenas}


def test_the_readmes_headline_numbers_are_those_of_the_results():
    rows = re.findall(r"^\| `(\w+)`[^|]*\|[^|]*\|(.*)\|$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) == 13
    wider = ("yrd (choices=all)", "yrd (traffic=delayed)", "yrd (choices=all, traffic=delayed)")
    for column, env in enumerate(("yrd", "yrd_300", "yrd_1000", "yrd_5000", *wider)):
        arena = STUDY[env]
        for name, cells in rows:
            method = arena.main(name)
            method = method if method and method.is_preset() else None
            share = f"{100 * method.scores('test').mean() / arena.optimum('test').mean():.1f}" if method else ""
            mark = "†" if method and "edge credit" in method.label else ""
            assert cells.split("|")[column].strip(" *‡") == share + mark, (name, env)


def test_the_published_tables_follow_from_the_published_scores():
    published, found = (
        pd.read_csv(ROOT / "results/yrd_5000/comparison.csv"),
        overview(STUDY["yrd_5000"], FuelSettings()),
    )
    assert published["title"].tolist() == found["title"].tolist()
    numbers = found.select_dtypes("number").astype(float)
    pd.testing.assert_frame_equal(published[numbers.columns], numbers, check_dtype=False, atol=1e-5)
    assert not [sentence for arena in STUDY.values() for sentence in arena.missing]


@pytest.mark.parametrize(
    "name", ["aqmix", "qmix", "vdn", "iql", "ippo", "mappo", "lookahead", "aqmix-all", "mappo-all"]
)
def test_each_published_policy_earns_its_published_score(name):
    algo, _, choices = name.partition("-")
    published = STUDY[f"yrd (choices={choices})" if choices else "yrd"].main(algo).scores("test")[0]
    found = score(load_policy(name), Environment.of(choices=choices or "wait"))
    assert found["return"].mean() == pytest.approx(published.mean(), rel=1e-3)


def test_the_python_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.DOTALL):
        exec(block, {})
    share = float(capsys.readouterr().out)
    assert share > 0.8


def test_the_environments_run_as_the_docs_show(capsys):
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/environments.md").read_text("utf-8"), re.DOTALL):
        exec(block, {})
    assert all(float(earned) < 0 for earned in capsys.readouterr().out.split()[:2])  # random moves lose money


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
