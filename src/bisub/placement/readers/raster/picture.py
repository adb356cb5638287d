"""Pictures of plans: tells a scan from a drawing, and settles the scale."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.masks import bounds, dilate, erode, pooled, rim
from bisub.placement.readers.limits import LONGEST_PLAN
from bisub.placement.readers.raster.decode import Greys
from bisub.placement.readers.raster.pieces import Pieces
from bisub.placement.readers.raster.scan import UNEXPLORED, read_scan, white_level
from bisub.placement.readers.reading import Reading

_OFF_WHITE = 16  # Grey levels below white that still pass for paper.
_DULLEST_PAPER = 215
_SMALLEST_DRAWING, _FINEST_CELL = 1.3, 0.02  # Metres.
_MOST_CELLS = 6_000_000


def read_picture(path: Path, grey: Greys, pixel: float | None, reading: Reading) -> FloorPlan:
    """The plan in a picture's grey levels, read as a scan or as a drawing.

    `pixel` is the metres per pixel. If it is `None`, it is worked out from `reading.width`.
    """
    white = white_level(grey)
    if white < (128 if reading.style == "drawing" else _DULLEST_PAPER):
        raise InputError(f"{path} has no floor: nothing in it is white")
    style = _style(grey, white) if reading.style == "auto" else reading.style
    drawn = style == "drawing"

    def read(pixel: float) -> FloorPlan:
        if (longest := pixel * max(grey.shape)) > LONGEST_PLAN:
            raise InputError(
                f"{path} would be {longest:,.0f} m long, past the limit of {LONGEST_PLAN:,.0f} m: "
                "the scale is in metres per pixel, such as 0.05"
            )
        if drawn:
            if plan := _read_drawing(path, grey, white, pixel):
                return plan
            if reading.style == "drawing" or not _cropped(grey, white):
                raise InputError(
                    f"no walls enclose a floor in {path} at {pixel:.3g} m per pixel: check the "
                    "scale, or give `style='scan'` to take all that is white as floor"
                )
        plan = read_scan(path, grey, white, pixel)
        return _trimmed(plan) if style == "scan on paper" else plan

    if pixel is not None:
        return read(pixel)
    assert reading.width is not None
    ink = grey < 0.75 * white
    columns = bounds(ink)[1] if drawn and ink.any() else slice(0, grey.shape[1])
    pixel = reading.width / (columns.stop - columns.start)
    # Walls are told by their size in metres, so the building is found first at a rough scale.
    for _ in range(3):
        plan = read(pixel)
        columns = plan.extent[1]
        stretch = reading.width / ((columns.stop - columns.start) * plan.cell)
        if abs(stretch - 1) < 0.1:
            break
        pixel *= stretch
    return replace(plan, cell=plan.cell * stretch)


def _read_drawing(path: Path, grey: Greys, white: int, pixel: float) -> FloorPlan | None:
    """The plan in an architect's drawing, or `None` if no walls enclose a floor."""
    from bisub.placement.readers.heuristics.drawing import find_walls

    if pixel * max(grey.shape) < _SMALLEST_DRAWING:
        return None
    step = max(1, round(_FINEST_CELL / pixel), int(np.ceil((grey.size / _MOST_CELLS) ** 0.5)))
    step = min(step, max(1, min(grey.shape) // 100))
    # Blocks are counted from the lower left, which is the frame's origin.
    darkness = pooled(white - np.minimum(grey[::-1], white), step)[::-1]
    wall, building = find_walls(darkness, pixel * step)
    if not (floor := building & ~wall).any():
        return None
    return FloorPlan(floor, pixel * step, outside=~building, source=path, kind="drawing")


def _style(grey: Greys, white: int) -> str:
    """Guess what the picture is. Scans have a grey or black outside, and drawings a white one."""
    # A robot's map may have free space all round its edge, but it has only three greys.
    if white == 254 and np.isin(grey[::3, ::3], (0, UNEXPLORED, 254)).all():
        return "scan"
    step = 1 + max(grey.shape) // 1000
    shaded = erode(grey[::step, ::step] < white - 20, max(grey.shape) / step / 50).any()
    if np.mean(rim(grey) >= white - _OFF_WHITE) >= 0.7:
        return "scan on paper" if shaded and not has_lettering(grey, white) else "drawing"
    # A drawing that is cropped to its walls has no outside of either kind, but it has words.
    return "drawing" if not shaded and has_lettering(grey, white) else "scan"


def _trimmed(plan: FloorPlan) -> FloorPlan:
    """The scan without the white paper around it, if that leaves a floor."""
    from bisub.placement.readers.outline import footprint

    inside = footprint(~plan.floor, plan.cell)
    if np.count_nonzero(plan.floor & inside) < 0.02 * inside.size:
        return plan
    return replace(plan, floor=plan.floor & inside, outside=plan.outside | ~inside)


def has_lettering(grey: Greys, white: int) -> bool:
    """Whether there are words: open shapes of about one size, close together in a row."""
    marks = Pieces.of(grey < 0.7 * white)
    sized = (marks.length > 6) & (marks.length < max(grey.shape) / 12)
    letters = sized & (marks.area < 0.65 * marks.length * marks.breadth)
    if letters.sum() < 6:
        return False
    height = float(np.median(marks.length[letters]))
    words = Pieces.of(dilate(marks.cells(letters), height / 5))
    return bool(((words.length > 2.2 * words.breadth) & (words.length > 3 * height)).sum() >= 2)


def _cropped(grey: Greys, white: int) -> bool:
    """Whether the picture may be all floor, with no outer walls: it has no empty margin."""
    ink = grey < white - _OFF_WHITE
    return bool(rim(ink).any() if ink.any() else white >= 250)
