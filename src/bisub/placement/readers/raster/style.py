"""Tells a scan, in which the floor is painted white, from a drawing, which is ink on paper."""

from typing import Literal

import numpy as np
from scipy import ndimage

from bisub.core.arrays import Bools, Ints
from bisub.placement.geometry.masks import bounds, dilate, erode, filled, parts, rim
from bisub.placement.readers.raster.decode import Greys, Pixels
from bisub.placement.readers.raster.scan import UNEXPLORED

Style = Literal["scan", "scan on paper", "drawing"]

DULLEST_FLOOR = 215  # The grey level of a scan's floor. Paper may be duller.
OFF_WHITE = 16  # Grey levels below white that still pass for paper.
_SAME_SHADE = 10  # Grey levels.
_TINTED, _VIVID = 24, 60  # Levels between a pixel's strongest and weakest colour.
_ON_PAPER = 0.3  # The most of a sheet's edge that is inked.
_LEAST_BROAD = 0.25  # Of a scan's white, that is more than a pixel from its edge.
_LEAST_WORDS, _LEAST_LETTERS = 2, 4
_SAMPLE = 1000  # Pixels along the longer side, at most, that are looked at.
# Shares of the picture: in colour, and enclosed by lines that stand clear of its frame.
_MUCH_COLOUR, _MUCH_ENCLOSED = 0.03, 0.05


def guess_style(picture: Pixels, grey: Greys, white: int) -> Style:
    """What the picture is. A scan has no colour, and one flat shade outside its building."""
    # A robot's map may have free space all round its edge, but it has only three greys.
    if white == 254 and np.isin(grey[::3, ::3], (0, UNEXPLORED, 254)).all():
        return "scan"
    step = 1 + max(grey.shape) // _SAMPLE
    sample, colours = grey[::step, ::step], picture[::step, ::step]
    ink = sample < white - OFF_WHITE
    if white < DULLEST_FLOOR:
        return "drawing"
    if not ink.any():
        return "scan" if grey.min() >= 250 else "drawing"
    if _is_bare_grid(sample, ink) and not has_lettering(grey, white):
        return "scan"
    on_paper = rim(ink).mean() <= _ON_PAPER or _has_keyline(sample, ink)
    if on_paper:
        sample, colours = sample[bounds(ink)], colours[bounds(ink)]
    outside, paper = _flat_outside(sample, white, on_paper), sample >= white - OFF_WHITE
    # On a blueprint or a dark screen, all that is white is line.
    is_line = np.count_nonzero(erode(paper, 1)) <= _LEAST_BROAD * np.count_nonzero(paper)
    coloured = _is_coloured(colours, ~outside, _TINTED) or _is_coloured(colours, outside, _VIVID)
    if is_line or coloured:
        return "drawing"
    if not outside.any():
        # A drawing that is cropped to its walls has no outside either, but it has words.
        may_be_grid = ink.mean() < 0.7 and not on_paper
        return "scan" if may_be_grid and not has_lettering(grey, white) else "drawing"
    ground = max(int(np.median(sample)), 64)  # The flat shade may be dull paper.
    if _is_framed_sheet(sample, outside, paper) or has_lettering(grey, ground):
        return "drawing"
    return "scan on paper" if on_paper else "scan"


def has_lettering(grey: Greys, white: int) -> bool:
    """Whether there are words: rows of marks that nearly touch, of one height and unlike widths."""
    marks = parts(grey < 0.7 * white, corners=True)[0]
    boxes = np.array([(r.start, r.stop, c.start, c.stop) for r, c in ndimage.find_objects(marks)])
    if len(boxes) < _LEAST_WORDS * _LEAST_LETTERS:
        return False
    longest = max(grey.shape) / 12
    return (
        _count_words(boxes, longest) + _count_words(boxes[:, [2, 3, 0, 1]], longest) >= _LEAST_WORDS
    )


def _count_words(boxes: Ints, tallest: float) -> int:
    """The words that run across, among marks that are given by top, bottom, left and right."""
    heights, widths = boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2]
    letters = boxes[(heights >= 5) & (heights < tallest) & (widths < 2 * heights)]
    top, foot, left, right = letters[np.lexsort((letters[:, 2], letters[:, 1] // 2))].T
    gaps = left[1:] - right[:-1]
    joined = (np.abs(np.diff(foot)) <= 1) & (gaps >= -1) & (gaps < 0.5 * (foot - top)[1:])
    words = np.split(right - left, np.flatnonzero(~joined) + 1)
    return sum(len(word) >= _LEAST_LETTERS and np.ptp(word) > 1 for word in words)


def _has_keyline(grey: Greys, ink: Bools) -> bool:
    """Whether the edge is a thin, light line with paper just within it, as in a screenshot."""
    inset = 1 + min(ink.shape) // 100
    within = ink[inset:-inset, inset:-inset]
    return bool(within.size and np.median(rim(grey)) > 128 and rim(within).mean() < 0.1)


def _flat_outside(grey: Greys, white: int, on_paper: bool) -> Bools:
    """The pixels of the shade that runs along the edge, if it is somewhere too broad for a wall."""
    shaded = rim(grey)[rim(grey) < white - OFF_WHITE]
    level = int(np.bincount(shaded, minlength=1).argmax())
    alike = np.abs(grey.astype(np.int16) - level) <= _SAME_SHADE
    # On paper, the edge may well be the outer wall, and above all if it is dark.
    reach = max(grey.shape) / (20 if on_paper and level < 128 else 50)
    broad = erode(np.pad(alike, 1, constant_values=not on_paper), reach)
    return alike & (rim(alike).mean() > 0.3 and broad.any())


def _is_bare_grid(grey: Greys, ink: Bools) -> bool:
    """Whether it is walls in one shade that run off the edge, and that enclose next to nothing."""
    two_tones = np.count_nonzero(np.bincount(grey.ravel())) == 2
    return bool(two_tones and 0 < rim(ink).mean() <= _ON_PAPER and _enclosed(ink) < _MUCH_ENCLOSED)


def _enclosed(ink: Bools) -> float:
    """The share of the picture that lines enclose, if their small gaps are closed."""
    lines = dilate(ink, max(ink.shape) / 50)
    return float(np.mean(filled(lines) & ~lines))


def _is_coloured(picture: Pixels, within: Bools, least: int) -> bool:
    if picture.ndim == 2 or not within.any():
        return False
    return bool(np.mean(np.ptp(picture[within], axis=1) > least) > _MUCH_COLOUR)


def _is_framed_sheet(grey: Greys, outside: Bools, paper: Bools) -> bool:
    """Whether the shade only frames a sheet of paper, on which the building stands clear of it."""
    window = bounds(paper)
    frame = ~outside
    frame[window] = False
    walled = np.count_nonzero(frame & (grey < np.median(grey[outside]))) > max(grey.shape)
    ink = ~paper[window][2:-2, 2:-2]
    return bool(ink.size and not walled and not rim(ink).any() and _enclosed(ink) > _MUCH_ENCLOSED)
