"""What a DXF file states about its own structure. The room is 20 by 10 m, with a wall across it."""

import json
import math
import struct

import numpy as np
import pytest
from PIL import Image
from sample_building import corners
from typer.testing import CliRunner

from bisub import InputError
from bisub.cli.main import app
from bisub.core import memory
from bisub.placement import FloorPlan

ezdxf = pytest.importorskip("ezdxf")
from ezdxf import xref  # noqa: E402
from ezdxf.render import forms  # noqa: E402
from ezdxf.xclip import XClip  # noqa: E402

WALL = {"layer": "A-WALL"}
ACROSS = (9.75, 0, 10.25, 10)


def box(space, sides, layer="A-WALL"):
    return space.add_polyline2d(corners(sides).tolist(), close=True, dxfattribs={"layer": layer})


def walls_at(plan, *points):
    return [bool(plan.wall[plan.to_cell(*point)]) for point in points]


def divided(plan):
    assert plan.area == pytest.approx(194.5 if plan.wall[plan.to_cell(10, 5)] else 199.5, abs=1.5)
    return walls_at(plan, (10, 5))[0]


@pytest.fixture
def drawing():
    drawing = ezdxf.new(units=6)
    for sides in [(0, 0, 20, 10), (-0.2, -0.2, 20.2, 10.2)]:
        box(drawing.modelspace(), sides)
    return drawing


@pytest.fixture
def space(drawing):
    return drawing.modelspace()


@pytest.mark.parametrize("binary", [False, True])
def test_a_file_with_no_header_has_no_units(tmp_path, binary):
    from ezdxf.addons import r12writer

    path = tmp_path / "plan.dxf"
    with r12writer(path, fmt="bin" if binary else "asc") as file:
        file.add_polyline_2d(corners((0, 0, 60, 30)).tolist(), closed=True, layer="WALL")
    with pytest.raises(InputError, match="does not state its units"):
        FloorPlan.read(path)
    assert FloorPlan.read(path, units="ft").area == pytest.approx(1800 * 0.3048**2, rel=0.01)


def test_an_r12_file_has_units_only_if_it_says_so(tmp_path):
    old, path = ezdxf.new("R12"), tmp_path / "plan.dxf"
    box(old.modelspace(), (0, 0, 2000, 1000))
    old.saveas(path)
    with pytest.raises(InputError, match="does not state its units"):
        FloorPlan.read(path)
    path.write_text(path.read_text().replace("HEADER\n", "HEADER\n9\n$INSUNITS\n70\n5\n", 1))
    assert FloorPlan.read(path).unit == 0.01


@pytest.mark.parametrize(
    ("layers", "shown"),
    [
        ("OFF A-WALL", True), ("FROZEN A-WALL", False), ("OFF 0", False), ("A-WALL OFF", False),
        ("A-WALL FROZEN", False), ("OFF 0 A-WALL", True), ("OFF 0 0", False),
        ("OFF A-WALL 0", True), ("A-WALL OFF 0", False), ("A-WALL FROZEN A-WALL", False),
        ("FROZEN A-WALL A-WALL", False), ("A-WALL 0 0", True),
    ],
)  # fmt: skip
def test_freezing_hides_a_block_but_switching_off_hides_only_a_layer(drawing, read, layers, shown):
    drawing.layers.add("Wall-Off").off()
    drawing.layers.add("Wall-Frozen").freeze()
    drawing.layers.get("0").freeze()
    *inserts, own = layers.replace("OFF", "WALL-OFF").replace("FROZEN", "WALL-FROZEN").split()
    holder = drawing.modelspace()
    for level, layer in enumerate(inserts):
        holder.add_blockref(f"b{level}", (0, 0), {"layer": layer})
        holder = drawing.blocks.new(f"b{level}")
    box(holder, ACROSS, own)
    assert divided(read()) == shown


def test_invisible_entities_and_blocks(drawing, space, read):
    box(space, ACROSS).dxf.invisible = 1
    box(drawing.blocks.new("core"), ACROSS)
    space.add_blockref("core", (0, 0), {"invisible": 1})
    assert not divided(read())


class TestReferences:
    @pytest.fixture
    def core(self):
        core = ezdxf.new(units=6)
        box(core.modelspace(), ACROSS)
        return core

    @pytest.mark.parametrize("name", ["core.dxf", r"C:\Jobs\CORE.dwg", r".\parts\inner.dwg"])
    def test_a_file_beside_the_drawing_is_read(self, tmp_path, drawing, read, core, name):
        path = tmp_path / ("parts/inner.dxf" if "parts" in name else "core.dxf")
        xref.attach(drawing, block_name="core", filename=name)
        with pytest.raises(InputError, match="refers to") as refusal:
            read()
        assert name in str(refusal.value)
        path.parent.mkdir(exist_ok=True)
        core.saveas(path)
        plan = read()
        assert divided(plan)
        assert path in plan.files
        assert plan.layers["core|A-WALL"] == "wall"

    @pytest.mark.parametrize("scale", [1, 0.001])
    def test_its_own_units_and_base_point(self, tmp_path, drawing, read, scale):
        core = ezdxf.new(units=4)
        core.header["$INSBASE"] = (50_000, 7000, 0)
        box(core.modelspace(), (50_000, 7000, 50_500, 17_000))
        core.saveas(tmp_path / "core.dxf")
        xref.attach(drawing, block_name="core", filename="core.dxf", insert=(9.75, 0), scale=scale)
        plan = read()
        assert divided(plan)
        assert len(plan.doubts) == (scale == 1)

    @pytest.mark.parametrize("overlay", [False, True])
    def test_nesting_passes_on_no_overlay(self, tmp_path, drawing, read, core, overlay):
        middle = ezdxf.new(units=6)
        xref.attach(middle, block_name="core", filename="core.dxf", overlay=overlay)
        xref.attach(drawing, block_name="middle", filename="middle.dxf", overlay=True)
        middle.saveas(tmp_path / "middle.dxf")
        core.saveas(tmp_path / "core.dxf")
        assert divided(read()) != overlay

    def test_a_cycle_is_refused(self, tmp_path, drawing, read, core):
        xref.attach(core, block_name="plan", filename="plan.dxf")
        xref.attach(drawing, block_name="core", filename="core.dxf")
        core.saveas(tmp_path / "core.dxf")
        with pytest.raises(InputError, match="leads back"):
            read()

    def test_the_drawing_overrides_its_layers(self, tmp_path, drawing, read, core):
        core.layers.add("A-WALL").off()
        core.saveas(tmp_path / "core.dxf")
        xref.attach(drawing, block_name="core", filename="core.dxf")
        assert not divided(read())
        drawing.layers.add("core_A-WALL")
        drawing.saveas(path := tmp_path / "plan.dxf")
        path.write_text(path.read_text().replace("core_A-WALL", "core|A-WALL"))
        assert divided(FloorPlan.read(path))

    def test_a_missing_file_that_holds_no_walls_is_only_named(self, drawing, read):
        drawing.layers.add("Old").freeze()
        xref.attach(drawing, block_name="core", filename="core.dwg").dxf.layer = "Old"
        xref.attach(drawing, block_name="furniture", filename="desks.dwg")
        [doubt] = read().doubts
        assert "desks.dwg" in doubt.message


class TestUnderlays:
    @pytest.fixture
    def drawing(self):
        return ezdxf.new(units=4)

    @pytest.fixture
    def picture(self):
        grey = np.pad(np.pad(np.full((200, 400), 255, np.uint8), 4), 16, constant_values=255)
        grey[20:120, 115:125] = 0
        return Image.fromarray(grey)

    @pytest.mark.parametrize("kind", ["png", "pdf"])
    def test_the_walls_are_found_in_the_picture(self, tmp_path, drawing, read, picture, kind):
        space, name = drawing.modelspace(), f"scan.{kind}"
        if kind == "png":
            definition = drawing.add_image_def(name, picture.size)
            space.add_image(definition, (31_000, -1000), (22_000, 12_000), rotation=90)
        else:  # Each inch of paper is 100 pixels, or 5 m.
            definition = drawing.add_underlay_def(name, "pdf", "1")
            space.add_underlay(definition, (31_000, -1000), 5000, rotation=90)
        with pytest.raises(InputError, match=name):
            read()
        picture.save(tmp_path / name, resolution=100, quality=100)
        plan = read()
        assert plan.area == pytest.approx(197.5, rel=0.015)
        assert walls_at(plan, (22, 5), (28, 5), (22, 15)) == [True, False, False]
        assert tmp_path / name in plan.files

    def test_one_beside_drawn_walls_is_named_or_chosen(self, tmp_path, drawing, read, picture):
        picture.save(tmp_path / "scan.png")
        box(drawing.modelspace(), (0, 0, 20_000, 10_000))
        definition = drawing.add_image_def("scan.png", picture.size)
        drawing.modelspace().add_image(definition, (-1000, -1000), (22_000, 12_000))
        assert "scan.png" in read().doubts[0].message
        assert walls_at(read(layers=["0", "A-WALL"]), (5, 8), (5, 2)) == [True, False]


def block_of(left, bottom, right, top, foot=0, head=3):
    cube = forms.cube(center=False).scale(right - left, top - bottom, head - foot)
    return cube.translate(left, bottom, foot)


def add_model(space, mesh, kind):
    if kind == "3dsolid":
        from ezdxf.acis import api as acis

        acis.export_dxf(space.add_3dsolid(WALL), [acis.body_from_mesh(mesh)])
    else:
        getattr(mesh, f"render_{kind}")(space, dxfattribs=WALL)


@pytest.mark.parametrize("kind", ["polyface", "mesh", "3dfaces", "3dsolid"])
def test_a_model_is_cut_below_its_lintels(space, read, kind):
    parts = [(9, 0, 11, 4), (9, 5, 11, 10), (9, 4, 11, 5, 2.1), (0, 0, 20, 10, -0.2, 0)]
    for part in parts:
        add_model(space, block_of(*part), kind)
    plan = read()
    assert walls_at(plan, (10, 2), (10, 4.5), (10, 8)) == [True, False, True]
    assert plan.area == pytest.approx(182, rel=0.01)
    assert not plan.doubts


def test_an_upper_storey_is_named(space, read):
    add_model(space, block_of(*ACROSS), "mesh")
    add_model(space, block_of(4, 0, 4.5, 10, 3, 6), "mesh")
    plan = read()
    assert divided(plan)
    assert "cut at z = 1.20 m" in plan.doubts[0].message


def test_the_cut_is_measured_from_the_floor_and_not_the_foundations(space, read):
    add_model(space, block_of(*ACROSS), "mesh")
    add_model(space, block_of(-0.2, 0, 0, 10, -1.5, 0), "mesh")
    assert divided(read())


def test_a_closed_polygon_mesh(space, read):
    mesh = space.add_polymesh((4, 2), WALL)
    for m, (x, y) in enumerate(corners((5, 3, 9, 7))):
        mesh.set_mesh_vertex((m, 0), (x, y, 0))
        mesh.set_mesh_vertex((m, 1), (x, y, 3))
    mesh.close(m_close=True)
    assert walls_at(read(), (5.01, 5), (9.01, 5), (7, 3.01), (7, 7.01)) == [True] * 4


@pytest.mark.parametrize("kind", ["solid", "trace", "3dface"])
def test_flat_faces_are_filled(space, read, kind):
    ring = corners((8, 2, 12, 8))
    getattr(space, f"add_{kind}")(ring[[0, 1, 2, 3] if kind == "3dface" else [0, 1, 3, 2]], WALL)
    assert read().area == pytest.approx(176, rel=0.01)


@pytest.mark.parametrize("kind", ["default", "vertex", "light", "mirrored"])
def test_a_tapered_polyline_in_a_stretched_block(drawing, space, read, kind):
    block = drawing.blocks.new("pier")
    points = [(1, 0, 0.25, 0.75), (1, 10, 0, 0)]
    if kind == "default":
        widths = {"default_start_width": 0.25, "default_end_width": 0.75}
        block.add_polyline2d([(1, 0), (1, 10)], dxfattribs=widths)
    elif kind == "vertex":
        block.add_polyline2d(points, "xyse")
    elif kind == "light":
        block.add_lwpolyline(points, "xyse")
    else:
        mirrored = [(-x, *rest) for x, *rest in points]
        block.add_lwpolyline(mirrored, "xyse", dxfattribs={"extrusion": (0, 0, -1)})
    space.add_blockref("pier", (6, 0), WALL | {"xscale": 4})
    plan = read()
    assert plan.area == pytest.approx(180, rel=0.01)
    assert walls_at(plan, (11.2, 9), (11.2, 1)) == [True, False]


def test_a_wide_arc_and_a_hairpin(space, read):
    ring = [(3, 5, 1), (7, 5, 1)]
    space.add_lwpolyline(ring, "xyb", close=True, dxfattribs=WALL | {"const_width": 1})
    assert read().area == pytest.approx(200 - 4 * math.pi, rel=0.01)
    space.add_lwpolyline([(9, 5), (12, 5), (9, 5.15)], dxfattribs=WALL | {"const_width": 0.3})
    assert walls_at(read(), (11, 5), (13.5, 4.97)) == [True, False]


def test_the_frame_of_a_smoothed_polyline_is_not_drawn(space, read):
    line = space.add_polyline2d([], dxfattribs=WALL | {"flags": 4})
    line.append_vertices([(2, 2), (10, 9), (18, 2)], {"flags": 16})
    line.append_vertices([(2, 2), (10, 5.01), (18, 2)], {"flags": 8})
    assert walls_at(read(), (10, 5.01), (10, 9)) == [True, False]


class TestClipping:
    @pytest.fixture(params=["lines", "hatch"])
    def insert(self, drawing, space, request):
        block = drawing.blocks.new("long")
        if request.param == "lines":
            box(block, (-0.25, -30, 0.25, 30))
        else:
            block.add_hatch(dxfattribs=WALL).paths.add_polyline_path(
                corners((-0.25, -30, 0.25, 30))
            )
        return space.add_blockref("long", (10, 0))

    def test_what_is_clipped_away_has_no_say_in_the_size(self, read, insert):
        XClip(insert).set_wcs_clipping_path([(0, 0), (20, 4)])
        plan = read(width=20.4)
        assert walls_at(plan, (10, 2), (10, 6)) == [True, False]
        assert plan.size[1] < 13

    def test_disabled_and_inverted(self, read, insert):
        clip = XClip(insert)
        clip.set_wcs_clipping_path([(5, 3), (15, 7)])
        clip.disable_clipping()
        assert walls_at(read(), (10, 2), (10, 5)) == [True, True]
        clip.enable_clipping()
        clip.invert_clipping_path(ignore_acad_compatibility=True)
        assert walls_at(read(), (10, 2), (10, 5), (10, 8)) == [True, False, True]

    def test_nested_and_turned(self, drawing, space, read, insert):
        XClip(insert).set_block_clipping_path([(-1, 1), (1, 1), (1, 20), (-1, 20)])
        space.move_to_layout(insert, drawing.blocks.new("outer"))
        outer = space.add_blockref("outer", (0, 15), {"rotation": -90, "yscale": 2})
        XClip(outer).set_wcs_clipping_path([(0, 0), (12, 10)])
        assert walls_at(read(), (1, 5), (3, 5), (11, 5), (13, 5)) == [False, True, True, False]

    def test_a_rectangle_stored_in_the_drawings_coordinates(self, read, insert):
        insert.dxf.rotation = -45
        clip = XClip(insert)
        clip.set_block_clipping_path([(11, 1), (14, 4)])
        inverse = insert.matrix44()
        inverse.inverse()
        clip.get_spatial_filter().set_inverse_insert_matrix(inverse)
        assert walls_at(read(), (10.5, 0.5), (12, 2), (15, 5)) == [False, True, False]


def test_a_grid_of_turned_blocks(drawing, space, read):
    box(drawing.blocks.new("post"), (0, 0, 0.25, 0.25))
    space.add_blockref("post", (15, 2), {"rotation": 90}).set_scale(2).grid((3, 2), (5, 4))
    posts = [(x - 0.25, y + 0.25) for x in (5, 10, 15) for y in (2, 6)]
    assert walls_at(read(), *posts) == [True] * 6


def test_a_multiline_and_the_cut_for_its_door(space, read):
    line = space.add_mline(
        [(10, 0), (10, 10)], dxfattribs={"scale_factor": 0.3, "justification": 1}
    )
    line.dxf.layer = "A-WALL"
    assert walls_at(read(), (10, 2), (10, 4.5)) == [True, True]
    line.vertices[0].line_params = [(offset, 0, 4, 5) for offset, _ in line.vertices[0].line_params]
    assert walls_at(read(), (10, 2), (10, 4.5), (10, 7)) == [True, False, True]


class TestUnreadEntities:
    def with_entity(self, tmp_path, drawing, kind, layer, graphic=b""):
        tags = f"0\n{kind}\n5\nFFFF\n100\nAcDbEntity\n8\n{layer}\n"
        tags += f"160\n{len(graphic)}\n310\n{graphic.hex()}\n" * bool(graphic)
        drawing.saveas(path := tmp_path / "plan.dxf")
        path.write_text(path.read_text().replace("ENTITIES\n", "ENTITIES\n" + tags, 1))
        return path

    @pytest.mark.parametrize("kind", ["3DSOLID", "ACAD_PROXY_ENTITY", "AEC_WALL"])
    def test_among_walls_they_are_refused_and_elsewhere_named(self, tmp_path, drawing, kind):
        with pytest.raises(InputError, match=f"{kind} on layer 'A-WALL'"):
            FloorPlan.read(self.with_entity(tmp_path, drawing, kind, "A-WALL"))
        path = self.with_entity(tmp_path, drawing, kind, "A-GLAZ")
        facts = json.loads(CliRunner().invoke(app, ["inspect", str(path), "--json"]).stdout)
        assert facts["doubts"][0]["message"] == f"{kind} on layer 'A-GLAZ' is not read"

    def test_a_stored_picture_stands_in(self, tmp_path, drawing):
        polyline = struct.pack("<3i6d", 60, 6, 2, 10.01, 0, 0, 10.01, 10, 0)
        graphic = struct.pack("<2i", 68, 1) + polyline
        drawing.dxfversion = "AC1027"
        plan = FloorPlan.read(self.with_entity(tmp_path, drawing, "AEC_WALL", "A-WALL", graphic))
        assert walls_at(plan, (10.01, 5)) == [True]
        assert "AEC_WALL" in plan.doubts[0].message


def test_blocks_that_cannot_fit_in_memory_are_not_expanded(drawing, space, read, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**9)
    drawing.blocks.new("post").add_circle((0, 0), 0.1, WALL)
    space.add_blockref("post", (0, 0)).grid((1000, 1000), (1, 1))
    with pytest.raises(InputError, match="GB of memory"):
        read()
