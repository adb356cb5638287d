"""Tells a doorway from a corridor or an aisle: the space widens at once on both its sides."""

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.placement.readers.doorways.lines import cells_at, clear_widths, frames, strip

# All in metres.
_NARROW_DOOR, SINGLE_DOOR = 1.1, 1.35
_THICK_WALL, _THIN_WALL = 0.95, 0.65  # The most that a single door and a wider one may be deep.
_WIDENING = 0.3  # How much wider than the gap the space on each side is, at least.
_STEPS_ASIDE = np.arange(0.1, 0.85, 0.1)
_LOOK_PAST_JAMB = 0.9


def doors_among(gaps: Floats, walls: Bools, cell: float) -> Floats:
    """The gaps that are doorways, narrowest first, and only one in each place."""
    batches = np.array_split(gaps, 1 + len(gaps) // 500)
    depth = np.concatenate([_depth(batch, walls, cell) for batch in batches])
    gaps, depth = gaps[np.isfinite(depth)], depth[np.isfinite(depth)]
    # A door that is shut is part of its wall, so that a corridor no longer widens into it.
    shut, beside, doors = walls.copy(), np.zeros_like(walls), []
    for gap in gaps[np.argsort(clear_widths(gaps, cell) + depth / 10, kind="stable")]:
        middle = cells_at(gap.mean(axis=0), walls.shape)
        if not beside[middle] and np.isfinite(_depth(gap[None], shut, cell)[0]):
            doors.append(gap)
            shut[strip(gap, 0.3, walls.shape)] = True
            beside[strip(gap, _THIN_WALL / cell, walls.shape)] = True
    return np.reshape(doors, (-1, 2, 2))


def _depth(gaps: Floats, walls: Bools, cell: float) -> Floats:
    """The metres from each gap to where the space widens, on the side where that is further.

    It is infinite for what is no doorway, such as a corridor, an aisle or a pinch between corners.
    """
    middle, along, across = frames(gaps)
    width = clear_widths(gaps, cell)
    # Rays run parallel to the gap. The axes are side, step aside, jamb, distance and gap.
    aside = np.multiply.outer([1, -1], _STEPS_ASIDE / cell)[:, :, None, None, None, None]
    stride = 0.7
    far = (width.max(initial=0) / 2 + _LOOK_PAST_JAMB) / cell
    out = np.multiply.outer([1, -1], np.arange(0, far, stride))[:, :, None, None]
    free = ~walls[cells_at(middle + aside * across + out * along, walls.shape)]
    free &= np.logical_and.accumulate(free[:, :, :, :1], axis=1)
    past = np.logical_and.accumulate(free, axis=3).sum(axis=3) * stride * cell - (width + cell) / 2
    past = past.clip(max=_LOOK_PAST_JAMB)
    steps = _STEPS_ASIDE[:, None]
    recedes = (past >= steps[:, None] + 0.1).any(axis=2)
    widens = past.sum(axis=2) >= np.maximum(_WIDENING, 0.25 * width)
    sides = np.where(widens, steps, np.inf).min(axis=1)
    sharp = np.where(widens & recedes, steps, np.inf).min(axis=1)
    # A wide gap must lie at the end of a wall, which is thin and has space on both its faces.
    faces = np.where(past >= 2 * steps[:, None] + 0.1, steps[:, None], np.inf).min(axis=1)
    wall_end = faces.sum(axis=0).min(axis=0)
    is_door = np.maximum(sharp.sum(axis=0), wall_end) <= _THIN_WALL
    is_door |= (width <= SINGLE_DOOR) & (sharp.sum(axis=0) <= _THICK_WALL)
    # Furniture may stand beside a narrow door, so one sharp side is enough.
    is_door |= (width <= _NARROW_DOOR) & ((sharp + sides[::-1]).min(axis=0) <= _THICK_WALL)
    return np.where(is_door, sides.max(axis=0), np.inf)
