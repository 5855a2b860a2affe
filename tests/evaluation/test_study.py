import gzip
import json
from dataclasses import replace

import pytest
from studies import NETWORK, place, run, seeds, study

from platoonbench.errors import InputError
from platoonbench.evaluation.runs import Run, from_format_1
from platoonbench.evaluation.study import Study

OLD_ARENA = {"identity": "a", "label": "yrd (c_w=2.2, roads=a, b.csv)", "family": "f", "trucks": 2}


def labels(found):
    return [label for arena in found.arenas for label in arena.methods]


def stored_by_the_first_release(folder, *runs):
    fields = ("identity", "name", "changes", "seed", "scores", "curve", "measured", "trouble")
    stored = [{"arena": OLD_ARENA} | {key: getattr(one, key) for key in fields} for one in runs]
    (folder / "runs.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))
    (folder / "networks.json").write_text(json.dumps({"networks": {"f": NETWORK}, "format": 1}))
    return Study.load(folder)


@pytest.mark.parametrize(
    ("name", "changes", "title"),
    [
        ("aqmix", {}, "A-QMIX, edge credit"),
        ("iql", {"algo.reward": "own"}, "IQL, own reward, edge credit"),
        ("weighted", {}, "weighted, edge credit"),
        ("aqmix", {"trained_on": "yrd"}, "A-QMIX, trained on 100 trucks, edge credit"),
        ("qmix", {"train.credit": "day"}, "QMIX, whole fleet"),
        ("aqmix", {"train": "paper"}, "A-QMIX, printed recipe"),
        ("aqmix", {"train": "paper", "train.credit": "edge"}, "A-QMIX, printed recipe, edge credit"),
        ("aqmix", {"label": "5-faster-targets"}, "A-QMIX, 5-faster-targets"),
        ("aqmix", {"label": "8-action-gap"}, "A-QMIX, 8-action-gap, edge credit"),
        ("aqmix", {"label": "mine"}, "A-QMIX, mine, credit not recorded"),
        ("lookahead", {}, "Lookahead"),
    ],
)
def test_format_1_scores_say_where_edge_credit_was_used(tmp_path, name, changes, title):
    old = stored_by_the_first_release(tmp_path, run(name, 90, 0, changes))
    old.save(tmp_path)
    for found in (old, Study.load(tmp_path)):
        (arena,) = found.arenas
        assert [method.title for method in arena.methods.values()] == [title]
        assert (arena.name, arena.changes) == ("yrd", {"env.c_w": 2.2, "env.roads": "a, b.csv"})


def test_a_format_1_folder_knows_the_credit_behind_a_label():
    config = {"algo": {"learner": "q"}, "train": {"credit": "edge"}}
    assert from_format_1(run("vdn", 90, 0, {"label": "mine"}), config).label == "vdn (mine, edge credit)"


def test_old_runs_are_never_taken_for_todays(tmp_path):
    old = stored_by_the_first_release(tmp_path, run("aqmix", 96, 0), run("lookahead", 99, 0))
    new = [run(name, 95, 0, arena=place(identity="a"), identity=name) for name in ("aqmix", "lookahead")]
    both = study(*new).joined(old)
    assert labels(both) == ["lookahead", "lookahead [0.1.0]", "aqmix", "aqmix (edge credit)"]
    assert [method.runs[0].identity for method in both.arenas[0].main_methods()] == ["lookahead", "aqmix"]


def test_code_that_scores_differently_is_named_on_every_arena():
    old = {"about": {"source": "0.1.0"}}
    runs = run("nash", 90), run("nash", 80, **old), run("nash", 70, arena=place(trucks=9), **old)
    assert labels(study(*runs)) == ["nash", "nash [0.1.0]", "nash [0.1.0]"]


def test_configs_under_one_label_are_told_apart_unless_their_scores_are_equal():
    runs = [run("nash", 90, identity="older!", about={"source": "published"}), run("nash", 90, identity="newer!")]
    runs += [run("vdn", 70, 0, identity="before"), run("vdn", 60, 1, identity="after!")]
    runs += [*seeds("iql", [1, 2, 3], identity="all"), run("iql", 2, 1, identity="again")]
    (arena,) = study(*runs).arenas
    found = {label: [one.identity for one in method.runs] for label, method in arena.methods.items()}
    assert found == {"vdn [after!]": ["after!"], "vdn [before]": ["before"], "iql": ["all"] * 3, "nash": ["newer!"]}


@pytest.mark.parametrize(
    ("bound", "traffic", "title", "yardstick"),
    [
        (None, "certain", "Optimum", "optimum"),
        (100, "certain", "Optimum", "optimum"),
        (100.1, "certain", "Best schedule found", "bound"),
        (None, "delayed", "Best in hindsight", "best in hindsight"),
        (101, "delayed", "Best found in hindsight", "bound in hindsight"),
    ],
)
def test_only_a_proven_schedule_without_delays_is_called_the_optimum(bound, traffic, title, yardstick):
    (arena,) = study(run("optimum", 100, arena=place(traffic=traffic), bound=bound)).arenas
    method = arena.main("optimum")
    assert (method.title, arena.yardstick) == (title, yardstick)
    assert ("optimum" in method.label) == (title == "Optimum")


def test_delays_set_by_a_key_also_make_it_hindsight():
    (arena,) = study(run("optimum", 100, settings={"env.late_rate": 0.1})).arenas
    assert arena.yardstick == "best in hindsight"


def test_a_plug_in_has_its_own_title_and_a_failed_locality_check_is_in_it():
    about = {"title": "My net", "sees": "Its neighbours"}
    runs = [run("mine", 99, seed, about=about, measured={"local": seed == 0}, identity="x") for seed in (0, 1)]
    method = study(*runs).arenas[0].methods["mine"]
    assert (method.title, method.sees) == ("My net, not local", "Its neighbours")


def test_no_two_methods_share_a_title():
    runs = run("nash", 90, identity="first!"), run("mine", 80, identity="second", about={"title": "Nash"})
    titles = [method.title for method in study(*runs).arenas[0].found]
    assert titles == ["Nash [nash first!]", "Nash [mine second]"]


def test_the_former_default_has_one_name_however_it_was_asked_for():
    for changes in ({}, {"train": "edge"}, {"train.credit": "edge"}):
        assert run("vdn", 1, 0, changes, about={"variant": "edge credit"}).label == "vdn (edge credit)"


def test_leaving_out():
    other = place({"env.c_w": 1})
    edge = {"variant": "edge credit"}
    runs = [run("aqmix", 1, 0), run("aqmix", 2, 0, about=edge), run("aqmix", 3, 0, arena=other, about=edge)]
    whole = study(*runs, run("nash", 4, identity="123456789"))
    assert labels(whole.without("*edge-credit")) == ["aqmix", "nash"]
    assert labels(whole.without("small/aqmix")) == ["aqmix (edge credit)", "nash", "aqmix (edge credit)"]
    assert labels(whole.without("small-c_w-1/*")) == ["aqmix", "aqmix (edge credit)", "nash"]
    assert "nash" not in labels(whole.without("123456"))


def test_only_what_was_run_again_and_finished_is_superseded():
    longer, elsewhere = place(trucks=3, identity="20 days"), place({"env.c_w": 1})
    old = study(run("vdn", 1, 0), run("iql", 2, 0), run("nash", 3, arena=elsewhere))
    again = study(run("vdn", 4, 0, identity="new"), Run(place(), "unfinished", "iql", {}, 0))
    assert labels(old.not_superseded_by(again)) == ["iql", "nash"]
    assert labels(old.not_superseded_by(study(run("vdn", 4, 0, arena=longer)))) == ["nash"]


def test_a_finished_run_wins_over_its_unfinished_twin():
    finished = run("vdn", 1, 0)
    (arena,) = study(replace(finished, scores={})).joined(study(finished)).arenas
    assert (list(arena.methods), arena.missing) == (["vdn"], [])


def test_damaged_compact_scores_are_named(tmp_path):
    study(run("nash", 1)).save(tmp_path)
    (tmp_path / "runs.json.gz").write_bytes((tmp_path / "runs.json.gz").read_bytes()[:-20])
    with pytest.raises(InputError, match=r"runs\.json\.gz cannot be read"):
        Study.load(tmp_path)
