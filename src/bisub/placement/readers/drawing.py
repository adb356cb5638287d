"""Architects' drawings: ink on paper, of which only some is wall."""

from pathlib import Path

import numpy as np

from bisub.core.arrays import Bools
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import bounds, dilate, pooled, spread_out
from bisub.placement.readers.image import Greys
from bisub.placement.readers.sheet import PAST_A_DOOR
from bisub.placement.readers.walls import find_walls

_FINEST = 0.02  # Metres a cell.
_MOST_CELLS = 6_000_000


def read_drawing(path: Path, grey: Greys, white: int, pixel: float) -> FloorPlan | None:
    """The plan, or `None` if no walls enclose a floor."""
    if pixel * max(grey.shape) < PAST_A_DOOR:
        return None
    step = max(1, round(_FINEST / pixel), int(np.ceil((grey.size / _MOST_CELLS) ** 0.5)))
    step = min(step, max(1, min(grey.shape) // 100))
    # Blocks are counted from the lower left, which is the frame's origin.
    darkness = pooled(white - np.minimum(grey[::-1], white), step)[::-1]
    cell = pixel * step
    ink = _ink(darkness, cell)
    if not ink.any():
        return None
    window = bounds(ink)
    margin = min(int(0.3 / cell), 50) + 3
    found = find_walls(np.pad(ink[window], margin), np.pad(darkness[window], margin), cell)
    wall, building = np.zeros_like(ink), np.zeros_like(ink)
    wall[window], building[window] = (mask[margin:-margin, margin:-margin] for mask in found)
    floor = building & ~wall
    if not floor.any():
        return None
    return FloorPlan(floor, cell, outside=~building, source=path, kind="drawing")


def _ink(darkness: Greys, cell: float) -> Bools:
    """What is dark, or darker than the paper around it. Tinted rooms and shadows are paper."""
    step = max(1, round(0.25 / cell))
    paper = dilate(255 - dilate(pooled(255 - darkness, step), 1), 2)
    return darkness > spread_out(np.minimum(paper, 70) + 38, step, darkness.shape)
