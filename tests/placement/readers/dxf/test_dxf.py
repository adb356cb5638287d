import math
from itertools import pairwise

import numpy as np
import pytest
import sample_building as sample
from sample_building import corners, faults, turned

from bisub import InputError
from bisub.placement import FloorPlan
from bisub.placement.readers.vector.layers import role_of

ezdxf = pytest.importorskip("ezdxf")


def draw(space, walls="A-WALL", doors="A-DOOR", windows="A-GLAZ", others="A-FURN", style="outline"):
    for box in sample.OUTER + sample.INNER:
        ring, on_walls = corners(box).tolist(), {"layer": walls}
        sides = sorted(pairwise([*ring, ring[0]]), key=lambda side: -math.dist(*side))
        if style == "outline":
            space.add_lwpolyline(ring, close=True, dxfattribs=on_walls)
        elif style == "open lines":
            for side in sides[:2]:
                space.add_line(*side, on_walls)
        elif style == "hatch":
            space.add_hatch(dxfattribs=on_walls).paths.add_polyline_path(ring)
        else:
            width = {"const_width": math.dist(*sides[2])}
            space.add_lwpolyline(np.mean(sides[2:], axis=1).tolist(), dxfattribs=on_walls | width)
    space.add_line(sample.WINDOW[:2], sample.WINDOW[2:], {"layer": windows})
    for x, y, width in sample.DOORS:
        space.add_arc((x, y), width, 0, 90, dxfattribs={"layer": doors})
        space.add_line((x, y), (x, y + width), {"layer": doors})
    space.add_lwpolyline(corners(sample.DESK).tolist(), close=True, dxfattribs={"layer": others})
    for name, place in sample.ROOMS.items():
        space.add_text(name, height=0.4, dxfattribs={"layer": walls, "insert": place})


@pytest.mark.parametrize("style", ["outline", "open lines", "hatch", "wide polyline"])
@pytest.mark.parametrize("layers", [(), ("0",) * 4], ids=["layers", "no layers"])
def test_ways_to_draw_a_wall(drawing, read, style, layers):
    draw(drawing.modelspace(), *layers, style=style)
    if layers:
        drawing.modelspace().add_hatch().paths.add_polyline_path([(1, 1), (9, 1), (9, 7), (1, 7)])
    drawing.modelspace().add_linear_dim((0, -2), (0, 0), (24, 0)).render()
    assert faults(read(), np.asarray) == []


def test_nested_mirrored_blocks_far_from_the_origin(drawing, read):
    draw(drawing.blocks.new("inner"), walls="0")
    drawing.blocks.new("outer").add_blockref("inner", (0, 0), {"xscale": -1000, "yscale": 1000})
    placing = {"rotation": 30, "layer": "xref$0$Wände"}
    drawing.modelspace().add_blockref("outer", (5e8, 4e9), placing)
    drawing.modelspace().add_line((0, 0), (100, 0), {"layer": "A-WALL"})  # A stray.
    drawing.units = 4
    plan = read()
    assert faults(plan, lambda p: turned(np.multiply(p, (-1, 1)), 30) + np.array([5e5, 4e6])) == []
    assert plan.unit == 0.001


@pytest.mark.parametrize("kind", ["bulge", "circle", "spline", "mirrored arcs"])
def test_curves(drawing, read, kind):
    space, style = drawing.modelspace(), {"layer": "wall"}
    if kind == "bulge":
        space.add_lwpolyline([(15, 0, 1), (25, 0, 1)], "xyb", close=True, dxfattribs=style)
    elif kind == "circle":
        space.add_circle((20, 0), 5, style)
    elif kind == "spline":
        turns = np.linspace(0, 2 * np.pi, 17)
        space.add_spline([(20 + 5 * np.cos(t), 5 * np.sin(t)) for t in turns], dxfattribs=style)
    else:
        for start in (0, 180):
            space.add_arc(
                (-20, 0), 5, start, start + 175, dxfattribs=style | {"extrusion": (0, 0, -1)}
            )
    plan = read()
    assert plan.area == pytest.approx(25 * math.pi, rel=0.02)
    assert plan.floor[plan.to_cell(20, 0)]


def test_a_hatch_keeps_its_island_and_loses_its_loose_edges(drawing, read):
    hatch = drawing.modelspace().add_hatch(dxfattribs={"layer": "wall"})
    for box in [(0, 0, 14, 10), (2, 2, 12, 8)]:
        hatch.paths.add_polyline_path(corners(box).tolist())
    loose = hatch.paths.add_edge_path()
    for edge in [((1, 4), (1, 5)), ((13, 5), (13, 4))]:
        loose.add_line(*edge)
    assert read().area == pytest.approx(60, rel=0.02)


def test_glass_hidden_layers_and_named_blocks(drawing, read):
    space = drawing.modelspace()
    draw(space)
    space.add_line((13, 0.3), (13, 5), {"layer": "A-GLAZ"})
    drawing.layers.add("WALL-OLD").freeze()
    space.add_line((0, 6), (12, 6), {"layer": "WALL-OLD"})
    drawing.blocks.new("Door 900").add_line((0, 0), (0.9, 0))
    space.add_blockref("Door 900", (2, 8.07), {"layer": "A-WALL"})
    plan = read()
    assert faults(plan, np.asarray) == []
    assert plan.glass[plan.to_cell(13.01, 3)]
    assert plan.layers["WALL-OLD"] == "hidden"


def test_single_lines_with_no_layers_keep_the_short_walls_beside_doors(drawing, read):
    space = drawing.modelspace()
    space.add_lwpolyline(corners((0, 0, 20, 12)).tolist(), close=True)
    for start, stop in [(0, 1), (2, 3.5), (4.5, 20)]:
        space.add_line((start, 6), (stop, 6))
    plan = read()
    wall = plan.wall[plan.to_cell([0.5, 1.5, 3, 4, 9], 6.01)]
    assert wall.tolist() == [True, False, True, False, True]


@pytest.mark.parametrize("doors", [[(2, 3), (6, 7)], [(5, 5.9), (7, 7.9)], [(8, 9)]])
def test_gaps_in_a_single_line_with_no_layers_are_doors(drawing, read, doors):
    space = drawing.modelspace()
    space.add_lwpolyline(corners((0, 0, 20, 12)).tolist(), close=True)
    walls = np.reshape([0, *np.ravel(doors), 20], (-1, 2))
    for start, stop in walls:
        space.add_line((start, 6), (stop, 6))
    plan = read()
    assert plan.wall[plan.to_cell(walls.mean(axis=1), 6.01)].all()
    assert plan.door[plan.to_cell(np.mean(doors, axis=1), 6.01)].all()
    assert len(plan.rooms) == 2


def test_many_layers_with_no_telling_name_are_read_as_a_picture(drawing, read):
    draw(drawing.modelspace(), "L1", "L2", "L3", "L4")
    drawing.modelspace().add_point((0, 0))
    plan = read()
    assert faults(plan, np.asarray) == []
    assert "`layers` from '0', 'L1', 'L2'" in plan.doubts[0].message


def test_chosen_layers(drawing, read):
    draw(drawing.modelspace(), "site$0$L1", "L2", "L3", "Walls to come")
    assert faults(read(layers="l1"), np.asarray) == []
    with pytest.raises(InputError, match=r"unknown layer 'L9'; choose from .*'L2'"):
        read(layers=["L9"])


@pytest.mark.parametrize(
    ("role", "names"),
    [
        (
            "wall",
            "A-WALL-FULL ExtWalls 01_Außenwand WÄNDE MURS Muros Pareti Ściany Стены 墙体 S-COLS",
        ),
        ("door", "A-DOOR Türen PORTES Puertas Двери 门"),
        ("window", "A-GLAZ Curtain_Wall Fenêtres Окна"),
        ("ignored", "A-WALL-DIMS wall_text Möbel S-STEM-WALL Mobiliario"),
        ("unknown", "0 Layer1 walls.dwg|A-FLOR Murray"),
    ],
)
def test_layer_names(role, names):
    assert {name: role_of(name) for name in names.split()} == dict.fromkeys(names.split(), role)


@pytest.mark.parametrize(("units", "cause"), [(4, "mm, .* implausible"), (0, "does not state")])
def test_wrong_units_name_the_right_ones(drawing, read, units, cause):
    draw(drawing.blocks.new("house"))
    drawing.modelspace().add_blockref("house", (0, 0)).set_scale(1 / 0.0254)
    drawing.units = units
    with pytest.raises(InputError, match=cause + r".*`units='in'` \(24.0 × 14.0 m\)"):
        read()
    for reading in [{"units": "in"}, {"width": 24}, {"between": (0, 0, 100, 0, 2.54)}]:
        assert faults(read(**reading), np.asarray) == []


@pytest.mark.parametrize(
    ("levels", "copies", "message"),
    [(40, 1, "32 levels"), (12, 10, "2,000,000"), (0, 1, "themselves")],
)
def test_blocks_past_the_limits(drawing, read, levels, copies, message):
    for level in range(levels + 1):
        block = drawing.blocks.new(f"b{level}")
        for _ in range(copies if level or not levels else 0):
            block.add_blockref(f"b{max(level - 1, 0)}", (0, 0))
    drawing.modelspace().add_blockref(f"b{levels}", (0, 0))
    with pytest.raises(InputError, match=message):
        read()


def test_empty_and_broken_files(tmp_path, read):
    with pytest.raises(InputError, match="no walls"):
        read()
    path = tmp_path / "plan.dxf"
    for text in [path.read_bytes()[:5000], b"", b"not a drawing"]:
        path.write_bytes(text)
        with pytest.raises(InputError, match="cannot read"):
            FloorPlan.read(path)


def test_real_drawings(data):
    office = FloorPlan.read(data / "cad/office.dxf")
    sides = [(side.stop - side.start) * office.cell for side in office.extent]
    assert sides == pytest.approx([28, 58], abs=1)
    with pytest.raises(InputError, match="units='in'"):
        FloorPlan.read(data / "cad/house.dxf")
