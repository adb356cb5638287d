"""PDF pages, rendered and then read as pictures."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.errors import InputError, import_extra
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.image import MOST_PIXELS, page_index, too_many_pixels
from bisub.placement.readers.picture import read_picture
from bisub.placement.readers.reading import Reading

_POINT = 0.0254 / 72  # Metres of paper.
_LONGEST_PAGE = 14_400  # Points, which is 200 inches.
_PIXEL = 0.025  # Metres of building to aim for.
_FEWEST_PIXELS, _MOST_PIXELS = 1_500_000, 6_000_000


def read_pdf(path: Path, reading: Reading) -> FloorPlan:
    reading.allow(path, "a PDF", "scale", "width", "between", "style", "page")
    pdfium = import_extra("pypdfium2", "pdf")
    try:
        with pdfium.PdfDocument(path) as document:
            page = document[page_index(path, reading.page, len(document))]
            size = page.get_size()
            if max(size) > _LONGEST_PAGE:
                raise InputError(f"{path} is past the limit of 200 inches a side: crop the page")
            density = _scan_density(path, page, pdfium)
            point = _metres_a_point(path, reading, density or 1.0)
            wanted = math.prod(size) * (point / _PIXEL) ** 2 if point else _MOST_PIXELS
            pixels = min(max(wanted, _FEWEST_PIXELS), _MOST_PIXELS)
            zoom = density or math.sqrt(pixels / math.prod(size))
            # The renderer rounds sizes up, and one pixel too many would blur a scan.
            bitmap = page.render(scale=zoom * (1 - 1e-6), grayscale=True)
            grey = np.array(bitmap.to_pil().convert("L"))
    except pdfium.PdfiumError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return read_picture(path, grey, point and point / zoom, reading)


def _scan_density(path: Path, page: Any, pdfium: Any) -> float | None:
    """Pixels a point, if the page is one picture."""
    images = list(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    pixels = [math.prod(image.get_px_size()) for image in images]
    if sum(pixels) > MOST_PIXELS:
        raise too_many_pixels(path)
    if len(images) != 1:
        return None
    matrix = images[0].get_matrix()
    covered = abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return math.sqrt(pixels[0] / covered) if covered > 0.5 * math.prod(page.get_size()) else None


def _metres_a_point(path: Path, reading: Reading, density: float) -> float | None:
    if isinstance(reading.scale, str):
        return _POINT * float(reading.scale.removeprefix("1:"))
    if length := reading.scale or reading.measured:
        return length * density
    if reading.width is None:
        raise InputError(
            f"{path} needs a scale: give --scale (such as 1:100), --width or --between"
        )
    return None
