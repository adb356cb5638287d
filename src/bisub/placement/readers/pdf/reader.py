"""PDF pages, rendered and then read as pictures, with the scale and names that their text gives."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bisub.core.errors import InputError
from bisub.placement.floor_plan import Doubt, FloorPlan
from bisub.placement.readers.pdf.page import open_page
from bisub.placement.readers.pdf.printed_scale import PrintedScale, printed_scales
from bisub.placement.readers.raster.outdoors import named_outdoors, without_rooms
from bisub.placement.readers.raster.picture import read_and_measure
from bisub.placement.readers.reading import Reading
from bisub.placement.readers.room_labels import PlacedText, with_room_names

_POINT = 0.0254 / 72  # Metres of paper.
_AGREES = 0.05  # The share by which a given scale may differ from the printed one.


def read(path: Path, reading: Reading) -> FloorPlan:
    with open_page(path, reading.page) as page:
        lines = page.lines()
        printed = printed_scales((line.text for line in lines), page.size)
        given = bool(reading.scale or reading.width or reading.between)
        pixel = page.scan_pixel or (1.0, 1.0)
        point = _given_scale(reading, pixel) if given else _POINT * _only(path, printed).ratio
        picture, zoom = page.render(point)
    plan, pixel_size = read_and_measure(path, picture, point and point / zoom, reading)
    point = pixel_size * zoom
    texts = [PlacedText(text, x * point, y * point, size * point) for text, x, y, size in lines]
    doubts = _scale_doubts(point / _POINT, printed, given=given)
    plan = with_room_names(replace(plan, doubts=(*doubts, *plan.doubts)), texts)
    return without_rooms(plan, named_outdoors(plan), "its name says so") if plan.labels else plan


def _given_scale(reading: Reading, pixel: tuple[float, float]) -> float | None:
    """The metres per point, or `None` if only the building's width is given.

    `pixel` is the width and height, in points, of the pixel that `scale` and `between` count in.
    """
    if isinstance(reading.scale, str):
        return _POINT * float(reading.scale.removeprefix("1:"))
    length = reading.scale or reading.measured(aspect=pixel[1] / pixel[0])
    return length and length / pixel[0]


def _only(path: Path, printed: list[PrintedScale]) -> PrintedScale:
    if len(printed) == 1:
        return printed[0]
    raise InputError(
        f"{path} needs a scale, since its text states {_listed(printed) or 'none'}: "
        "give `scale` (such as 1:100), `width` or `between`"
    )


def _scale_doubts(ratio: float, printed: list[PrintedScale], *, given: bool) -> Iterator[Doubt]:
    if not given and printed[0].resized:
        yield Doubt(
            f"the sheet states {printed[0].text}, but the page has another size: it is taken to "
            f"be the whole sheet, at 1:{ratio:.0f}"
        )
    if printed and not any(math.isclose(ratio, own.ratio, rel_tol=_AGREES) for own in printed):
        yield Doubt(f"the page is read at 1:{ratio:.0f}, but its text states {_listed(printed)}")


def _listed(printed: list[PrintedScale]) -> str:
    return " and ".join(scale.text for scale in printed[:5])
