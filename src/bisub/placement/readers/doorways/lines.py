"""Straight lines on a grid. A line is the row and column of each of its two ends."""

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats

Index = tuple[NDArray[np.int32], NDArray[np.int32]]


def cells_at(points: Floats, shape: tuple[int, ...]) -> Index:
    """The cells nearest to some points, whose last axis holds a row and a column."""
    whole = (points + 0.5).astype(np.int32)
    return whole[..., 0].clip(0, shape[0] - 1), whole[..., 1].clip(0, shape[1] - 1)


def frames(lines: Floats) -> tuple[Floats, Floats, Floats]:
    """Each line's middle, and the unit vectors along and across it."""
    along = lines[:, 1] - lines[:, 0]
    along = along / np.hypot(*along.T)[:, None]
    return lines.mean(axis=1), along, along[:, ::-1] * [1, -1]


def clear_widths(lines: Floats, cell: float) -> Floats:
    """The metres of free space on each line, whose ends are the centres of wall cells."""
    return np.asarray((np.hypot(*(lines[:, 1] - lines[:, 0]).T) - 0.5) * cell)


def strip(line: Floats, reach: float, shape: tuple[int, ...]) -> Index:
    """The cells on a line and up to `reach` cells beside it, in rows from one side to the other."""
    across = frames(line[None])[2][0]
    points = np.linspace(line[0], line[1], int(2 * np.abs(line[1] - line[0]).sum()) + 2)
    aside = np.linspace(-reach, reach, int(4 * reach) + 2)[:, None, None] * across
    return cells_at(points + aside, shape)


def drawn(lines: Floats, shape: tuple[int, ...]) -> Bools:
    """The cells of some lines, just thick enough that sight does not slip through."""
    cells = np.zeros(shape, dtype=bool)
    longest = np.abs(lines[:, 1] - lines[:, 0]).sum(axis=1).max(initial=0)
    points = np.linspace(lines[:, 0], lines[:, 1], int(2 * longest) + 2)
    for aside in (-0.3, 0, 0.3):
        cells[cells_at(points + aside * frames(lines)[2], shape)] = True
    return cells
