import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from bisub import InputError
from bisub.placement import FloorPlan
from bisub.placement.geometry.contours import outlines
from bisub.placement.geometry.masks import dilate, pooled


def test_y_runs_up_from_the_lower_left_corner():
    plan = FloorPlan(np.ones((4, 6), bool), 0.5)
    assert plan.to_metres(3, 0) == (0.25, 0.25)
    assert plan.to_metres(0, 5) == (2.75, 1.75)
    assert plan.area == 6


def test_yaw_turns_the_grid_about_its_origin():
    plan = FloorPlan(np.ones((4, 6), bool), origin=(10, 20), yaw=90)
    assert plan.to_metres(3, 5) == pytest.approx((9.5, 25.5))


@given(st.floats(-360, 360), st.integers(0, 3), st.integers(0, 5))
def test_a_cell_holds_its_own_centre(yaw, row, col):
    plan = FloorPlan(np.ones((4, 6), bool), 0.05, origin=(-3, 7), yaw=yaw)
    assert plan.to_cell(*plan.to_metres(row, col)) == (row, col)


def test_glass_is_neither_floor_nor_opaque():
    plan = FloorPlan([[1, 0, 0, 0]], glass=[[1, 1, 0, 0]], outside=[[1, 1, 1, 0]])
    assert plan.glass.tolist() == [[False, True, False, False]]
    assert plan.opaque.tolist() == [[False, False, True, True]]
    assert plan.wall.tolist() == [[False, False, False, True]]
    assert pickle.loads(pickle.dumps(plan)).glass.tolist() == plan.glass.tolist()


def test_only_a_file_loses_its_specks_and_slivers():
    floor = np.zeros((100, 200), bool)
    floor[10:90, 10:90] = floor[50:52, 90:190] = floor[5:15, 150:160] = True
    plan = FloorPlan(floor, 0.05)
    assert (plan.standing == floor).all()
    standing = replace(plan, source=Path("scan.png")).standing
    assert standing[10:90, 10:90].all()
    assert standing.sum() == 80 * 80


@pytest.mark.parametrize(
    ("floor", "cell", "message"),
    [
        (np.zeros((3, 3), bool), 1, "no floor"),
        (np.ones(3, bool), 1, "2-dimensional"),
        (np.full((3, 3), 254), 1, "true and false"),
        ([[1, 1], [1]], 1, "one length"),
        (np.ones((3, 3)), 0, "cell"),
        (np.ones((3, 3)), np.nan, "cell"),
    ],
)
def test_bad_arrays_are_refused(floor, cell, message):
    with pytest.raises(InputError, match=message):
        FloorPlan(floor, cell)


@given(st.integers(0, 30), st.integers(1, 5), st.integers(0, 99))
def test_growing_and_pooling_match_scipy(reach, step, seed):
    grid = np.random.default_rng(seed).integers(0, 255, (13, 22), dtype=np.uint8)
    assert (dilate(grid, reach) == ndimage.maximum_filter(grid, 2 * reach + 1)).all()
    blocks = [[grid[r : r + step, c : c + step].max() for c in range(0, 22, step)]
              for r in range(0, 13, step)]  # fmt: skip
    assert pooled(grid, step).tolist() == blocks


@pytest.mark.parametrize("smooth", [False, True])
def test_outlines_enclose_the_cells(smooth):
    rows, columns = np.ogrid[:90, :90]
    radius = np.hypot(rows - 40, columns - 47)
    ring = (radius < 35) & (radius > 10)
    areas = [
        abs(np.dot(y, np.roll(x, 1)) - np.dot(x, np.roll(y, 1))) / 2
        for y, x in (loop.T for loop in outlines(ring, smooth=smooth))
    ]
    assert max(areas) - min(areas) == pytest.approx(ring.sum(), rel=0.015 if smooth else 0.001)


@pytest.mark.parametrize("yaw", [0, 30])
def test_cropping_moves_nothing(yaw):
    floor = np.random.default_rng(0).random((40, 60)) < 0.7
    underlay = (255 * floor).astype(np.uint8).repeat(2, 0).repeat(2, 1)
    plan = FloorPlan(floor, 0.5, origin=(3, -2), yaw=yaw, underlay=underlay)
    part = plan.cropped((16, 12, 6, 4))
    x, y = plan.to_metres(*np.nonzero(floor))
    inside = (abs(x - 11) <= 5) & (abs(y - 8) <= 4)
    kept = part.to_metres(*np.nonzero(part.floor))
    assert np.allclose(kept, (x[inside], y[inside]))
    assert np.array_equal((part.underlay[::2, ::2] > 0) & ~part.outside, part.floor)
    assert part.cropped((6, 4, 16, 12)) is part
    with pytest.raises(InputError, match="holds no floor"):
        plan.cropped((100, 100, 110, 110))
