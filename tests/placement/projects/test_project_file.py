"""A project file of version 1 must keep opening, with every key taking effect."""

import numpy as np
import pytest
from PIL import Image

from bisub import InputError
from bisub.placement import Correction, Existing, Project, Sensor, Zone

VERSION_1 = """
version = 1
GOAL
min_spacing = 1.5
site_spacing = 0.5
sample_spacing = 0.25
existing_from = "there.csv"
keep_from = "kept.csv"

[[floor]]
name = "ground"
plan = "pages.tif"
scale = 0.1
style = "scan"
page = 2

[[floor]]
plan = "pages.tif"
width = 4
page = 1

[[floor]]
name = 3
plan = "pages.tif"
between = [0, 0, 30, 40, 10]
page = 1

[[floor]]
name = "cad"
plan = "box.dxf"
units = "cm"
layers = ["shell"]

[[sensor]]
name = "camera"
cost = 200
range = 6
resolution = 1920
density = 125
min_range = 0.5
fov = 90
headings = 8
mount = "corner"
most = 3

[[sensor]]
name = "pir"
range = 2
points = { ground = [[2, 2]] }

[[zone]]
name = "safe"
polygon = [[1, 1], [3, 1], [3, 3]]
priority = 5
seen_by = 2
mount = false
floor = 3

[[zone]]
name = "store"
mask = "store.png"

[[correction]]
kind = "glass"
line = [[2, 1], [2, 3]]
thickness = 0.3
floor = "ground"

[[correction]]
kind = "erase"
polygon = [[1, 1], [2, 1], [2, 2]]

[[existing]]
type = "camera"
x = 1.5
y = 2
heading = 45
floor = "ground"
to_buy = true
"""


@pytest.mark.parametrize(("goal", "amount"), [("budget", 900), ("coverage", 0.9)])
def test_a_file_of_version_1_with_every_key_opens_whole(tmp_path, goal, amount):
    drawing = pytest.importorskip("ezdxf").new()
    corners = [(0, 0), (800, 0), (800, 500), (0, 500)]
    drawing.modelspace().add_lwpolyline(corners, close=True, dxfattribs={"layer": "Shell"})
    drawing.saveas(tmp_path / "box.dxf")
    small, large = (
        Image.fromarray(np.pad(np.full((side, side), 255, np.uint8), 10, constant_values=150))
        for side in (40, 60)
    )
    small.save(tmp_path / "pages.tif", save_all=True, append_images=[large])
    (tmp_path / "there.csv").write_text("type,x,y,floor\npir,3,4,ground\n")
    (tmp_path / "kept.csv").write_text("type,x,y,floor\npir,5,6,cad\n")
    (tmp_path / "site.toml").write_text(VERSION_1.replace("GOAL", f"{goal} = {amount}"))

    project = Project.read(tmp_path / "site.toml")
    job = project.arguments

    keys = goal, "min_spacing", "site_spacing", "sample_spacing"
    assert [job[key] for key in keys] == [amount, 1.5, 0.5, 0.25]
    areas = {name: plan.area for name, plan in job["plan"].items()}
    assert areas == pytest.approx({"ground": 36, "2": 16, "3": 64, "cad": 40}, rel=0.02)
    assert job["plan"]["cad"].layers == {"Shell": "wall"}
    lens = {"resolution": 1920, "density": 125, "min_range": 0.5, "headings": 8}
    assert job["sensors"] == [
        Sensor("camera", 6, 200, 90, mount="corner", most=3, **lens),
        Sensor("pir", 2, points={"ground": [(2, 2)]}),
    ]
    regions = [
        Zone("safe", [(1, 1), (3, 1), (3, 3)], priority=5, seen_by=2, mount=False, floor="3"),
        Zone("store", mask=tmp_path / "store.png"),
        Correction("glass", [(2, 1), (2, 3)], thickness=0.3, floor="ground"),
        Correction("erase", polygon=[(1, 1), (2, 1), (2, 2)]),
    ]
    assert list(map(vars, job["zones"] + job["corrections"])) == list(map(vars, regions))
    assert job["existing"] == [
        Existing("camera", 1.5, 2, 45, floor="ground", to_buy=True),
        Existing("pir", 3, 4, floor="ground"),
        Existing("pir", 5, 6, floor="cad", to_buy=True),
    ]
    names = {"site.toml", "pages.tif", "box.dxf", "store.png", "there.csv", "kept.csv"}
    assert {file.name for file in project.files} == names


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("[sensor]\nname = 's'\nrange = 1\n_derived = []", r"sensor\[1\]._derived: unknown key"),
        ("[zone]\nname = 'z'\npriority = true", r"zone\[1\].priority: should be a number"),
        ("[existing]\ntype = 's'\nx = nan\ny = 1", r"existing\[1\].x: should be a finite"),
        ("width = 3\nscale = 1", r"floor\[1\]: scale and width each set the scale"),
    ],
)
def test_a_bad_key_is_named(tmp_path, tables, message):
    (tmp_path / "site.toml").write_text(f"[floor]\nplan = 'plan.png'\n{tables}")
    with pytest.raises(InputError, match=message):
        Project.read(tmp_path / "site.toml")
