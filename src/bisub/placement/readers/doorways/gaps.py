"""Where a doorway might be: past the end of a wall, and wherever the floor narrows.

A gap is a line from one wall cell to another. The edge of every grid here is wall.
"""

import numpy as np
from scipy import ndimage

from bisub.core.arrays import Bools, Floats
from bisub.placement.geometry.masks import dilate, parts
from bisub.placement.readers.doorways.lines import cells_at, clear_widths, frames

# All in metres.
_NARROWEST, _DOUBLE_DOOR = 0.35, 2.2
_WIDEST_IN_LINE = 3.0
_STUB, _LONG_WALL = 0.4, 3.0  # The shortest wall that has a direction, and the most that is used.


def past_wall_ends(walls: Bools, solid: Bools, cell: float) -> Floats:
    """The gaps that carry on the line of a thin wall, from its end to whatever is `solid`."""
    tips, ahead, length = _wall_ends(walls, cell)
    steps = np.arange(2, _WIDEST_IN_LINE / cell + 1, 0.5)
    # A broad ray does not slip past the jamb opposite.
    rays = ahead * steps[:, None, None] + tips
    aside = np.array([0, -0.7, 0.7, -1.4, 1.4])[:, None, None, None] * ahead[:, ::-1] * [1, -1]
    hit = solid[cells_at(rays + aside, solid.shape)]
    each, first = np.arange(len(tips)), hit.any(axis=0).argmax(axis=0)
    # Where the middle of the ray arrives soon after its edge, the line stays straight.
    middle = hit[0].argmax(axis=0)
    first = np.where(hit[0].any(axis=0) & (middle <= first + 4), middle, first)
    side = hit[:, first, each].argmax(axis=0)
    ends = np.column_stack(cells_at(rays[first, each] + aside[side, 0, each], solid.shape))
    gaps = np.stack([tips, ends], axis=1)
    width = clear_widths(gaps, cell)
    fits = (width >= _NARROWEST) & (width <= np.maximum(length + 0.2, _DOUBLE_DOOR))
    # The outside of a corner juts out too, but has little wall behind it.
    return gaps[hit.any(axis=(0, 1)) & fits & (length > _STUB + cell)]


def _wall_ends(walls: Bools, cell: float) -> tuple[Floats, Floats, Floats]:
    """The tip of each thin wall, the unit vector along which it points, and its length."""
    reach = max(2, round(_STUB / cell))
    cells = np.argwhere(walls & dilate(~walls, 1))
    window = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
    near = np.lib.stride_tricks.sliding_window_view(
        np.pad(walls, reach, "edge"), (2 * reach + 1,) * 2
    )
    near = near[tuple(cells.T)].reshape(len(cells), len(window)).astype(np.float32)
    mass = near.sum(axis=1)
    away = -np.einsum("cw,wa->ca", near, window.astype(np.float32)) / mass[:, None]
    juts = (np.hypot(*away.T) > 0.3 * reach) & (mass < 0.35 * len(window))
    cells, away = cells[juts], away[juts]
    # Each cell that juts out tries the directions around the one in which it does so.
    angle = (np.arctan2(*away.T)[:, None] + np.radians(np.arange(-45, 46, 3))).ravel()
    ahead = np.column_stack([np.sin(angle), np.cos(angle)])
    cells = cells.repeat(len(angle) // max(len(cells), 1), axis=0)

    def wall_at(back: float, aside: float = 0.0) -> Bools:
        points = cells - back * ahead + aside * ahead[:, ::-1] * [1, -1]
        return np.asarray(walls[cells_at(points, walls.shape)])

    ends = wall_at(reach) & wall_at(reach / 2) & ~wall_at(-1.5)
    cells, ahead = cells[ends], ahead[ends]
    ends = ~np.any(
        [wall_at(back, side) for back in (0, reach / 2, reach) for side in (-reach, reach)], 0
    )
    cells, ahead = cells[ends], ahead[ends]
    backs = np.arange(1, _LONG_WALL / cell)
    run = np.logical_and.accumulate([wall_at(back) for back in backs]).sum(axis=0)
    marked = np.zeros_like(walls)
    marked[tuple(cells.T)] = True
    labels, sizes = parts(marked, corners=True)
    tip, longest = labels[tuple(cells.T)], np.zeros(len(sizes))
    np.maximum.at(longest, tip, run)
    best = run >= longest[tip] - 1
    sums = np.zeros((len(sizes), 4))
    np.add.at(sums, tip[best], np.hstack([cells, ahead])[best])
    tips, ahead = np.hsplit(sums[1:] / np.bincount(tip[best])[1:, None], 2)
    return tips.round(), ahead / np.hypot(*ahead.T).clip(1e-9)[:, None], longest[1:] * cell


def narrowings(walls: Bools, cell: float) -> tuple[Floats, Floats]:
    """The gaps between walls that face each other, and each cell's metres to the nearest wall."""
    nearest = ndimage.distance_transform_edt(~walls, return_distances=False, return_indices=True)
    offsets = nearest - np.indices(walls.shape, dtype=np.int32)
    clearance = np.sqrt(offsets[0] ** 2 + offsets[1] ** 2, dtype=np.float32)
    found = []
    for here, there in [(np.s_[:-1, :], np.s_[1:, :]), (np.s_[:, :-1], np.s_[:, 1:])]:
        facing = offsets[0][here] * offsets[0][there] + offsets[1][here] * offsets[1][there]
        opposite = facing < -0.9 * clearance[here] * clearance[there]
        found.append(np.stack([nearest[:, *part][:, opposite].T for part in (here, there)], axis=1))
    gaps = np.concatenate(found).astype(np.float64)
    width = clear_widths(gaps, cell)
    gaps = gaps[(width >= _NARROWEST) & (width <= _DOUBLE_DOOR)]
    middle, along, across = frames(gaps)
    half = np.hypot(*(gaps[:, 1] - gaps[:, 0]).T) / 2
    # There must be more room on both sides. Beside a straight wall it lies at a slant.
    ahead, veer = np.meshgrid(np.array([0.3, 0.6, 1.0]) / cell, [-0.3, -0.15, 0, 0.15, 0.3])
    steps = ahead.reshape(-1, 1, 1) * (across + veer.reshape(-1, 1, 1) * along)
    room = [clearance[cells_at(middle + way, walls.shape)].max(axis=0) for way in (steps, -steps)]
    return np.unique(gaps[np.minimum(*room) > half], axis=0), clearance * cell
