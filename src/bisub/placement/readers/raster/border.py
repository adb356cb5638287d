"""Rubs out the border of a sheet, which would pass for the outer wall of a hall."""

import numpy as np
from scipy import ndimage

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import dilate, opening, parts, pooled, rim, spread_out
from bisub.placement.readers.raster.decode import Pixels, greys

_SAMPLE = 1000  # Pixels along the longer side, at most, that are looked at.
_INK = 0.85  # Of the paper's brightness.
_MOST_BORDERS = 3  # One within another.
# Shares of the sheet: that a border spans each way, that it leaves clear, and that a plan covers.
_LEAST_SPAN, _LEAST_CLEAR, _LEAST_PLAN = 0.8, 0.55, 0.015
_THICKEST_LINE, _THICKEST_WALL = 0.006, 0.08  # Of the sheet's longer side.
_MOUNT = 100  # A band round the edge is no wall if it is lighter than this, or broad.


def without_border(picture: Pixels) -> Pixels:
    """The picture with paper in place of its border, and of a title block joined to that."""
    grey = greys(picture)
    step = 1 + max(grey.shape) // _SAMPLE
    darkest = ~pooled(~grey, step)
    paper = np.percentile(darkest, 75)
    ink = darkest < _INK * paper
    margin = np.zeros_like(ink)
    for _ in range(_MOST_BORDERS):
        if (clear := _within_border(ink & ~margin, darkest)) is None:
            break
        margin = dilate(~clear, 1)
    if not margin.any():
        return picture
    cleaned = picture.copy()
    blank = picture[::step, ::step][~margin & (darkest >= paper)]
    cleaned[spread_out(margin, step, grey.shape)] = np.median(blank, axis=0) if blank.size else 255
    return cleaned


def _within_border(ink: Bools, darkest: Pixels) -> Bools | None:
    """The space within a border: an unbroken rectangle round the sheet, clear of the plan."""
    marks, sizes = parts(ink, corners=True)
    boxes = ndimage.find_objects(marks)
    if len(boxes) < 2:
        return None
    spans = np.array([[axis.stop - axis.start for axis in box] for box in boxes]) / ink.shape
    number = int(spans.prod(axis=1).argmax()) + 1
    border, box = marks == number, boxes[number - 1]
    if spans[number - 1].min() < _LEAST_SPAN or not rim(dilate(border, 2)[box]).all():
        return None
    line = border & ~opening(border, max(3, _THICKEST_LINE * max(ink.shape)))
    is_broad = opening(border, 2 * _THICKEST_WALL * max(ink.shape)).any()
    is_mount = rim(border).all() and (is_broad or np.median(darkest[border]) > _MOUNT)
    if not is_mount and np.count_nonzero(line) < 0.8 * sizes[number]:
        return None
    spaces, areas = parts(~border)
    clear: Bools = spaces == areas.argmax()
    within = np.unique(marks[clear & ink])
    plans = within[spans[within - 1].prod(axis=1) > _LEAST_PLAN]
    # The plan has more line than its border, where a hall has more wall than what stands in it.
    outweighed = sizes[plans].max(initial=0) > (0 if is_mount else 0.5 * rim(border[box]).size)
    roomy = is_mount or areas.max() > _LEAST_CLEAR * border[box].size
    return clear if outweighed and roomy else None
