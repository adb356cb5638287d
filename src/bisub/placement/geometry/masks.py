"""Shapes in boolean grids. Lengths are in cells, and nothing lies past the grid's edge."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Ints

Labels = NDArray[np.int32]
Cell = TypeVar("Cell", bound=np.generic)


def dilate(grid: NDArray[Cell], reach: float) -> NDArray[Cell]:
    """The greatest value within `reach` rows and columns; for a mask, the cells that near it."""
    grid = grid.copy()
    # Shifts that double in length are many times quicker than SciPy's filters.
    for view in (grid, grid.T):
        done = 0
        while (step := min(done + 1, int(reach) - done)) > 0:
            before = view.copy(order="K")
            np.maximum(view[step:], before[:-step], out=view[step:])
            np.maximum(view[:-step], before[step:], out=view[:-step])
            done += step
    return grid


def erode(mask: Bools, reach: float) -> Bools:
    return ~dilate(~mask, reach)


def opening(mask: Bools, width: float) -> Bools:
    """The parts of `mask` that a square of about this width can sweep."""
    return dilate(erode(mask, width / 2), width / 2)


def closing(mask: Bools, gap: float) -> Bools:
    """`mask` with every gap of up to about this width filled."""
    return ~opening(~mask, gap)


def parts(mask: Bools, *, corners: bool = False) -> tuple[Labels, Ints]:
    """Number the connected parts from 1, and count the cells of each. Part 0 counts none."""
    from scipy import ndimage

    labels, count = ndimage.label(mask, np.ones((3, 3)) if corners else None)
    return labels, np.bincount(labels[mask], minlength=count + 1)


def chosen(labels: Labels, keep: Bools) -> Bools:
    """The cells of the parts for which `keep` holds."""
    return np.concatenate([[False], keep[1:]]).take(labels)


def larger_than(mask: Bools, cells: float, *, corners: bool = False) -> Bools:
    """The connected parts of `mask` with at least this many cells."""
    labels, sizes = parts(mask, corners=corners)
    return chosen(labels, sizes >= cells)


def touching(mask: Bools, seeds: Bools, *, corners: bool = False) -> Bools:
    """The connected parts of `mask` that hold a seed."""
    labels, sizes = parts(mask, corners=corners)
    return chosen(labels, np.bincount(labels[seeds], minlength=sizes.size) > 0)


def filled(mask: Bools) -> Bools:
    """`mask` with its holes."""
    around = np.pad(~mask, 1, constant_values=True)
    labels, _ = parts(around)
    return np.asarray(labels[1:-1, 1:-1] != labels[0, 0])


def bounds(mask: Bools) -> tuple[slice, slice]:
    """The least window that holds all of a mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def rim(grid: NDArray[Any]) -> NDArray[Any]:
    """The values along the grid's four edges."""
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])


def pooled(grid: NDArray[Any], step: int) -> NDArray[Any]:
    """The greatest value in each block of `step` by `step` cells, so that no thin line is lost."""
    for _ in range(2):
        blocks = grid[::step].copy()
        for offset in range(1, step):
            rows = grid[offset::step]
            np.maximum(blocks[: len(rows)], rows, out=blocks[: len(rows)])
        grid = blocks.T
    return np.ascontiguousarray(grid)


def spread_out(grid: NDArray[Any], step: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """Undo `pooled`, giving each cell its block's value."""
    return grid.repeat(step, axis=1).repeat(step, axis=0)[: shape[0], : shape[1]]
