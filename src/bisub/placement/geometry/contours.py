"""The outlines of sets of cells, as closed loops of (row, column), whole at cells' centres."""

import numpy as np
from contourpy import LineType, contour_generator
from matplotlib.path import Path

from bisub.core.arrays import Bools, Floats, Ints
from bisub.placement.geometry.masks import bounds

_STRAY = 0.6  # Cells by which a smoothed outline may leave the true one.


def outlines(mask: Bools, *, smooth: bool = False) -> list[Floats]:
    """Loops round each part and each hole. `smooth` turns stairs of cells into straight edges."""
    if not mask.any():
        return []
    rows, columns = bounds(mask)
    field = np.pad(mask[rows, columns], 1)
    loops = contour_generator(z=field, line_type=LineType.Separate).lines(0.5)
    corner = rows.start - 1, columns.start - 1
    return [_corners(np.asarray(loop), smooth)[:, ::-1] + corner for loop in loops]


def view_outlines(view: Ints) -> list[Floats]:
    """The same for lines of (row, first column, one past the last column)."""
    if not len(view):
        return []
    top, left = view[:, :2].min(axis=0)
    row, start, stop = (view - (top, left, left)).T
    changes = np.zeros((row.max() + 1, stop.max() + 1), dtype=bool)
    changes[row, start] = True
    changes[row, stop] ^= True
    mask = np.logical_xor.accumulate(changes, axis=1)
    return [loop + np.array([top, left]) for loop in outlines(mask, smooth=True)]


def _corners(loop: Floats, smooth: bool) -> Floats:
    """Drop the points that lie along an edge, and the last, which repeats the first."""
    if smooth and len(loop) > 200:
        path = Path(loop)
        path.simplify_threshold, path.should_simplify = _STRAY, True
        return np.asarray(path.cleaned(simplify=True).vertices)[:-2]
    steps = np.diff(loop, axis=0)
    return np.asarray(loop[:-1][(steps != np.roll(steps, 1, axis=0)).any(axis=1)])
