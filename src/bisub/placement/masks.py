"""Shapes in boolean grids."""

import numpy as np
from scipy import ndimage

from bisub.core.arrays import Bools


def wider_than(mask: Bools, width: float) -> Bools:
    """The parts of `mask` that a square of this many cells a side can sweep."""
    size = 2 * int(width / 2) + 1
    core = ndimage.minimum_filter(mask, size, mode="constant")
    return np.asarray(ndimage.maximum_filter(core, size))


def larger_than(mask: Bools, cells: float) -> Bools:
    """The connected parts of `mask` with at least this many cells."""
    labels, _ = ndimage.label(mask)
    return np.asarray(mask & (np.bincount(labels.ravel()) >= cells)[labels])
