"""PDF pages, rendered and then read as pictures."""

from pathlib import Path

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.pdf.page import open_page
from bisub.placement.readers.raster.picture import read_picture
from bisub.placement.readers.reading import Reading

_POINT = 0.0254 / 72  # Metres of paper.


def read(path: Path, reading: Reading) -> FloorPlan:
    with open_page(path, reading.page) as page:
        point = _metres_per_point(path, reading, page.scan_pixel or (1.0, 1.0))
        grey, zoom = page.render(point)
    return read_picture(path, grey, point and point / zoom, reading)


def _metres_per_point(path: Path, reading: Reading, pixel: tuple[float, float]) -> float | None:
    """The scale, or `None` if only the building's width is given.

    `pixel` is the width and height, in points, of the pixel that `scale` and `between` count in.
    """
    if isinstance(reading.scale, str):
        return _POINT * float(reading.scale.removeprefix("1:"))
    if length := reading.scale or reading.measured(aspect=pixel[1] / pixel[0]):
        return length / pixel[0]
    if reading.width is None:
        raise InputError(
            f"{path} needs a scale: give `scale` (such as 1:100), `width` or `between`"
        )
    return None
