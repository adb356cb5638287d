"""The lines of text on a PDF page, and where a viewer shows them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pypdfium2 import raw

from bisub.placement.readers.room_labels import PlacedText

_MOST_CHARACTERS = 200_000
_WIDEST_SPACE = 1.5  # From centre to centre, in heights of a letter.


def page_lines(page: Any, unit: float) -> list[PlacedText]:
    """Each line, in points from the lower-left corner. The page has `unit` points to its unit."""
    left, bottom, right, top = page.get_bbox()
    lines = []
    for letters in _runs(page.get_textpage()):
        x, y, height = np.mean([letter[1:] for letter in letters], axis=0).tolist()
        x, y, across, up = x - left, y - bottom, right - left, top - bottom
        if 0 <= x <= across and 0 <= y <= up:
            for _ in range(page.get_rotation() // 90):
                x, y, across, up = y, across - x, up, across
            text = "".join(letter.text for letter in letters)
            lines.append(PlacedText(text, x * unit, y * unit, height * unit))
    return lines


def _runs(text: Any) -> Iterator[list[PlacedText]]:
    """The letters, in runs that end at a line's end or a wide gap."""
    run: list[PlacedText] = []
    space = ""
    for index in range(min(text.count_chars(), _MOST_CHARACTERS)):
        character = chr(raw.FPDFText_GetUnicode(text, index))
        if character.isspace() or not character.isprintable():
            space += character
            continue
        left, bottom, right, top = text.get_charbox(index, loose=True)
        sideways = abs(math.sin(raw.FPDFText_GetCharAngle(text, index))) > 0.7
        height = right - left if sideways else top - bottom
        letter = PlacedText(character, (left + right) / 2, (bottom + top) / 2, height)
        if run and ("\n" in space or math.dist(run[-1][1:3], letter[1:3]) > _WIDEST_SPACE * height):
            yield run
            run = []
        run.append(letter._replace(text=f" {character}") if run and space else letter)
        space = ""
    if run:
        yield run
