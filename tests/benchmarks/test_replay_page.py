"""What a frame of the replay page costs, in Chromium with no GPU."""

import shutil

import pytest
from commands import run
from playwright.sync_api import sync_playwright

FRAMES = 60
PLAY = """async (frames) => {
    for (let frame = 0; frame < frames; frame++) {
        change({ minute: 330 + frame / 7 }, "soon");
        await new Promise(requestAnimationFrame);
    }
}"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.benchmark(group="replay")
def test_a_frame_at_the_busiest_hour(benchmark, tmp_path, note):
    day = "env=yrd_5000", "env.test_scenarios=1", "policy=lookahead", "baseline=threshold"
    run("task=replay", *day, f"out={tmp_path}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1366, "height": 800})
        tab.goto((tmp_path / "replay.html").as_uri())
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        benchmark.pedantic(tab.evaluate, (PLAY, FRAMES))
        seconds = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    note(f"A replay frame of 5,000 trucks on two maps: {1000 * seconds['TaskDuration'] / FRAMES:.0f} ms of CPU")
