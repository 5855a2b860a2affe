"""`task=replay` and its figures. The page has its own tests, in tests/replay."""

import numpy as np
from commands import run
from matplotlib.colors import to_rgb

from platoonbench.reporting.replay.kinds import KINDS


def kinds_in(image):
    colours = {colour for _, colour in image.convert("RGB").getcolors(2**24)}
    return {name for name, kind in KINDS.items() if tuple(np.round(255 * np.array(to_rgb(kind.colour)))) in colours}


def test_a_test_scenario_by_number(tmp_path):
    command = "task=replay", "env=toy", "policy=lookahead", f"out={tmp_path}"
    assert "Scenario 3: lookahead earns" in run(*command, "scenario=3", "corridor=[west,port]")
    assert "no scenario 20" in run(*command, "scenario=20", status=1)
