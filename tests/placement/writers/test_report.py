"""The report, driven in headless Chromium."""

import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from bisub.placement import Doubt, Existing, FloorPlan, Sensor, Zone, place
from bisub.placement.rooms import RoomLabel
from bisub.placement.writers.wording import percent, percent_up

HOSTILE = "</script><img src=x onerror=alert(1)><!-- $title & é"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def plan():
    floor = np.zeros((40, 70), bool)
    floor[2:-2, 2:-2] = True
    floor[:26, 30] = floor[20, 45:] = False
    floors = {"Ground": FloorPlan(floor, 0.25), HOSTILE: FloorPlan(floor[::-1], 0.25, yaw=30)}
    sensors = [Sensor(HOSTILE, 3, 100), Sensor("camera", 9, 130, fov=90, mount="wall", headings=8)]
    zone = Zone(HOSTILE, [(1, 1), (6, 1), (6, 5), (1, 5)], priority=2, floor="Ground")
    existing = Existing("camera", 1, 1, 45, floor="Ground")
    return place(
        floors, sensors, 600, zones=[zone], existing=[existing], site_spacing=1, effort=0.2
    )


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def open_report(browser, tmp_path):
    """Fails if a page has a script error, opens a dialog or asks for any other file."""
    page = browser.new_page(viewport={"width": 1300, "height": 1600}, offline=True)
    path, faults = tmp_path / "report.html", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))

    def open_report(plan):
        plan.save(path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def cells_in(shape, size):
    """Which cells' centres the browser finds inside an SVG path."""
    return np.array(shape.evaluate(
        """(path, [rows, columns]) => Array.from({length: rows}, (_, row) => Array.from(
            {length: columns}, (_, col) => path.isPointInFill(new DOMPoint(2 * col, 2 * row))))""",
        list(size),
    ))  # fmt: skip


def test_it_states_the_plan_and_names_stay_text(open_report, plan):
    page = open_report(plan)
    assert percent(plan.coverage) in page.inner_text("h1")
    assert percent_up(plan.upper_bound) in page.inner_text("#verdict") or not plan.gap
    assert page.inner_text("#bill .total").split() == [
        "Total", str(len(plan.sensors) - 1), "1", f"{plan.cost:g}"
    ]  # fmt: skip
    assert percent(plan.zones[0].coverage) in page.inner_text("#zones .part")
    assert page.locator("#schedule tbody tr").count() == len(plan.sensors)
    assert all(HOSTILE in page.inner_text(part) for part in ("#bill", "#zones", "#maps"))
    assert page.locator("img").count() == 0


def test_rooms_doubts_and_the_drawing_are_shown_in_their_places(open_report):
    floor = np.pad(np.ones((20, 41), bool), 2)
    door, drawing = np.zeros_like(floor), np.full((48, 90), 255, np.uint8)
    floor[:, 22], door[8:12, 22], drawing[20:24] = False, True, 0
    plan = FloorPlan(floor | door, 0.25, door=door, underlay=drawing, origin=(10, 20))
    doubts = Doubt("no place"), Doubt(HOSTILE, 18.125, 23.125)
    plan = replace(plan, labels=(RoomLabel(HOSTILE, 12, 22),), doubts=doubts)
    page = open_report(place(plan, Sensor("pir", 9), existing=[Existing("pir", 12, 22)]))
    rows = [row.split("\t") for row in page.locator("#rooms tbody tr").all_inner_texts()]
    assert rows == [["2", "25.0 m²", "0", "0.0%"], [HOSTILE, "25.0 m²", "1", "100.0%"]]
    assert HOSTILE in page.inner_text("#schedule")
    assert f"Near (18.1, 23.1): {HOSTILE}" in page.inner_text("#doubts .linked")
    assert page.get_attribute(".doubt", "transform") == "translate(32 11)"
    assert page.text_content(".doubt") == "?2"
    assert (cells_in(page.locator("figure .shut"), floor.shape) == door).all()
    assert page.locator("figure image").bounding_box() == pytest.approx(
        page.locator("figure .wall").bounding_box(), abs=3
    )
    assert page.locator("img").count() == 0


def test_no_badge_hides_another(open_report):
    stack = [Existing("camera", 5, 5, heading) for heading in range(0, 360, 30)]
    plan = place(FloorPlan(np.ones((10, 14), bool)), Sensor("camera", 4, fov=30), existing=stack)
    boxes = [body.bounding_box() for body in open_report(plan).locator(".sensor .body").all()]
    assert len(boxes) == len(stack)
    for a, b in combinations(boxes, 2):
        assert np.hypot(a["x"] - b["x"], a["y"] - b["y"]) >= 0.9 * a["width"]


def test_blind_spots_and_views_are_the_planners_own(open_report, plan):
    page = open_report(plan)
    for floor, figure in zip(plan.floors, page.locator("figure").all(), strict=True):
        shape = floor.plan.shape
        assert (cells_in(figure.locator(".wall"), shape) == floor.plan.wall).all()
        assert (cells_in(figure.locator(".blind"), shape) == floor.blind).all()
        seen = np.zeros(shape, bool)
        for row, start, stop in floor.views[0]:
            seen[row, start:stop] = True
        assert figure.locator(".view").count() == 0
        figure.locator(".sensor .number").last.hover()
        assert (cells_in(figure.locator(".view"), shape) == seen).all()


def test_the_slider_shows_the_plan_for_each_budget(open_report, plan):
    page = open_report(plan)
    curve = plan.curve()
    for index in (0, 4, len(curve) - 1):
        page.fill("#slider", str(index))
        assert percent(curve[index].coverage) in page.inner_text("h1")
        assert page.locator(".sensor").count() == len(curve[index].sensors)
    page.click("#back")
    assert page.locator(".sensor").count() == len(plan.sensors)


def test_zooming_keeps_the_point_under_the_pointer_and_dragging_follows_it(open_report, plan):
    page = open_report(plan)
    mark = page.locator("figure").first.locator(".sensor .body").last
    walls = page.locator("figure .wall").first

    def middle():
        box = mark.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    start, width = middle(), walls.bounding_box()["width"]
    page.mouse.move(*start)
    page.mouse.wheel(0, -400)
    page.wait_for_function("maps[0].camera.box !== maps[0].camera.home")
    assert walls.bounding_box()["width"] > 2 * width
    assert middle() == pytest.approx(start, abs=3)
    page.mouse.down()
    page.mouse.move(start[0] + 60, start[1] - 40, steps=5)
    page.mouse.up()
    assert middle() - start == pytest.approx([60, -40], abs=4)
    page.get_by_label("Show the whole floor").first.click()
    assert middle() == pytest.approx(start, abs=1)


def test_it_prints_every_floor_without_the_controls(open_report, plan):
    pdfium = pytest.importorskip("pypdfium2")
    pages = pdfium.PdfDocument(open_report(plan).pdf(format="A4"))
    text = " ".join(page.get_textpage().get_text_bounded() for page in pages)
    assert len(pages) <= 3
    assert all(words in text for words in ("Floor Ground", "Bill of materials", "Heading"))
    assert "Drag to pan" not in text


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ({"budget": 0}, "No sensor fits"),
        ({"coverage": 0.8}, "reaches 80% for less than"),
        ({"existing": [Existing("pir", 2, 2)]}, "Nothing is proved"),
    ],
)
def test_other_kinds_of_job(open_report, goal, words):
    plan = place(FloorPlan(np.ones((10, 14), bool)), Sensor("pir", 4), **goal)
    assert words in open_report(plan).inner_text("#verdict")
