"""Measures of the numbered regions of a grid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]
Window = tuple[slice, slice]
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


def regions(mask: Mask, diagonal: bool = False) -> Labels:
    """A number from 1 for each connected part of the mask."""
    labels: Labels = ndimage.label(mask, EIGHT_NEIGHBOURS if diagonal else None)[0]
    return labels


def sizes(labels: Labels) -> NDArray[np.intp]:
    """The cells in each region, by its number. Number 0 is no region, and has none."""
    counts = np.bincount(labels.ravel())
    counts[0] = 0
    return counts


def means(labels: Labels, values: NDArray[Any]) -> NDArray[np.float64]:
    return np.bincount(labels.ravel(), values.ravel()) / np.maximum(np.bincount(labels.ravel()), 1)


def touching(labels: Labels, mask: Mask) -> Mask:
    """Whether each region, by its number, has a cell in the mask."""
    found = np.zeros(labels.max() + 1, bool)
    found[labels[mask]] = True
    found[0] = False
    return found


def dilate(mask: Mask, cells: int = 1) -> Mask:
    grown: Mask = ndimage.maximum_filter(mask, 2 * cells + 1)
    return grown


def erode(mask: Mask, cells: int = 1) -> Mask:
    return ~dilate(~mask, cells)


def each_region(labels: Labels, margin: int = 0) -> Iterator[tuple[int, Window, Mask]]:
    """Each region's number, a window round it, and its cells in that window."""
    for number, bounds in enumerate(ndimage.find_objects(labels), 1):
        if bounds is not None:
            rows, columns = (
                slice(max(0, axis.start - margin), axis.stop + margin) for axis in bounds
            )
            yield number, (rows, columns), labels[rows, columns] == number


def borders(labels: Labels) -> Mask:
    """The cells that have a region of a higher number beside them, or diagonally so."""
    higher: Mask = ndimage.maximum_filter(labels, 3) > labels
    return higher & (labels > 0)
