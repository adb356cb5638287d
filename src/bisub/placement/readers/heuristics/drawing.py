"""Architects' drawings: ink on paper, of which only some is wall."""

import numpy as np

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import bounds, dilate, pooled, spread_out
from bisub.placement.readers.heuristics.walls import walls_in_ink
from bisub.placement.readers.raster.decode import Greys


def find_walls(darkness: Greys, cell: float, ink: Bools | None = None) -> tuple[Bools, Bools]:
    """The walls of a drawing, and the building that they enclose. Both may be empty.

    Args:
        darkness: How far each cell is below the paper's white.
        cell: Metres per cell.
        ink: The marks, with a blank margin round them, if they are known already.
    """
    if ink is not None:
        return walls_in_ink(ink, darkness, cell)
    ink = _ink(darkness, cell)
    wall, building = np.zeros_like(ink), np.zeros_like(ink)
    if ink.any():
        window, margin = bounds(ink), min(int(0.3 / cell), 50) + 3
        found = walls_in_ink(np.pad(ink[window], margin), np.pad(darkness[window], margin), cell)
        wall[window], building[window] = (mask[margin:-margin, margin:-margin] for mask in found)
    return wall, building


def _ink(darkness: Greys, cell: float) -> Bools:
    """What is dark, or darker than the paper around it. Tinted rooms and shadows are paper."""
    step = max(1, round(0.25 / cell))
    paper = dilate(255 - dilate(pooled(255 - darkness, step), 1), 2)
    return darkness > spread_out(np.minimum(paper, 70) + 38, step, darkness.shape)
