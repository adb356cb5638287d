"""What a PDF page holds, and how finely to render it so that none of it is lost."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.placement.geometry.masks import bounds
from bisub.placement.readers.limits import MOST_PIXELS, require_pixels
from bisub.placement.readers.pdf.text import page_lines
from bisub.placement.readers.raster.decode import Pixels, page_index
from bisub.placement.readers.room_labels import PlacedText

_LONGEST_PAGE = 14_400  # The format's own limit, in the page's units.
_DEEPEST = 100  # Forms in forms. PDFium itself stops sooner.
_PIXEL = 0.025  # Metres of building to aim for.
_FEWEST_PIXELS, _USUAL_PIXELS, _MOST_PIXELS = 1_500_000, 6_000_000, 24_000_000
_LEAST_SCAN = 10_000  # Pixels. A smaller image under vectors is decoration.
_LEAST_SEEN = 0.05  # Of the page, that a scan spans once it is clipped.
_SMOOTH = 10  # Grey levels between neighbours in a tint.


class _Placed(NamedTuple):
    """An image on the page: how many pixels, their size in points, and its share of the page."""

    image: Any
    pixels: int
    pixel: tuple[float, float]
    cover: float


class PdfPage:
    """A page as a viewer shows it: cropped, turned, clipped and without its hidden layers.

    Attributes:
        size: Its width and height in points of 1/72 inch.
        scan_pixel: The width and height in points of a pixel of the scan that fills it, if any.
    """

    def __init__(self, path: Path, document: Any, index: int) -> None:
        self._path, self._page = path, document[index]
        width, height = self._page.get_size()
        if max(width, height) > _LONGEST_PAGE:
            raise InputError(f"{path} is past the limit of 200 inches a side: crop the page")
        require_memory(3 * path.stat().st_size, f"reading {path}", "save the one page by itself")
        self._unit = _user_unit(document, index)
        self.size = width * self._unit, height * self._unit
        images, self._has_vectors = self._contents()
        require_pixels(path, sum(placed.pixels for placed in images))
        if self._has_vectors:
            tints = [placed for placed in images if _is_tint(placed)]
            self._show(tints, False)  # It is the paper's colour, and would pass for the outside.
            images = [placed for placed in images if placed not in tints]
        self.scan_pixel = self._scan_pixel(images)

    def lines(self) -> list[PlacedText]:
        """The lines of its text, in points from its lower-left corner."""
        return page_lines(self._page, self._unit)

    def render(self, point: float | None) -> tuple[Pixels, float]:
        """The page in RGB, and its pixels per point. `point` is metres per point, if known."""
        area = math.prod(self.size)
        wanted = area * (point / _PIXEL) ** 2 if point else _USUAL_PIXELS
        zoom = math.sqrt(min(max(wanted, _FEWEST_PIXELS), _MOST_PIXELS) / area)
        enlarged = False
        if self.scan_pixel:
            # A scan keeps its pixels, each cut in whole parts where vectors need finer ones.
            density = 1 / min(self.scan_pixel)
            needed = min(zoom, point / _PIXEL) if point else zoom
            parts = max(1, round(needed / density)) if self._has_vectors else 1
            zoom = min(parts * density, math.sqrt(MOST_PIXELS / area) * (1 - 1e-9))
            enlarged = zoom * max(self.scan_pixel) > 1.01
        require_pixels(self._path, area * zoom**2)
        return self._rgb(zoom, no_smoothimage=enlarged), zoom

    def _rgb(self, zoom: float, **options: bool) -> Pixels:
        # The renderer rounds sizes up, and one pixel too many would blur a scan.
        scale = zoom * self._unit * (1 - 1e-6)
        return np.array(self._page.render(scale, **options).to_pil().convert("RGB"))

    def _contents(self) -> tuple[list[_Placed], bool]:
        """The images that lie on the page, through any forms, and whether it has paths too."""
        images, has_vectors = [], False
        to_page = [pdfium.PdfMatrix()]  # For each level of forms.
        for item in self._page.get_objects(max_depth=_DEEPEST):
            has_vectors |= item.type == raw.FPDF_PAGEOBJ_PATH
            if item.type in (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_IMAGE):
                matrix = item.get_matrix().multiply(to_page[item.level])
                if item.type == raw.FPDF_PAGEOBJ_FORM:
                    to_page[item.level + 1 :] = [matrix]
                elif placed := self._placed(item, matrix):
                    images.append(placed)
        return images, has_vectors

    def _placed(self, image: Any, matrix: Any) -> _Placed | None:
        columns, rows = image.get_px_size()
        box, page = np.array(matrix.on_rect(0, 0, 1, 1)), np.array(self._page.get_bbox())
        seen = np.minimum(box[2:], page[2:]) - np.maximum(box[:2], page[:2])
        if not (seen.min() > 0 and columns and rows and matrix.a * matrix.d != matrix.b * matrix.c):
            return None
        across = math.hypot(matrix.a, matrix.b) * self._unit / columns
        down = math.hypot(matrix.c, matrix.d) * self._unit / rows
        sideways = (abs(matrix.b) > abs(matrix.a)) != (self._page.get_rotation() in (90, 270))
        cover = float(seen.prod() / (page[2:] - page[:2]).prod())
        return _Placed(image, columns * rows, (down, across) if sideways else (across, down), cover)

    def _scan_pixel(self, images: list[_Placed]) -> tuple[float, float] | None:
        """The size in points of a pixel of the scan that fills the page, if there is one.

        A scan may come in tiles or strips, or as sharp ink over a coarser background.
        """
        scans: list[list[_Placed]] = []
        for placed in sorted(images, key=lambda placed: min(placed.pixel)):
            if not scans or min(placed.pixel) > 1.02 * min(scans[-1][0].pixel):
                scans.append([])
            scans[-1].append(placed)
        covers = [sum(tile.cover for tile in tiles) for tiles in scans]
        for tiles, cover in zip(scans, covers, strict=True):
            if self._has_vectors:
                found = cover > 0.5 and sum(tile.pixels for tile in tiles) >= _LEAST_SCAN
            else:
                found = cover > 0.5 * min(max(covers), 1)
            alone = len(scans) == 1 and not self._has_vectors
            if found and (alone or self._is_seen(tiles)):
                return max(tiles, key=lambda tile: tile.cover).pixel
        return None

    def _is_seen(self, images: list[_Placed]) -> bool:
        """Whether the images show. PDFium does not say, so render with and without them."""
        zoom = 200 / max(self.size)
        self._show(images, False)
        without = self._rgb(zoom)
        self._show(images, True)
        changed = (self._rgb(zoom) != without).any(axis=2)
        return bool(changed.any() and changed[bounds(changed)].size > _LEAST_SEEN * changed.size)

    def _show(self, images: list[_Placed], shown: bool) -> None:
        for placed in images:
            raw.FPDFPageObj_SetIsActive(placed.image, shown)


@contextmanager
def open_page(path: Path, number: int | None) -> Iterator[PdfPage]:
    """One page, counted from 1. With no `number`, the file must have just one."""
    try:
        with pdfium.PdfDocument(path) as document:
            yield PdfPage(path, document, page_index(path, number, len(document)))
    except pdfium.PdfiumError as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _is_tint(placed: _Placed) -> bool:
    """Whether the image is a broad, light wash with nothing drawn in it."""
    if placed.cover < 0.25:
        return False
    grey = np.asarray(placed.image.get_bitmap().to_pil().convert("L"))
    if grey.min() < 128:
        return False
    steps = (np.abs(np.diff(grey.astype(np.int16), axis=axis)).max(initial=0) for axis in (0, 1))
    if max(steps) > _SMOOTH * (1 if placed.pixels >= _LEAST_SCAN else 4):
        return False
    # An image with a soft mask has its drawing in what it leaves clear.
    shown = placed.image.get_bitmap(render=True, scale_to_original=False).to_pil()
    return bool(np.mean(np.asarray(shown.convert("RGBA"))[..., 3] > 0) > 0.9)


def _user_unit(document: Any, index: int) -> float:
    """Points in one unit of the page, which large sheets set above 1.

    PDFium neither applies nor reports it. But it saves a copy of the page with plain, unencrypted
    dictionaries, however the original was packed.
    """
    saved = io.BytesIO()
    with pdfium.PdfDocument.new() as copy:
        copy.import_pages(document, [index])
        copy.save(saved)
    text = saved.getbuffer()
    found = re.search(rb"/UserUnit\s+([\d.]+)(\s+0\s+R)?", text)
    if found and found[2]:
        found = re.search(rb"\n" + found[1] + rb" 0 obj\s+([\d.]+)", text)
    return (float(found[1]) if found else 0.0) or 1.0
