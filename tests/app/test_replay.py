"""The replay page, in a real browser."""

import shutil

import pytest
from commands import run
from PIL import Image
from playwright.sync_api import expect, sync_playwright

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
HOSTILE = "</script><img src=x onerror=alert(1)>$\\x$"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("replay")
    (out / "roads.csv").write_text(f"from,to,minutes\n{HOSTILE},b,60\n")
    (out / "trips.csv").write_text(
        f"truck,origin,destination,departure\n{HOSTILE},{HOSTILE},b,6:00\nB,{HOSTILE},b,6:10\n"
    )
    files = f"env.roads={out / 'roads.csv'}", f"trips={out / 'trips.csv'}", f"out={out}"
    assert "optimum earns 58.0, no_wait earns 0.0" in run(
        "task=replay", "env=custom", "baseline=optimum", "animation=true", *files
    )
    return out


def test_the_diagram_and_the_animation_are_drawn(out):
    assert (out / "time-space.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(out / "replay.gif") as animation:
        assert animation.n_frames > 10


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_the_page_plays_two_methods_offline(out):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True)
        trouble = []
        for event in ("pageerror", "dialog", "request"):
            page.on(event, trouble.append)
        page.set_content((out / "replay.html").read_text("utf-8"))
        expect(page.locator(".label")).to_have_text(["optimum", "no_wait"])
        expect(page.locator(".counts")).to_have_text(
            ["0 alone, 0 in platoons, 1 waiting", "1 alone, 0 in platoons, 0 waiting"]
        )

        page.locator("#time").fill("100")
        expect(page.locator("#clock")).to_have_text("06:40")
        expect(page.locator(".return")).to_have_text(["return 7.0", "return 0.0"])
        page.locator("canvas").first.click()  # the platoon is halfway, in the middle of the map
        expect(page.locator(".details strong")).to_have_text(
            [f"Truck {HOSTILE} earns 7.0", f"Truck {HOSTILE} earns 0.0"]
        )

        page.get_by_role("button", name="Play").click()
        expect(page.locator(".return").first).to_have_text("return 58.0", timeout=30_000)
        expect(page.get_by_role("button")).to_have_text("Play")
        assert not trouble


def test_a_test_scenario_by_number(tmp_path):
    command = "task=replay", "env=toy", "policy=lookahead", f"out={tmp_path}"
    assert "Scenario 3: lookahead earns" in run(*command, "scenario=3", "corridor=[west,port]")
    assert "no scenario 20" in run(*command, "scenario=20", status=1)
