"""Doubts the walls that are drawn far more lightly than the rest, as a dimension line is."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import dilate, opening, parts, touching
from bisub.placement.readers.raster.decode import greys

_WINDOW = 9  # Cells across the square in which a wall's ink is weighed.
_THIN = 4  # Cells.
_FAINT = 0.4  # Of the ink of the usual wall.
_HAIRLINE = 0.4  # The width, in cells, of a black line that has as much ink.
_LEAST_LENGTH = 3.5  # Metres.
_MOST = 3


def faint_walls(plan: FloorPlan) -> Iterator[Doubt]:
    """A doubt for each of the longest walls that is only a hairline in the underlay."""
    if plan.underlay is None or not plan.wall.any():
        return
    size = plan.shape[::-1]
    grey = np.asarray(Image.fromarray(greys(plan.underlay)).resize(size, Image.Resampling.BOX))
    darkness = np.maximum(np.median(grey[plan.floor]).astype(np.float32) - grey, 0)
    ink = ndimage.uniform_filter(darkness * dilate(plan.wall, 1), _WINDOW)
    thin = plan.wall & ~opening(plan.wall, _THIN)
    most_ink = min(_FAINT * float(np.median(ink[plan.wall])), 255 * _HAIRLINE / _WINDOW)
    faint = dilate(thin & (ink < most_ink), 2)
    # A line with a door in it is a wall, however it is drawn.
    faint &= ~touching(faint, dilate(plan.door, _THIN), corners=True)
    lines = parts(faint, corners=True)[0]
    found = []
    for number, box in enumerate(ndimage.find_objects(lines), 1):
        if (length := math.hypot(*lines[box].shape) * plan.cell) >= _LEAST_LENGTH:
            cells = np.add(np.argwhere(lines[box] == number), (box[0].start, box[1].start))
            found.append((length, *map(float, plan.to_metres(*cells[len(cells) // 2]))))
    for length, x, y in sorted(found, reverse=True)[:_MOST]:
        yield Doubt(f"this faint line was read as a wall (about {length:.0f} m)", x, y)
