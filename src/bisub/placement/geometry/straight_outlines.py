"""The outlines of sets of cells as a draughtsman would draw them: straight, with sharp corners."""

import numpy as np
import shapely
from contourpy import LineType, contour_generator

from bisub.core.arrays import Bools, Floats
from bisub.placement.geometry.masks import bounds

_STRAY = 0.65  # Cells. Less than the depth of a single cell's corner, so that none is cut off.


def straight_outlines(mask: Bools) -> list[Floats]:
    """Loops of (row, column) round each part, and the other way round each hole.

    Cells' centres are whole numbers. A stair of cells becomes one sloping edge.
    """
    if not mask.any():
        return []
    rows, columns = bounds(mask)
    field = np.pad(mask[rows, columns], 1)
    lines = contour_generator(z=field, line_type=LineType.Separate).lines(0.5)
    loops = [_without_stairs(_cell_corners(np.asarray(line))) for line in lines]
    numbers = np.repeat(np.arange(len(loops)), [len(loop) for loop in loops])
    points = np.concatenate(loops) + np.array([columns.start - 1, rows.start - 1])
    straight = shapely.simplify(
        shapely.linestrings(points, indices=numbers), _STRAY, preserve_topology=False
    )
    points, numbers = shapely.get_coordinates(straight, return_index=True)
    return [loop[:-1, ::-1] for loop in np.split(points, np.flatnonzero(np.diff(numbers)) + 1)]


def _cell_corners(line: Floats) -> Floats:
    """A contour joins the middles of cells' sides. These are the corners that it cuts."""
    starts, ends = line[:-1], line[1:]
    cuts = (starts != ends).all(axis=1)
    starts, ends = starts[cuts], ends[cuts]
    return np.asarray(np.floor((starts + ends) / 2) + 0.5)


def _without_stairs(corners: Floats) -> Floats:
    """Put the middle of each step of one cell in place of its two corners, and close the loop."""
    sides = np.diff(np.concatenate([corners[-1:], corners, corners[:2]]), axis=0)
    is_step = (abs(sides[1:-1]).sum(axis=1) == 1) & ((sides[:-2] * sides[2:]).sum(axis=1) > 0)
    kept = is_step | ~np.roll(is_step, 1)
    points = (corners + sides[1:-1] / 2 * is_step[:, None])[kept]
    return np.concatenate([points, points[:1]])
