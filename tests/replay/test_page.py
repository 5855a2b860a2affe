"""The replay page, in real browsers. Where a canvas hides the answer, the tests ask the page's own objects."""

import math

import pytest
from commands import run
from playwright.sync_api import expect

expect.set_options(timeout=60_000)
HOSTILE = "</script><img src=x onerror=alert(1)>$\\x$&minute=9#"


def rows(tab, side=0):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim().replace(/\\s*\\n\\s*/g, '; ')))"
    return tab.locator("section").nth(side).locator("tbody tr").evaluate_all(cells)


def words_on_map(tab, side=0):
    return tab.evaluate(f"panels[{side}].map.words")


def hub_places(tab, name):
    """Its pixel on each map."""
    return tab.evaluate("name => panels.map(({map}) => map.camera.points[day.hubs.indexOf(name)])", name)


def on_screen(tab, x, y):
    box = tab.locator(".map canvas").first.bounding_box()
    return box["x"] + x, box["y"] + y


def near_nanjing(tab):
    """How many trucks are within 30 pixels of it."""
    x, y = hub_places(tab, "Nanjing")[0]
    marks = tab.evaluate("panels[0].map.marks")
    return sum(len(mark["trucks"]) for mark in marks if math.hypot(mark["x"] - x, mark["y"] - y) < 30)


def settled(tab):
    """All that a reader sees, but for the maps' pixels."""
    return {
        "controls": [tab.locator(control).input_value() for control in ("#time", "#find")],
        "words": tab.locator("header, section").all_inner_texts(),
        "marks": tab.evaluate("panels.map(({map}) => map.visible.map(({x, y}) => [x, y].map(at => at.toFixed(0))))"),
    }


def test_both_maps_zoom_and_pan_together(visit):
    tab = visit("1000", "minute=240")
    assert near_nanjing(tab) > 25
    before = hub_places(tab, "Nanjing")[0]
    tab.mouse.move(*on_screen(tab, *before))
    for _ in range(4):
        tab.mouse.wheel(0, -600)
    tab.wait_for_function("() => state.view.zoom > 16 && location.hash.includes('view=')")
    first, second = hub_places(tab, "Nanjing")
    assert first == second == pytest.approx(before, abs=30)
    assert near_nanjing(tab) < 8
    names = tab.evaluate("panels[0].map.visible.map(mark => day.trucks[mark.trucks[0]])")
    assert set(names) & {word for words in words_on_map(tab) for word in words.replace(",", "").split()}

    tab.wait_for_function("() => !panels[0].map.canvas.__zooming")
    first = hub_places(tab, "Nanjing")[0]
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, before[0] + 40, before[1] + 25), steps=2)
    tab.mouse.up()
    assert hub_places(tab, "Nanjing") == [pytest.approx([first[0] + 40, first[1] + 25], abs=1.5)] * 2
    assert tab.evaluate("state.pick") is None  # a drag is no click

    tab.keyboard.press("0")
    tab.keyboard.press("+")
    tab.get_by_label("Zoom in").last.click()
    assert tab.evaluate("state.view.zoom") == 4


def test_two_fingers_zoom_and_one_scrolls_past_the_whole_map(visit):
    tab = visit("100", "minute=240")
    if tab.screen != "phone":
        pytest.skip("needs a touch screen")
    x, y = on_screen(tab, 180, 200)
    touch = tab.context.new_cdp_session(tab)

    def gesture(*moments):
        for kind, fingers in zip(("touchStart", *["touchMove"] * (len(moments) - 1)), moments, strict=True):
            points = [{"x": x + right, "y": y + down} for right, down in fingers]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    gesture(*([(-apart, 0), (apart, 0)] for apart in (20, 50, 80)))
    tab.wait_for_function("() => Math.abs(state.view.zoom - 4) < 0.1")
    tab.get_by_text("Whole map").first.click()
    gesture(*([(0, -up)] for up in (0, 30, 60, 60, 60)))
    tab.wait_for_function("() => scrollY > 0")
    assert tab.evaluate("state.view.zoom") == 1


def test_a_trip_names_its_partners_and_puts_each_time_beside_its_hub(visit):
    tab = visit("example")
    tab.locator("#find").fill("B")
    assert rows(tab) == [
        ["Shanghai", "05:42", "05:42", "with A in P1"],
        ["Suzhou (Jiangsu)", "06:48", "06:48", "with A in P1"],
        ["Wuxi", "07:22", "07:22", "with A, D in P2"],
        ["Changzhou", "07:54", "07:54", "with A in P3"],
        ["Nanjing", "09:31", "09:31", "alone"],
        ["Chuzhou", "10:18", "10:18", "alone"],
        ["Hefei", "11:50", "", "destination"],
    ]
    expect(tab.locator(".details h3")).to_have_text(["Truck B earns 203.7", "Truck B earns 0.0"])
    expect(tab.locator("#meaning")).to_contain_text("Return is what platoons have saved in fuel so far, less")


def test_a_platoon_shows_its_members_and_their_destinations(visit):
    tab = visit("example", "minute=70")
    mark = tab.evaluate("panels[0].map.visible.find(mark => mark.kind === 'together')")
    tab.mouse.click(*on_screen(tab, mark["x"], mark["y"]))
    expect(tab.locator(".details h3").first).to_contain_text("Platoon P1: 2 trucks, Shanghai 05:42 to ")
    assert [row[:2] for row in rows(tab)] == [["A", "Nanjing"], ["B", "Hefei"]]
    tab.locator(".details").first.get_by_role("button", name="B", exact=True).click()
    expect(tab.locator("#find")).to_have_value("B")


def test_a_followed_truck_is_always_on_top_and_its_leg_is_marked(visit):
    tab = visit("1000", "truck=371")
    seen = tab.evaluate("""() => {
        const [{ method, map, root }] = panels, seen = [];
        for (let minute = method.start(371); minute < method.end(371); minute += 13) {
            change({ minute }, "soon");
            const { x, y } = placeOf(method, method.legAt(371, minute), minute, map.camera.points);
            const mark = map.marks.find(({ trucks }) => trucks.includes(371));
            const ring = Math.max(5, radiusOf(mark)) + 4.5;
            const black = ([right, down]) => {
                const pixel = map.canvas.getContext("2d").getImageData(x + right * ring, y + down * ring, 1, 1).data;
                return Math.max(...pixel.slice(0, 3)) < 70 && pixel[3] > 200;
            };
            const leg = method.legs(371).findLast((leg) => method.arrive[leg] <= minute);
            const marked = root.querySelector("tr[aria-current=true] td").textContent;
            seen.push([SIDES.slice(0, 4).every(black), marked === day.hubs[method.from(leg)], map.words.join()]);
        }
        return seen;
    }""")
    assert len(seen) > 10
    for ringed, marked, words in seen:
        assert ringed
        assert marked
        assert "371" in words


def test_a_followed_truck_stays_in_view(visit):
    tab = visit("example", "truck=B&view=30_0.5_0.5")
    for minute in ("60", "200", "300"):
        tab.locator("#time").fill(minute)
        assert tab.evaluate("panels[0].map.visible.some(mark => mark.trucks.includes(1))")


def test_the_differences_are_listed_by_cost_and_jump_to_the_moment(visit):
    tab = visit("100")
    costs = [float(text.split()[-2]) for text in tab.locator("#groups strong").all_inner_texts()]
    assert len(costs) > 3
    assert costs == sorted(costs, reverse=True)
    second = tab.locator("#groups button").nth(1)
    _, trucks, moment = second.inner_text().splitlines()
    second.click()
    expect(tab.locator("#clock")).to_have_text(moment.split()[0])
    expect(tab.locator(".map").first).to_be_in_viewport(ratio=0.9)
    assert rows(tab)[0][0] == trucks.split()[1].strip(",")
    earned = [sum(float(row[-1]) for row in rows(tab, side)) for side in (0, 1)]
    assert abs(earned[0] - earned[1]) == pytest.approx(costs[1], abs=0.5)


def test_hubs_of_one_name_are_told_apart(visit):
    tab = visit("100", "truck=12")
    hubs = tab.evaluate("day.hubs")
    assert len(set(hubs)) == len(hubs)
    assert {"Suzhou (Jiangsu)", "Suzhou (Anhui)", "Taizhou (Jiangsu)", "Taizhou (Zhejiang)"} < set(hubs)
    assert {"Suzhou (Jiangsu)", "Suzhou (Anhui)"} < {row[0] for row in rows(tab)} & set(words_on_map(tab))


def test_a_search_suggests_or_says_that_there_is_no_such_truck(visit):
    tab = visit("example")
    tab.locator("#find").fill("Z")
    expect(tab.locator("#suggestions")).to_have_text("No such truck")
    tab.locator("#find").fill("b")
    expect(tab.locator("#suggestions button")).to_have_text(["B"])
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator(".details h3").first).to_contain_text("Truck B")
    expect(tab.locator("#clock")).to_have_text("05:42")
    expect(tab.locator("#suggestions")).to_be_empty()


def test_the_address_holds_the_moment_the_view_and_the_truck(visit):
    tab = visit("100", "minute=250")
    tab.locator("#find").press_sequentially("12")
    tab.keyboard.press("Enter")
    for key in ("ArrowRight", "+"):
        tab.keyboard.press(key)
    address, before = tab.url, settled(tab)
    assert before["controls"][1] == "12"
    tab.reload()
    assert settled(tab) == before
    tab.locator("#groups button").first.click()
    assert settled(tab) != before
    tab.evaluate("history.back()")
    expect(tab.locator("#find")).to_have_value("12")
    assert settled(tab) == before
    tab.goto("about:blank")
    tab.goto(address)
    assert settled(tab) == before


def test_an_address_that_makes_no_sense_shows_the_start(visit):
    tab = visit("example", "minute=x&view=1_2&truck=none&platoon=0&hub=-1&group=99&side=7")
    assert tab.evaluate("[state.pick, state.view.zoom]") == [None, 1]
    expect(tab.locator("#clock")).to_have_text("05:30")


def test_a_small_screen_shows_the_whole_trip_both_totals_and_the_hubs_on_the_route(visit):
    tab = visit("example", "truck=B&minute=200")
    route = [row[0] for row in rows(tab)]
    assert (route[0], route[-1]) == ("Shanghai", "Hefei")
    assert set(route) <= set(words_on_map(tab))
    cut = "parts => parts.filter(it => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight + 1).length"
    assert tab.locator("body, section, .details").evaluate_all(cut) == 0
    broken_words = """cells => cells.flatMap(({ firstChild: text }) => [...text.data.matchAll(/\\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }))"""
    assert tab.locator("th, td:first-child").evaluate_all(broken_words) == []
    if tab.screen == "phone":
        tab.locator("tbody tr").last.scroll_into_view_if_needed()
    for total in tab.locator("#totals span" if tab.screen == "phone" else ".return").all():
        expect(total).to_be_in_viewport(ratio=1)


def test_the_keyboard_steps_plays_and_picks_a_platoon(visit):
    tab = visit("100", "minute=240")
    tab.locator("#time").focus()
    for key, clock in (("ArrowRight", "09:01"), ("Shift+ArrowRight", "09:11"), ("ArrowLeft", "09:10")):
        tab.keyboard.press(key)
        expect(tab.locator("#clock")).to_have_text(clock)
    titles = set()
    for _ in range(2):
        tab.keyboard.press("p")
        titles.add(tab.locator(".details h3").first.inner_text())
    assert [title[:9] for title in titles] == ["Platoon P"] * 2
    tab.keyboard.press("Space")
    expect(tab.locator("#clock")).not_to_have_text("09:10")
    tab.keyboard.press("Space")
    expect(tab.locator("#play")).to_have_text("Play")
    assert tab.evaluate("scrollY") == 0


@pytest.mark.parametrize(
    ("case", "minute", "story", "drive"),
    [
        ("detour", 30, "goes round by c (+2 min) to meet B at c", "alone"),
        ("slow_down", 30, "slows to 70 km/h to meet B at b", "alone"),
        ("held_up", 5, "waits 20 min to meet C at b", "with B in P1; held up 30 min on the road"),
    ],
)
def test_a_stranger_can_see_who_slowed_or_went_round_to_meet_whom(visit, case, minute, story, drive):
    tab = visit(case, f"minute={minute}")
    assert f"Truck A {story}" in words_on_map(tab)
    tab.locator("#find").fill("A")
    assert rows(tab)[0][-1].endswith(f"{story}; {drive}")


@pytest.fixture(scope="module")
def own_page(tmp_path_factory):
    """Hostile names, dates, and a truck that drives again three days later."""
    out = tmp_path_factory.mktemp("replay")
    (out / "roads.csv").write_text(f"from,to,minutes\n{HOSTILE},b,60\n")
    trips = [(HOSTILE, "03-01 23:30"), ("B", "03-01 23:40"), ("B", "03-04 06:00")]
    lines = [f"{truck},{HOSTILE},b,2027-{when}\n" for truck, when in trips]
    (out / "trips.csv").write_text("truck,origin,destination,departure\n" + "".join(lines))
    files = f"env.roads={out / 'roads.csv'}", f"trips={out / 'trips.csv'}", f"out={out}"
    assert "optimum earns 58.0, no_wait earns 0.0" in run("task=replay", "env=custom", "baseline=optimum", *files)
    return (out / "replay.html").as_uri()


def test_a_users_names_and_dates_play_to_the_end(visit, own_page):
    tab = visit(own_page)
    expect(tab.locator(".counts")).to_have_text(
        ["0 alone, 0 in platoons, 1 waiting", "1 alone, 0 in platoons, 0 waiting"]
    )
    tab.locator("#find").fill(HOSTILE)
    tab.reload()
    expect(tab.locator(".details h3")).to_have_text([f"Truck {HOSTILE} earns 7.0", f"Truck {HOSTILE} earns 0.0"])
    assert [row[:2] for row in rows(tab)] == [[HOSTILE, "23:30"], ["b", "2027-03-02 00:40"]]
    assert "B (trip 1)" in rows(tab)[0][-1]
    tab.locator("#pace").select_option("60")
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator("#clock")).to_have_text("2027-03-04 07:00", timeout=30_000)  # the empty days are skipped
    expect(tab.locator(".return")).to_have_text(["return 58.0", "return 0.0"])
    expect(tab.locator("#play")).to_have_text("Play")
