import numpy as np
import pytest

from bisub.placement.readers.drawing.enclosure import enclose
from bisub.placement.readers.drawing.network import CLASSES, FLOOR, OUTSIDE, WALL
from bisub.placement.readers.drawing.regions import regions


def hall_with(*patches):
    """What is found in a hall of 12 by 12 m, given patches and their chances of being wall."""
    wall = np.pad(np.pad(np.zeros((240, 240)), 5, constant_values=1), 10)
    for patch, chance in patches:
        wall[patch] = chance
    classes = np.zeros((len(CLASSES), *wall.shape), np.uint8)
    classes[WALL] = 255 * wall
    classes[FLOOR, 10:-10, 10:-10] = 255 - classes[WALL, 10:-10, 10:-10]
    classes[OUTSIDE] = 255 - classes[WALL] - classes[FLOOR]
    return enclose(classes)


@pytest.mark.parametrize(("chance", "rooms"), [(0.5, 1), (1.0, 2)])
def test_a_small_box_is_a_room_only_if_its_sides_are_sure(chance, rooms):
    found = hall_with((np.s_[100:130, 100:130], chance), (np.s_[102:128, 102:128], 0))
    assert regions(found.floor).max() == rooms


@pytest.mark.parametrize(("chance", "is_wall"), [(0.3, False), (0.85, True)])
def test_a_counter_is_all_wall_or_all_floor(chance, is_wall):
    counter = np.s_[100:114, 60:200]
    found = hall_with((counter, chance), (np.s_[100:114, 60:80], 0.85 if chance < 0.5 else 0.3))
    assert (found.barrier[counter] == is_wall).all()


def test_an_unsure_box_in_the_outer_wall_opens_no_way_out():
    found = hall_with((np.s_[10:30, 100:130], 0.6), (np.s_[12:28, 102:128], 0))
    assert found.floor.sum() > 0.98 * 240**2
