"""Finds what walls enclose, although doors and windows leave gaps in them."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import bounds, chosen, dilate, parts, pooled, spread_out

_GAPS = (3.0, 7.0)  # Metres. Doors are closed first, so that a porch before one stays outside.
_DOUBLE_DOOR = 2.2
_COARSE = 0.1  # Metres a cell of the grid on which distances are measured.
_LEAST_BUILDING = 0.1  # Beside the largest. Less is a title block, a key plan or a shed.


def footprint(barrier: Bools, cell: float) -> Bools:
    """The barrier and the space behind it, for each building."""
    if not barrier.any():
        return barrier
    window = bounds(barrier)
    fine = barrier[window]
    step = max(1, round(_COARSE / cell), max(fine.shape) // 600)
    step = min(step, max(1, min(fine.shape) // 20))
    lines = pooled(fine, step)
    radii = [min(gap / (cell * step), max(lines.shape)) / 2 for gap in _GAPS]
    margin = int(radii[-1]) + 2
    lines = np.pad(lines, margin)
    closed = lines
    for radius in radii:
        closed = closed | _indoors(closed, radius, _DOUBLE_DOOR / (cell * step))
    buildings, sizes = parts(closed, corners=True)
    space = np.bincount(buildings[closed & ~lines], minlength=sizes.size)
    outside = ~chosen(buildings, space >= max(1, _LEAST_BUILDING * space.max()))

    # On the fine grid, the outside runs right up to the barrier.
    ring = margin - 1
    outside = spread_out(outside[ring:, ring:], step, np.add(fine.shape, 2 * step).tolist())
    free = ~np.pad(fine, step)
    for _ in range(step - 1):
        outside |= dilate(outside, 1) & free
    found = np.zeros_like(barrier)
    found[window] = ~outside[step:-step, step:-step]
    return found


def _indoors(closed: Bools, radius: float, door: float) -> Bools:
    """Where a ball that rolls round the outside cannot go, and the space widens behind the gap.

    Space that does not widen is a recess or a corner of the facade, unless it is a corridor.
    """
    clearance = ndimage.distance_transform_edt(~closed)
    open_air, _ = parts(clearance > radius)
    swept = ndimage.distance_transform_edt(open_air != open_air[0, 0]) <= radius
    pockets, sizes = parts(~closed & ~swept)
    mouths = dilate(swept, 1) & ~swept
    mouth = np.zeros(sizes.size)
    np.maximum.at(mouth, pockets[mouths], clearance[mouths])
    wider = clearance > np.where(mouth > 0, 1.1 * mouth + 1, 0)[pockets]
    corridor = (2 * mouth <= door) & (sizes > 3 * door**2)
    indoors = chosen(pockets, corridor | (np.bincount(pockets[wider], minlength=sizes.size) > 0))
    return indoors | _dents(mouths & indoors)


def _dents(mouths: Bools) -> Bools:
    """The ball dips into each gap. This is the space between each such arc and its chord."""
    labels, _ = parts(mouths, corners=True)
    canvas = Image.new("1", mouths.shape[::-1])
    for rows, columns in ndimage.value_indices(labels, ignore_value=0).values():
        if len(rows) > 2:
            arc = np.column_stack([columns, rows])
            along = arc @ np.linalg.eigh(np.cov(arc.T)).eigenvectors[:, -1]
            ImageDraw.Draw(canvas).polygon(arc[along.argsort()].ravel().tolist(), fill=1)
    return np.asarray(canvas)
