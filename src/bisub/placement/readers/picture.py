"""Pictures of plans: tells a scan from a drawing, and settles the scale."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.geometry.masks import bounds, dilate, erode, rim
from bisub.placement.readers.image import Greys, on_white, open_image, squared
from bisub.placement.readers.reading import LONGEST_PLAN, Reading
from bisub.placement.readers.scan import UNEXPLORED, read_scan, white_level

_OFF_WHITE = 16  # Grey levels below white that still pass for paper.
_DULLEST_PAPER = 215


def read_image(path: Path, reading: Reading) -> FloorPlan:
    reading.allow(path, "an image", "scale", "width", "between", "style", "page")
    if isinstance(reading.scale, str):
        raise InputError(f"{path} has no paper size for a ratio: give --scale in metres a pixel")
    image, aspect = open_image(path, reading.page)
    if not (reading.scale or reading.width or reading.between):
        beside = path.with_suffix(".yaml")
        raise InputError(
            f"{path} needs a scale: give --scale (metres a pixel), --width or --between"
            + (f", or read {beside} instead" if beside.is_file() else "")
        )
    across = reading.scale or reading.measured(aspect)
    grey = _flattened(squared(path, image, aspect))
    plan = read_picture(path, grey, across and across * min(aspect, 1), reading)
    if aspect == 1 or not reading.scale:
        return plan
    doubt = (
        f"its pixels are {aspect:.3g} times as tall as wide, and --scale is taken as their width"
    )
    return replace(plan, doubts=(Doubt(doubt),))


def read_picture(path: Path, grey: Greys, pixel: float | None, reading: Reading) -> FloorPlan:
    """Without `pixel`, the metres a pixel, the reading gives the building's width."""
    white = white_level(grey)
    if white < (128 if reading.style == "drawing" else _DULLEST_PAPER):
        raise InputError(f"{path} has no floor: nothing in it is white")
    style = _style(grey, white) if reading.style == "auto" else reading.style
    drawn = style == "drawing"

    def read(pixel: float) -> FloorPlan:
        if (longest := pixel * max(grey.shape)) > LONGEST_PLAN:
            raise InputError(
                f"{path} would be {longest:,.0f} m long, past the limit of {LONGEST_PLAN:,.0f} m: "
                "the scale is in metres a pixel, such as 0.05"
            )
        if drawn:
            from bisub.placement.readers.drawing import read_drawing

            if plan := read_drawing(path, grey, white, pixel):
                return plan
            if reading.style == "drawing" or not _cropped(grey, white):
                raise InputError(
                    f"no walls enclose a floor in {path} at {pixel:.3g} m a pixel: check the "
                    "scale, or give --style scan to take all that is white as floor"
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
        columns = plan.window[1]
        stretch = reading.width / ((columns.stop - columns.start) * plan.cell)
        if abs(stretch - 1) < 0.1:
            break
        pixel *= stretch
    return replace(plan, cell=plan.cell * stretch)


def _flattened(image: Image.Image) -> Greys:
    """Transparency is the outside where the floor is painted white, and otherwise it is paper."""
    grey = on_white(image)
    if "A" not in image.mode:
        return grey
    clear = np.asarray(image.getchannel("A")) < 128
    if rim(clear).mean() > 0.25 and np.mean((grey >= 250) & ~clear) > 0.5 * np.mean(~clear):
        return grey if _lettered(grey, 255) else np.where(clear, UNEXPLORED, grey)
    return grey


def _style(grey: Greys, white: int) -> str:
    """Scans have a grey or black outside, and drawings a white one."""
    # A robot's map may have free space all round its edge, but it has only three greys.
    if white == 254 and np.isin(grey[::3, ::3], (0, UNEXPLORED, 254)).all():
        return "scan"
    step = 1 + max(grey.shape) // 1000
    shaded = erode(grey[::step, ::step] < white - 20, max(grey.shape) / step / 50).any()
    if np.mean(rim(grey) >= white - _OFF_WHITE) >= 0.7:
        return "scan on paper" if shaded and not _lettered(grey, white) else "drawing"
    # A drawing that is cropped to its walls has no outside of either kind, but it has words.
    return "drawing" if not shaded and _lettered(grey, white) else "scan"


def _trimmed(plan: FloorPlan) -> FloorPlan:
    """The scan without the white paper around it, if that leaves a floor."""
    from bisub.placement.readers.outline import footprint

    inside = footprint(~plan.floor, plan.cell)
    if np.count_nonzero(plan.floor & inside) < 0.02 * inside.size:
        return plan
    return replace(plan, floor=plan.floor & inside, outside=plan.outside | ~inside)


def _lettered(grey: Greys, white: int) -> bool:
    """Whether there are words: open shapes of about one size, close together in a row."""
    from bisub.placement.readers.strokes import Pieces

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
