import zipfile

import ifcopenshell.api
import numpy as np
import pytest
from scipy import ndimage

from bisub import InputError
from bisub.placement import FloorPlan
from bisub.placement.readers.ifc import reader
from bisub.placement.readers.reading import Reading


class Model:
    """Builds a model of boxes, which are given in metres from the building's corner."""

    def __init__(self, schema="IFC4", prefix=None, corner=(0, 0, 0), degrees=0):
        self.file = ifcopenshell.api.run("project.create_file", version=schema)
        if schema == "IFC2X3":
            person, firm = self.run("owner.add_person"), self.run("owner.add_organisation")
            self.run("owner.add_person_and_organisation", person=person, organisation=firm)
            self.run("owner.add_application")
        self.project = self.run("root.create_entity", ifc_class="IfcProject")
        self.run("unit.assign_unit", units=[self.run("unit.add_si_unit", prefix=prefix)])
        self.body = self.run(
            "context.add_context",
            context_type="Model",
            context_identifier="Body",
            target_view="MODEL_VIEW",
            parent=self.run("context.add_context", context_type="Model"),
        )
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        self.frame = np.eye(4)
        self.frame[:2, :2], self.frame[:3, 3] = [[cos, -sin], [sin, cos]], corner
        self.per_metre = 1000 if prefix else 1
        self.z = 0

    def run(self, command, **arguments):
        return ifcopenshell.api.run(command, self.file, **arguments)

    def place(self, product, *at):
        shift = np.eye(4)
        shift[:3, 3] = at
        self.run("geometry.edit_object_placement", product=product, matrix=self.frame @ shift)

    def storey(self, name, z):
        self.level = self.run("root.create_entity", ifc_class="IfcBuildingStorey", name=name)
        self.level.Elevation, self.z = float(z * self.per_metre), z
        self.run("aggregate.assign_object", products=[self.level], relating_object=self.project)
        self.place(self.level, 0, 0, z)

    def box(self, kind, x1, y1, x2, y2, low=0.0, high=2.8, name=None, whole=None):
        product = self.run("root.create_entity", ifc_class=kind, name=name)
        if whole or kind == "IfcSpace":
            whole = whole or self.level
            self.run("aggregate.assign_object", products=[product], relating_object=whole)
        elif kind != "IfcOpeningElement":
            self.run("spatial.assign_container", products=[product], relating_structure=self.level)
        size = {"length": x2 - x1, "thickness": y2 - y1, "height": high - low}
        shape = self.run("geometry.add_wall_representation", context=self.body, **size)
        self.run("geometry.assign_representation", product=product, representation=shape)
        self.place(product, x1, y1, self.z + low)
        return product

    def opening(self, host, filling, *extent):
        opening = self.box("IfcOpeningElement", *extent)
        self.run("feature.add_feature", feature=opening, element=host)
        if filling:
            self.run("feature.add_filling", opening=opening, element=self.box(filling, *extent))

    def shell(self):
        """Outer walls round 10 by 5 m, on a slab."""
        self.slab = self.box("IfcSlab", -0.2, -0.2, 10.2, 5.2, -0.2, 0)
        self.south = self.box("IfcWall", -0.2, -0.2, 10.2, 0)
        self.north = self.box("IfcWall", -0.2, 5, 10.2, 5.2)
        self.box("IfcWall", -0.2, 0, 0, 5)
        self.east = self.box("IfcWall", 10, 0, 10.2, 5)

    def house(self, *, spaces=True, filling="IfcDoor"):
        self.storey("Ground", 0)
        self.shell()
        self.opening(self.box("IfcWall", 4, 0, 4.2, 5), filling, 3.9, 1, 4.3, 2, 0, 2.1)
        self.opening(self.south, "IfcDoor", 1, -0.3, 2, 0.1, 0, 2.1)
        self.opening(self.north, "IfcWindow", 6, 4.9, 8, 5.3, 0.9, 2.1)
        if spaces:
            self.box("IfcSpace", 0, 0, 4, 5, name="01").LongName = "Study"
            self.box("IfcSpace", 4.2, 0, 7, 5, name="Kitchen")
            self.box("IfcSpace", 7, 0, 10, 5, name="Dining")
        return self

    def read(self, folder, **options):
        self.file.write(folder / "model.ifc")
        return FloorPlan.read(folder / "model.ifc", **options)

    def at(self, plan, x, y):
        cell = plan.to_cell(*(self.frame @ (x, y, 0, 1))[:2])
        masks = ("door", "floor", "glass", "outside", "wall")
        return " ".join(name for name in masks if getattr(plan, name)[cell])


def areas(plan):
    return {room.name: room.area for room in plan.rooms}


def said(plan):
    return "\n".join(doubt.message for doubt in plan.doubts)


def closed_parts(plan):
    return ndimage.label(plan.with_doors_shut().floor, np.ones((3, 3)))[1]


@pytest.mark.parametrize(
    "setup",
    [("IFC2X3", "MILLI"), ("IFC4",), ("IFC4X3", "MILLI", (512_345.6, 5_412_345.7, 240), 31)],
    ids=lambda setup: setup[0],
)
def test_a_house_is_read_in_any_schema_units_and_place(tmp_path, setup):
    model = Model(*setup).house()
    plan = model.read(tmp_path)
    assert areas(plan) == pytest.approx({"Study": 20, "Kitchen": 14, "Dining": 15}, rel=0.005)
    expected = {
        (4.1, 1.5): "door floor",
        (4.1, 2.1): "wall",
        (1.5, -0.1): "door",
        (7, 5.1): "glass",
        (7, 2): "floor",
        (5, -0.4): "outside",
    }
    assert {place: model.at(plan, *place) for place in expected} == expected
    assert closed_parts(plan) == 2
    assert not plan.doubts


def test_walls_and_slabs_give_rooms_without_spaces(tmp_path):
    plan = Model().house(spaces=False).read(tmp_path)
    assert sorted(areas(plan).values()) == pytest.approx([20, 29], rel=0.005)
    assert not plan.doubts


def test_a_gap_in_the_outer_wall_is_closed_with_a_doubt(tmp_path):
    model = Model()
    model.storey("Ground", 0)
    model.shell()
    model.run("root.remove_product", product=model.east)
    model.box("IfcWall", 10, 0, 10.2, 3)
    plan = model.read(tmp_path)
    assert plan.area == pytest.approx(50, rel=0.01)
    assert "gap" in said(plan)


def test_an_opening_with_no_door_is_a_passage_that_the_rooms_share(tmp_path):
    plan = Model().house(filling=None).read(tmp_path)
    assert closed_parts(plan) == 1
    assert sum(areas(plan).values()) == pytest.approx(49.2, abs=0.02)
    assert len(plan.rooms) == 3


def test_a_door_with_no_opening_cuts_its_wall(tmp_path):
    model = Model().house()
    model.box("IfcDoor", 4.05, 3, 4.1, 4, 0, 2.1)
    plan = model.read(tmp_path)
    assert {model.at(plan, x, 3.5) for x in (4.01, 4.19)} == {"door floor"}
    assert ndimage.label(plan.door)[1] == 3


def test_voids_columns_curtain_walls_and_furniture(tmp_path):
    model = Model().house()
    model.opening(model.slab, None, 8, 3, 10, 5, -0.3, 0.1)
    model.box("IfcColumn", 5, 3, 5.4, 3.4)
    model.box("IfcFurniture", 1, 1, 2, 2, 0, 0.8)
    model.box("IfcBuildingElementProxy", 1, 3, 2, 4, name="Safe")
    curtain = model.box("IfcCurtainWall", 7, 0, 7.01, 5)
    model.box("IfcPlate", 7, 0, 7.01, 2.5, whole=curtain)
    panel = model.box("IfcPlate", 7, 2.5, 7.1, 5, whole=curtain)
    steel = model.run("material.add_material", name="Steel")
    model.run("material.assign_material", products=[panel], material=steel)
    plan = model.read(tmp_path)
    places = [(9, 4), (5.2, 3.2), (7, 1), (7.05, 4), (1.5, 1.5)]
    assert [model.at(plan, *p) for p in places] == ["glass", "wall", "glass", "wall", "floor"]
    assert "Safe" in said(plan)
    zoom = len(plan.underlay) // plan.shape[0]
    row, column = np.multiply(plan.to_cell(1.5, 2), zoom)
    assert plan.underlay[row - 3 : row + 4, column].min() < 128


def test_storeys_are_chosen_by_name_or_number_and_tall_walls_reach_the_next(tmp_path):
    model = Model()
    for name, z in [("Upper", 3), ("Cellar", -3), ("Ground", 0)]:
        model.storey(name, z)
        model.shell()
        model.box("IfcSpace", 0, 0, 10, 5, name=f"{name} room")
    model.box("IfcColumn", 4, 2, 5, 3, 0, 6)
    plan = model.read(tmp_path)
    assert list(areas(plan)) == ["Ground room"]
    assert "1 (Cellar), 3 (Upper)" in said(plan)
    assert areas(model.read(tmp_path, storey="uPPer")) == pytest.approx({"Upper room": 49})
    assert areas(model.read(tmp_path, storey=1)) == pytest.approx({"Cellar room": 50})
    with pytest.raises(InputError, match="no storey '4'"):
        model.read(tmp_path, storey=4)


def test_an_element_whose_geometry_fails_is_named(tmp_path):
    model = Model().house()
    flat = model.box("IfcWall", 1, 1, 3, 1.2, name="Flat")
    flat.Representation.Representations[0].Items[0].Depth = 0.0
    model.box("IfcColumn", 1, 3, 2, 4, name="Bare").Representation = None
    assert "IfcColumn 'Bare', IfcWall 'Flat'" in said(model.read(tmp_path))


def test_a_zipped_model_reads_the_same_and_a_cut_one_is_refused(tmp_path):
    plan = Model().house().read(tmp_path)
    with zipfile.ZipFile(tmp_path / "model.ifczip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plan.source, "model.ifc")
    assert areas(reader.read(tmp_path / "model.ifczip", Reading())) == areas(plan)
    text = plan.source.read_text()
    for damaged, cause in [(text[:-999], "cut short"), (text.replace("'IFC4'", "'X'"), "schema")]:
        plan.source.write_text(damaged)
        with pytest.raises(InputError, match=cause):
            FloorPlan.read(plan.source)


def test_a_model_with_nothing_on_it_is_refused(tmp_path):
    with pytest.raises(InputError, match="no rooms, walls or floor"):
        Model().read(tmp_path)
