import math

import pytest
from studies import place, run, seeds, study

import platoonbench as pb
from platoonbench.errors import InputError
from platoonbench.evaluation.comparison.ablation import ablations
from platoonbench.evaluation.comparison.across import leaderboard, sweeps
from platoonbench.evaluation.comparison.differences import differences
from platoonbench.evaluation.comparison.overview import overview

OPTIMUM = run("optimum", 100)
LUCK = [60, 90, 75, 85]  # of each seed


def overviews(*runs):
    return {arena: overview(arena) for arena in study(*runs).arenas}


def row_of(*runs):
    return overview(study(*runs, OPTIMUM).arenas[0]).iloc[0]


def test_a_row_by_hand():
    row = row_of(*seeds("aqmix", [50, 52], curve=(0, 0.5, 1)))
    columns = ["seeds", "share", "share_low", "share_high", "worst_seed", "curve_area", "fuel_saved", "speed_cost"]
    assert row[columns].tolist() == pytest.approx([2, 0.51, 0.383, 0.637, 0.5, 0.3825, 0.02, 3], abs=1e-3)
    assert row_of(run("aqmix", 50, 0))[["share_low", "return_low", "curve_area_low"]].isna().all()


def test_intervals_stay_within_what_is_possible():
    row = row_of(*seeds("aqmix", [20, 99]))
    for column in ("share", "iqm", "train_share", "curve_area"):
        assert (row[f"{column}_low"], row[f"{column}_high"]) == (0, 1)
    assert row_of(*seeds("aqmix", [-20, 99]))["share_low"] < -0.2
    found = pb.compare("aqmix", "optimum", "nash", study=study(*seeds("aqmix", [20, 99]), run("nash", 50), OPTIMUM))
    assert found[["gain_low", "gain_high"]].to_numpy().tolist() == [[-1, 0], [-1, 1]]


def test_curve_area_is_not_ruled_by_the_untrained_return():
    areas = [row_of(run("aqmix", 80, 0, curve=curve))["curve_area"] for curve in ((-900, -50, 1), (0.3, 0, 1))]
    assert areas == [0.4, 0.4]


@pytest.mark.parametrize(
    ("shares", "more", "paired"),
    [
        (LUCK, {}, 4),
        (LUCK[:2], {}, 2),
        (LUCK * 3, {}, 0),
        (LUCK, {"learner": "another"}, 0),
        (LUCK, {"learner": "", "curve": None}, 0),
        (LUCK, {"changes": {"trained_on": "toy"}}, 0),
    ],
)
def test_seeds_are_paired_only_where_they_share_a_start(shares, more, paired):
    runs = *seeds("aqmix", [share + 1 for share in LUCK]), *seeds("qmix", shares, **more), OPTIMUM
    row = pb.compare("aqmix", "qmix", study=study(*runs)).iloc[0]
    if paired:
        assert row[["paired_seeds", "gain_low", "gain_high", "curve_gain_low"]].tolist() == pytest.approx(
            [paired, 0.01, 0.01, 0.01]
        )
    else:
        assert math.isnan(row["paired_seeds"])
        assert row["gain_low"] < -0.1


def test_methods_trained_elsewhere_are_not_paired_with_each_other():
    runs = [one for name in "ab" for one in seeds(name, LUCK, curve=None)]
    row = pb.compare("a", "b", study=study(*runs, OPTIMUM)).iloc[0]
    assert row["gain_low"] < -0.1 < 0.1 < row["gain_high"]


def test_differences_meet_the_right_references_and_allow_for_their_number():
    runs = [*seeds("aqmix", [94, 96, 95]), *seeds("qmix", [93, 93, 93]), run("aqmix", 80, 0, {"algo.attention": "se"})]
    runs += [run("vdn", 91, 0), run("vdn", 90, 0, about={"variant": "edge credit"})]
    rows = differences(study(*runs, run("nash", 90), run("tuned_rule", 92), OPTIMUM).arenas[0])
    gains = rows.set_index(["method", "reference"])["gain"].round(6)
    assert gains["aqmix"].to_dict() == {"tuned_rule": 0.03, "nash": 0.05, "qmix": 0.02}
    assert gains["aqmix (attention=se)"].to_dict() == {"aqmix": -0.15, "qmix": -0.13}
    assert gains["vdn (edge credit)"].to_dict() == {"vdn": -0.01}
    row = rows.iloc[0]
    assert row["gain_p"] < 0.05 < row["gain_p_holm"]


def test_any_pair_can_be_named_as_it_is_easy_to_type():
    found = study(run("nash", 80, None, {"baseline.interval": 1}), run("vdn", 85, 0, {"label": "mine"}), OPTIMUM)
    for names in (("mine", "nash-interval-1"), ("vdn", "nash"), ("VDN, mine", "nash (interval=1)")):
        assert pb.compare(*names, study=found)["gain"].tolist() == pytest.approx([0.05])
    with pytest.raises(InputError, match=r"'vdn' and 'nsah' were not both scored.*nash \(interval=1\)"):
        pb.compare("vdn", "nsah", study=found)
    with pytest.raises(InputError, match="could be any of these"):
        pb.compare("vdn", "*m*", study=found)


def test_the_ablation_needs_no_qmix_and_never_crosses_settings():
    def readings(*names, **more):
        return [run("aqmix", 90, 0, {} if name == "truck" else {"algo.attention": name}, **more) for name in names]

    (ablation,) = ablations(study(*readings("none", "truck", "se")).arenas[0])
    assert [ablation.name_of(method) for method in (ablation.control, *ablation.readings)] == [
        "No attention",
        "Truck attention",
        "SE attention",
    ]
    assert not ablations(study(*readings("truck"), run("qmix", 90, 0, about={"variant": "edge credit"})).arenas[0])

    resized = [run("qmix", 9, 0, {"train.hyper_width": width}, measured={"weights": width}) for width in (40, 900)]
    runs = *readings("self", measured={"weights": 41}), run("qmix", 90, 0), *resized
    (ablation,) = ablations(study(*runs).arenas[0])
    assert [(ours.label, theirs.label) for ours, theirs in ablation.pairs()] == [
        ("aqmix (attention=self)", "qmix"),
        ("qmix (hyper_width=40)", "qmix"),
        ("qmix (hyper_width=900)", "qmix"),
        ("aqmix (attention=self)", "qmix (hyper_width=40)"),
    ]


def points(sweep):
    rows = sweep.rows.fillna({"value": -1})
    return {(row.title, row.value): round(100 * row.share) for row in rows.itertuples()}


def test_a_sweep_over_a_price_includes_the_presets_own_value():
    runs = []
    for value, share in ((2.2, 80), (4.4, 70), (8.8, 60)):
        here = {"arena": place({} if value == 4.4 else {"env.c_w": value}), "settings": {"env.c_w": value}}
        runs += [run("vdn", share, 0, **here), run("optimum", 100, **here)]
    (sweep,) = sweeps(overviews(*runs))
    assert (sweep.key, sweep.values) == ("env.c_w", [2.2, 4.4, 8.8])
    assert [points(sweep)["VDN", value] for value in sweep.values] == [80, 70, 60]


@pytest.mark.parametrize("retrained", [False, True])
def test_a_policy_scored_at_other_prices_makes_a_line_with_its_own_run(retrained):
    home, dearer = {"settings": {"env.c_w": 4.4}}, {"arena": place({"env.c_w": 8.8})}
    runs = [run("vdn", 70, 0, **home), run("vdn", 50, 0, {"trained_on": "small"}, **dearer)]
    runs += [run("optimum", 100, **home), run("optimum", 100, **dearer), *[run("vdn", 60, 0, **dearer)] * retrained]
    (sweep,) = sweeps(overviews(*runs))
    found = {place: share for place, share in points(sweep).items() if place[0] != "Optimum"}
    expected = {("VDN, not retrained", 4.4): 70, ("VDN, not retrained", 8.8): 50}
    assert found == expected | ({("VDN", 4.4): 70, ("VDN", 8.8): 60} if retrained else {})


def test_the_leaderboard_fills_a_gap_with_the_policy_from_the_largest_fleet():
    fleets = {trucks: place(trucks=trucks) | {"label": f"fleet{trucks}"} for trucks in (2, 3, 4)}
    runs = [run("optimum", 100, arena=arena) for arena in fleets.values()]
    for trucks in (2, 3):
        runs += [run("vdn", 70 + trucks, 0, arena=fleets[trucks])]
        runs += [run("vdn", 50 + trucks, 0, {"trained_on": f"fleet{trucks}"}, fleets[to]) for to in (5 - trucks, 4)]
    rows = leaderboard(overviews(*runs)).query("title == 'VDN'")
    assert rows[["trucks", "carried"]].to_numpy().tolist() == [[2, False], [3, False], [4, True]]
    assert (100 * rows["share"]).round().tolist() == [72, 73, 53]
    scored_at_home = run("vdn", 60, 0, {"trained_on": "fleet4"}, fleets[4])
    last = leaderboard(overviews(*runs, scored_at_home)).query("title == 'VDN'").iloc[-1]
    assert (last["share"], last["carried"]) == (pytest.approx(0.6), False)


def test_a_sweep_over_a_methods_key_sets_it_against_the_baselines():
    key = "train.learning_rate"
    runs = [
        run("vdn", 70, 0, settings={key: 0.1}),
        run("vdn", 80, 0, {key: 0.2}),
        run("iql", 9, 0, settings={key: 0.1}),
    ]
    (sweep,) = sweeps(overviews(*runs, run("tuned_rule", 75), OPTIMUM))
    assert points(sweep) == {("VDN", 0.1): 70, ("VDN", 0.2): 80, ("Tuned rule", -1): 75, ("Optimum", -1): 100}


def test_the_leaderboard_holds_presets_on_unchanged_arenas():
    places = place(), place(choices="all", traffic="delayed"), place({"env.c_w": 1})
    runs = [run(name, 100, arena=arena) for arena in places for name in ("nash", "optimum")]
    rows = leaderboard(overviews(*runs, run("nash", 1, None, {"baseline.interval": 1})))
    assert rows[["method", "choices", "traffic", "days"]].to_numpy().tolist() == [
        ["nash", "wait", "certain", 4],
        ["optimum", "wait", "certain", 4],
        ["nash", "all", "delayed", 4],
        ["best_in_hindsight", "all", "delayed", 4],
    ]
