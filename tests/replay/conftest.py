"""A few replay pages, and one tab on each screen, for all the tests here."""

import shutil
from functools import cache

import pytest
from commands import ROOT
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.threshold import Threshold
from playwright.sync_api import sync_playwright
from worlds import load_wider_case, plan_of

from platoonbench import Environment, EnvSettings, play, read_trips
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.replay.webpage import replay_page
from platoonbench.world.playing import follow

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
OPTIONS = {
    "chromium": {"args": ["--disable-gpu", "--disable-quic", "--disable-sync"]},
    # Playwright drives a stock Firefox through WebDriver BiDi. With no names resolved, it calls nobody.
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
}
SCREENS = {"desktop": {"width": 1366, "height": 800}, "phone": {"width": 390, "height": 780}}


def page_of(name):
    """`example`, a number of trucks, or one of the wider cases."""
    if name == "example":
        environment = Environment()
        (timetable,) = read_trips(ROOT / "examples/trips.csv", environment.network)
    elif name.isdigit():
        environment = Environment(EnvSettings(trucks=int(name), test_scenarios=1))
        timetable = Timetable("0", list(map(str, range(int(name)))), environment.scenarios("test")[0])
    else:
        scenario, rules, case = load_wider_case(name)
        best = follow([plan_of(case["optimum_journeys"], scenario, rules)], [scenario], rules)[0]
        schedules = {"best": best, "no_wait": play(NoWait(), [scenario], rules)[0]}
        return replay_page(Timetable("0", list("ABCD")[: len(scenario)], scenario), schedules)
    methods = {"threshold": Threshold(), "no_wait": NoWait()}
    days = [timetable.scenario]
    return replay_page(timetable, {label: play(one, days, environment.settings)[0] for label, one in methods.items()})


@pytest.fixture(scope="session")
def address_of(tmp_path_factory):
    @cache
    def written(name):
        path = tmp_path_factory.mktemp("page") / "replay.html"
        path.write_text(page_of(name), "utf-8")
        return path.as_uri()

    return written


@pytest.fixture(scope="module")
def launch():
    with sync_playwright() as playwright:

        @cache
        def launched(kind):
            program = next(filter(None, map(shutil.which, PROGRAMS[kind])), None) or pytest.skip(f"needs {kind}")
            return getattr(playwright, kind).launch(executable_path=program, **OPTIONS[kind])

        yield launched


@pytest.fixture(scope="module", params=["chromium desktop", "chromium phone", "firefox desktop"])
def tab(request, launch):
    kind, screen = request.param.split()
    tab = launch(kind).new_page(viewport=SCREENS[screen], **({"has_touch": True} if screen == "phone" else {}))
    tab.set_default_timeout(60_000)
    tab.kind, tab.screen, tab.trouble = kind, screen, []
    for event in ("pageerror", "dialog"):
        tab.on(event, lambda cause: tab.trouble.append(cause))
    tab.on("request", lambda sent: sent.url.startswith("file:") or tab.trouble.append(sent))
    yield tab
    tab.close()


@pytest.fixture
def visit(tab, address_of):
    """Opens a page from its file. The test fails if the page throws, opens a dialog or asks for anything."""

    def visited(name, fragment=""):
        tab.goto(f"{name if '/' in name else address_of(name)}#{fragment}")
        tab.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
        return tab

    tab.trouble.clear()
    yield visited
    assert not tab.trouble
