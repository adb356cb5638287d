"""The side of a wall from which a kept sensor looks."""

from dataclasses import replace

import numpy as np
import pytest

from bisub.placement import Existing, FloorPlan, Sensor, place, read_sensors

TYPES = Sensor("camera", 3, fov=90), Sensor("dome", 3)


def rooms(thickness=3, cross=False):
    """Six metres by four, with a wall whose west face is at x = 3."""
    floor = np.ones((80, 120), dtype=bool)
    floor[:, 60 : 60 + thickness] = False
    floor[38:42] &= not cross
    return FloorPlan(floor, cell=0.05)


def cell_of(plan, *sensor):
    (kept,) = place(plan, TYPES, existing=[Existing(*sensor)]).sensors
    return kept.row, kept.col


@pytest.mark.parametrize("thickness", [1, 3, 24])
@pytest.mark.parametrize("depth", [0, 0.2, 0.5, 1])
@pytest.mark.parametrize("heading", [0, 75, 180, 250])
def test_a_camera_on_a_wall_goes_to_the_side_that_it_faces(thickness, depth, heading):
    _, col = cell_of(rooms(thickness), "camera", 3 + depth * thickness * 0.05, 2, heading)
    assert col == (60 + thickness if heading < 90 else 59)


@pytest.mark.parametrize(("x", "col"), [(3.03, 59), (3.12, 63)])
@pytest.mark.parametrize(("kind", "heading"), [("camera", 90), ("dome", None), ("dome", 0)])
def test_a_sensor_that_faces_neither_side_goes_to_the_nearer(x, col, kind, heading):
    assert cell_of(rooms(), kind, x, 2, heading)[1] == col


@pytest.mark.parametrize(
    ("heading", "cell"), [(45, (37, 63)), (135, (37, 59)), (225, (42, 59)), (315, (42, 63))]
)
def test_a_camera_where_walls_cross_goes_to_the_room_that_it_faces(heading, cell):
    assert cell_of(rooms(cross=True), "camera", 3.06, 2.02, heading) == cell


def test_a_camera_that_faces_a_partition_stays_in_its_room():
    floor = rooms().floor.copy()
    floor[-4:] = False
    assert cell_of(FloorPlan(floor, 0.05), "camera", 2.72, 0.1, 60) == (75, 54)


def test_the_side_follows_a_turned_map():
    turned = replace(rooms(), yaw=90)
    assert [cell_of(turned, "camera", -2, 3.03, heading)[1] for heading in (90, 270)] == [63, 59]


def test_a_camera_on_the_floor_stays_there_though_it_faces_a_wall():
    assert cell_of(rooms(), "camera", 2.98, 2.01, 0) == (39, 59)


def test_the_case_of_a_type_does_not_matter():
    (kept,) = place(rooms(), TYPES, existing=[Existing("DOME", 1, 1)]).sensors
    assert kept.type == "dome"


def test_a_speck_in_a_wall_is_no_side():
    floor = rooms(9).floor.copy()
    floor[39, 63] = True
    assert cell_of(FloorPlan(floor, 0.05), "dome", 3.13, 2.02)[1] == 59


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_saved_plan_that_is_kept_again_covers_the_same(tmp_path, suffix):
    kept = [Existing("camera", 3.02, 1, 10), Existing("dome", 3.02, 3, 350)]
    kept.append(Existing("dome", 3.02, 0.5))
    plan = rooms(cross=True)
    first = place(plan, TYPES, 1, existing=kept, site_spacing=0.5, method="greedy")
    assert [sensor.col for sensor in first.sensors[:3]] == [63, 63, 59]
    first.save(path := tmp_path / f"plan.{suffix}")
    again = place(plan, TYPES, existing=read_sensors(path, to_buy=True))
    assert (again.sensors, again.coverage) == (first.sensors, first.coverage)
