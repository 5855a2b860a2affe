import re

import pandas as pd
import pytest
from commands import ROOT

from platoonbench import Environment, load_policy, score
from platoonbench.algorithms.catalogue import published_policies
from platoonbench.evaluation.comparison.across import leaderboard
from platoonbench.evaluation.comparison.overview import overview
from platoonbench.evaluation.names import label_of
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import Study

PAGES = [ROOT / "README.md", ROOT / "results/README.md", *(ROOT / "docs").glob("*.md")]
STUDY = {arena.label: arena for arena in Study.load(ROOT / "results/scores").arenas}


README_COLUMNS = [
    *("yrd", "yrd_300", "yrd_1000", "yrd_5000"),
    *("yrd (choices=all)", "yrd_300 (choices=all)", "yrd_1000 (choices=all)"),
    *("yrd (traffic=delayed)", "yrd (choices=all, traffic=delayed)"),
]
LEADERBOARD = leaderboard({arena: overview(arena) for arena in STUDY.values()})


def headline(name, label):
    """A cell of the README's table. Where a learner has two presets, it is the default's."""
    rows = LEADERBOARD[(LEADERBOARD["name"] == name) & (LEADERBOARD["arena"] == label)]
    if rows.empty:
        return ""
    row = rows.loc[rows["title"].str.len().idxmin()]
    variant = "†" if "edge credit" in row["title"] else "‡" if "," in row["title"] else ""
    return f"{100 * row['share']:.1f}{variant}{'§' * bool(row['carried'])}"


def test_the_readmes_headline_numbers_are_those_of_the_results():
    rows = re.findall(r"^\| `(\w+)`[^|]*\|[^|]*\|(.*)\|$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) == 14
    for name, cells in rows:
        assert [cell.strip() for cell in cells.split("|")] == [headline(name, label) for label in README_COLUMNS], name


def test_the_leaderboard_rests_on_three_seeds_and_twenty_days():
    assert LEADERBOARD["seeds"].min() >= 3
    assert LEADERBOARD["days"].min() >= 20


def test_the_published_tables_follow_from_the_published_scores():
    published, found = (
        pd.read_csv(ROOT / "results/yrd_5000/comparison.csv"),
        overview(STUDY["yrd_5000"], FuelSettings()),
    )
    assert published["title"].tolist() == found["title"].tolist()
    numbers = found.select_dtypes("number").astype(float)
    pd.testing.assert_frame_equal(published[numbers.columns], numbers, check_dtype=False, atol=1e-5)
    assert not [sentence for arena in STUDY.values() for sentence in arena.missing]


@pytest.mark.parametrize("name", published_policies())
def test_each_published_policy_earns_its_published_score(name):
    algo, *options = name.split("-")
    world = {"traffic" if option == "delayed" else "choices": option for option in options}
    published = STUDY[label_of("yrd", world)].main(algo).scores("test")[0]
    found = score(load_policy(name), Environment.of(**world))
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
