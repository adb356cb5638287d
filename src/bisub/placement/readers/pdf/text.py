"""The lines of text on a PDF page, and where a viewer shows them."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdfium2 import raw

from bisub.placement.readers.room_labels import LINE_SPACING, PlacedText

_MOST_CHARACTERS = 200_000
# In heights of a letter: from centre to centre along a line, and off it.
_WIDEST_STEP, _OFF_LINE = 1.5, 0.5


@dataclass
class _Line:
    """Letters in a row. Places and the direction of writing are complex numbers, x + iy."""

    text: str
    first: complex
    last: complex
    along: complex
    height: float

    @property
    def centre(self) -> complex:
        return (self.first + self.last) / 2

    def goes_on_at(self, place: complex) -> bool:
        step = (place - self.last) / self.along / max(self.height, 1e-9)
        return abs(step.real) < _WIDEST_STEP and abs(step.imag) < _OFF_LINE


def page_lines(page: Any, unit: float) -> list[PlacedText]:
    """Each line, in points from the lower-left corner. The page has `unit` points to its unit."""
    left, bottom, right, top = page.get_bbox()
    shown = []
    for line in _top_down(_lines(page.get_textpage())):
        x, y = line.centre.real - left, line.centre.imag - bottom
        across, up = right - left, top - bottom
        if 0 <= x <= across and 0 <= y <= up:
            for _ in range(page.get_rotation() // 90):
                x, y, across, up = y, across - x, up, across
            shown.append(PlacedText(line.text, x * unit, y * unit, line.height * unit))
    return shown


def _lines(text: Any) -> list[_Line]:
    """The lines, told by where the letters lie, since PDFium's own breaks fail on turned text."""
    lines: list[_Line] = []
    space = ""
    for index in range(min(text.count_chars(), _MOST_CHARACTERS)):
        letter = chr(raw.FPDFText_GetUnicode(text, index))
        if letter.isspace() or not letter.isprintable():
            space = " " if letter in " \xa0" else space
            continue
        left, bottom, right, top = text.get_charbox(index, loose=True)
        place = complex(left + right, bottom + top) / 2
        if lines and lines[-1].goes_on_at(place):
            lines[-1].text += space + letter
            lines[-1].last = place
        else:
            along = cmath.rect(1, -raw.FPDFText_GetCharAngle(text, index))
            height = right - left if abs(along.imag) > abs(along.real) else top - bottom
            lines.append(_Line(letter, place, place, along, height))
        space = ""
    return lines


def _top_down(lines: list[_Line]) -> Iterator[_Line]:
    """The lines, with those of each paragraph in the order in which they are read."""
    paragraphs: list[list[_Line]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if before is None or abs(line.centre - before.centre) > LINE_SPACING * line.height:
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        yield from sorted(paragraph, key=lambda line: -(line.centre / line.along).imag)
