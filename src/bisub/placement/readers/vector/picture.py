"""Draws a CAD drawing's shapes as a picture, for the network to read and for the client to see."""

import math
from functools import lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from bisub.placement.readers.limits import LONGEST_UNDERLAY
from bisub.placement.readers.vector.rasterize import CellGrid, rasterize
from bisub.placement.readers.vector.shapes import Form, Shape

FINEST_PIXEL, LARGEST_PICTURE = 0.025, 25_000_000
"""For the network: the metres per pixel that it needs, and the most pixels that it is given."""
FONT = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
_CAPITAL = 0.73  # The height of a capital letter, as a share of the font's size.
_LETTER_HEIGHTS = (3, 200)  # Pixels. Other text is not drawn.
_MOST_LETTERS = 120


def picture_of(shapes: list[Shape], unit: float, grid: CellGrid) -> NDArray[np.uint8]:
    """The shapes in black on white, with one pixel per cell of the grid."""
    lines = rasterize([shape for shape in shapes if shape.form != Form.TEXT], unit, grid)
    sheet = Image.fromarray(~lines * np.uint8(255))
    for shape in shapes:
        if shape.form == Form.TEXT:
            (x, y), (ahead_x, ahead_y) = (shape.points * unit - grid.origin) / grid.cell
            if 0 <= x < grid.columns and 0 <= y < grid.rows:
                _write(sheet, shape.text, (x, grid.rows - y), complex(ahead_x - x, ahead_y - y))
    return np.asarray(sheet)


def underlay_grid(grid: CellGrid) -> CellGrid:
    """The same ground in pixels of a size that suits an underlay."""
    zoom = min(2, LONGEST_UNDERLAY / max(grid.columns, grid.rows))
    return CellGrid(
        grid.origin, grid.cell / zoom, round(grid.columns * zoom) or 1, round(grid.rows * zoom) or 1
    )


def _write(sheet: Image.Image, text: str, centre: tuple[float, float], along: complex) -> None:
    if not _LETTER_HEIGHTS[0] <= abs(along) <= _LETTER_HEIGHTS[1]:
        return
    text, font = text[:_MOST_LETTERS], _font(round(abs(along) / _CAPITAL))
    stamp = Image.new("L", (math.ceil(font.getlength(text)) + 2, 2 * round(font.size)))
    ImageDraw.Draw(stamp).text((stamp.width / 2, stamp.height / 2), text, 255, font, "mm")
    degrees = math.degrees(math.atan2(along.imag, along.real))
    stamp = stamp.rotate(degrees, Image.Resampling.BILINEAR, expand=True)
    sheet.paste(0, (round(centre[0] - stamp.width / 2), round(centre[1] - stamp.height / 2)), stamp)


@lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, size)
