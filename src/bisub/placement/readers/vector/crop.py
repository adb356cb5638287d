"""Finds the part of a large sheet that has to be read for a crop."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.errors import InputError
from bisub.placement.geometry.masks import bounds, dilate, filled, touching
from bisub.placement.readers.vector.rasterize import CellGrid

_BEYOND = 100.0  # Metres of a building that are read outside a crop that cuts it.
_COARSE, _MOST_CELLS = 0.5, 2000  # Metres per cell, and cells a side.


def corners_of(crop: Sequence[float]) -> Floats:
    """A box's lower-left corner and its upper-right one."""
    return np.sort(np.reshape(crop, (2, 2)), axis=0)


def held_by_crop(
    path: Path, crop: Sequence[float], sheet: Floats, drawn: Callable[[CellGrid], Bools]
) -> Floats:
    """The corners of the buildings that a crop meets, whole, so that their outlines still close.

    Args:
        path: The drawing's file.
        crop: Two opposite corners, in metres.
        sheet: The corners of all that is drawn, in metres.
        drawn: Gives the cells of a grid that the walls meet.
    """
    box = corners_of(crop)
    low, high = (box + np.array([[-_BEYOND], [_BEYOND]])).clip(sheet[0], sheet[1])
    grid = CellGrid.around(low, high, max(_COARSE, (high - low).max() / _MOST_CELLS))
    lines = drawn(grid)[::-1].T
    (left, bottom), (right, top) = (
        np.floor((box - grid.origin) / grid.cell).clip(-1, 1e6).astype(int)
    )
    held = np.zeros_like(lines)
    held[max(left, 0) : right + 1, max(bottom, 0) : top + 1] = True
    found = lines & touching(filled(dilate(lines, 2)), held & filled(lines))
    if not found.any():
        raise InputError(f"`crop` holds no walls of {path}; `bisub inspect` shows the coordinates")
    spans = np.array([(axis.start, axis.stop) for axis in bounds(found)]).T
    return np.asarray(grid.origin + spans * grid.cell)
