"""`task=replay` and its figures. The page has its own tests, in tests/replay."""

import re

import numpy as np
from commands import run
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence

from platoonbench.reporting.replay.kinds import KINDS


def kinds_in(image):
    colours = {colour for _, colour in image.convert("RGB").getcolors(2**24)}
    return {name for name, kind in KINDS.items() if tuple(np.round(255 * np.array(to_rgb(kind.colour)))) in colours}


def test_the_figures_show_a_slowed_truck_and_hindsight_is_named(tmp_path):
    (tmp_path / "roads.csv").write_text("from,to,minutes\n$\\x$,b,60\nb,c,100\n")
    (tmp_path / "trips.csv").write_text("truck,origin,destination,departure,late\nA,$\\x$,c,6:00,0\nB,b,c,7:00,9\n")
    files = f"env.roads={tmp_path / 'roads.csv'}", f"trips={tmp_path / 'trips.csv'}", f"out={tmp_path}"
    text = run("task=replay", "env=custom", "choices=all", "baseline=optimum", "animation=true", *files)
    assert "optimum in hindsight earns 162.6, no_wait earns 0.0" in text
    assert (tmp_path / "time-space.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "time-space.png") as diagram:
        assert kinds_in(diagram) & {"slow", "fast", "round"} == {"slow"}
    with Image.open(tmp_path / "replay.gif") as animation:
        maps = [frame.crop((0, 40, frame.width, frame.height - 50)) for frame in ImageSequence.Iterator(animation)]
    assert kinds_in(maps[10]) & {"slow", "together"} == {"slow"}
    assert kinds_in(maps[-10]) & {"slow", "together"} == {"together"}

    page = (tmp_path / "replay.html").read_text("utf-8")
    assert "Copyright 2010-2026 Mike Bostock" in page
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page)


def test_a_test_scenario_by_number(tmp_path):
    command = "task=replay", "env=toy", "policy=lookahead", f"out={tmp_path}"
    assert "Scenario 3: lookahead earns" in run(*command, "scenario=3", "corridor=[west,port]")
    assert "no scenario 20" in run(*command, "scenario=20", status=1)
