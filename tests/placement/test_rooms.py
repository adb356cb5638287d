from dataclasses import replace

import numpy as np
import pytest
import shapely

from bisub.placement import FloorPlan
from bisub.placement.rooms import RoomLabel


@pytest.fixture
def flat():
    """Rooms of 4 × 5 and 5.9 × 5 m, with a door of 1 m in the wall between them."""
    floor, door = np.ones((50, 100), dtype=bool), np.zeros((50, 100), dtype=bool)
    floor[:, 40], floor[10:20, 40], door[10:20, 40] = False, True, True
    return FloorPlan(floor, 0.1, door=door, origin=(100, 200))


def test_a_door_divides_rooms_whether_it_is_open_or_shut(flat):
    shut = flat.with_doors_shut()
    for plan in (flat, shut):
        assert [(r.name, r.area) for r in plan.rooms] == [
            ("1", pytest.approx(20)),
            ("2", pytest.approx(29.5)),
        ]
        assert not plan.room_map[plan.door].any() and not plan.wall[plan.door].any()
    assert (flat.opaque[15, 40], shut.opaque[15, 40]) == (False, True)
    assert len(replace(flat, door=None).rooms) == 1


def test_a_rooms_polygon_and_centre_are_in_the_plans_metres(flat):
    outline = shapely.Polygon(flat.rooms[0].polygon)
    assert outline.symmetric_difference(shapely.box(100, 200, 104, 205)).area < 0.5
    assert len(flat.rooms[0].polygon) <= 5
    assert flat.rooms[0].centre == pytest.approx((102, 202.5), abs=0.1)


@pytest.mark.parametrize(
    ("left", "right", "names"),
    [
        ("Hall", "Hall", ["Hall", "Hall (2)"]),
        ("2", None, ["2", "Room 2"]),
        (None, "Bad", ["1", "Bad"]),
    ],
)
def test_names_come_from_labels_and_never_repeat(flat, left, right, names):
    labels = [
        RoomLabel(text, x, 202) for text, x in [(left, 101), (right, 108), ("Garden", 0)] if text
    ]
    assert [room.name for room in replace(flat, labels=tuple(labels)).rooms] == names


def test_spaces_that_a_file_states_need_no_wall_between_them(flat):
    spaces = np.broadcast_to(np.arange(100) // 70, flat.shape)
    assert [round(room.area, 1) for room in replace(flat, spaces=spaces).rooms] == [20, 14.5, 15]
