"""Measures of the numbered regions of a grid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import Labels, dilate, parts


def regions(mask: Bools, diagonal: bool = False) -> Labels:
    """A number from 1 for each connected part of the mask."""
    return parts(mask, corners=diagonal)[0]


def sizes(labels: Labels) -> NDArray[np.intp]:
    """The cells in each region, by its number. Number 0 is no region, and has none."""
    counts = np.bincount(labels.ravel())
    counts[0] = 0
    return counts


def means(labels: Labels, values: NDArray[Any]) -> NDArray[np.float64]:
    return np.bincount(labels.ravel(), values.ravel()) / np.maximum(np.bincount(labels.ravel()), 1)


def holding(labels: Labels, mask: Bools) -> Bools:
    """Whether each region, by its number, has a cell in the mask."""
    found = np.zeros(labels.max() + 1, bool)
    found[labels[mask]] = True
    found[0] = False
    return found


def each_region(
    labels: Labels, margin: int = 0
) -> Iterator[tuple[int, tuple[slice, slice], Bools]]:
    """Each region's number, a window round it, and its cells in that window."""
    for number, bounds in enumerate(ndimage.find_objects(labels), 1):
        if bounds is not None:
            rows, columns = (
                slice(max(0, axis.start - margin), axis.stop + margin) for axis in bounds
            )
            yield number, (rows, columns), labels[rows, columns] == number


def borders(labels: Labels) -> Bools:
    """The cells that have a region of a higher number beside them, or diagonally so."""
    higher: Bools = dilate(labels, 1) > labels
    return higher & (labels > 0)
