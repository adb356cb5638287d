"""A drawing's ink, sorted by shape. Sizes are in metres."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import closing, dilate, erode, larger_than, opening
from bisub.placement.readers.heuristics.strokes import straight
from bisub.placement.readers.raster.decode import Greys
from bisub.placement.readers.raster.pieces import Pieces

THINNEST = 0.07  # Of a wall; pens are finer.
CAVITY = 0.45  # The most space between a wall's two lines.
STUB = 0.5  # The shortest wall.
PAST_A_DOOR = 1.3  # Longer than a door's leaf or a letter.
PAST_FURNITURE = 3.0
_HATCH_CELL = 0.012  # Square metres.


class Ink:
    """A drawing's ink, sorted into letters, blocks, solid areas and straight lines."""

    def __init__(self, ink: Bools, darkness: Greys, cell: float) -> None:
        self.metre = 1 / cell
        self._darkness = darkness
        self._thinnest = max(2, THINNEST / cell)
        # Anti-aliasing would make a thin line look thick.
        crisp = ink & (darkness >= dilate(darkness, 1) // 2)
        pieces = Pieces.of(ink)
        small = pieces.length < PAST_A_DOOR / cell
        bars = pieces.count(crisp) > 0.8 * pieces.length * pieces.breadth
        filled = pieces.count(opening(ink, self._thinnest)) > 0.9 * pieces.area
        # A door's swing is as small as a title's letter, but holds far less ink for its size.
        sparse = (pieces.length > 0.7 / cell) & (pieces.area < 0.2 * pieces.length * pieces.breadth)
        self.letters = pieces.cells(small & ~bars & ~sparse & (pieces.breadth > 3))
        self.blocks = pieces.cells(small & bars & filled & (pieces.area > 0.04 / cell**2))
        self.ink = pieces.cells(~small)
        hatching = ~larger_than(~self.ink, _HATCH_CELL / cell**2)
        inner = erode(self.ink | hatching, 1)
        self.solid = opening((crisp & self.ink) | hatching | inner, self._thinnest)
        self.lines = self.runs(self.ink, PAST_A_DOOR)

    def runs(self, mask: Bools, metres: float) -> Bools:
        return straight(mask, metres * self.metre)

    def near(self, mask: Bools, metres: float) -> Bools:
        return dilate(mask, max(1, metres * self.metre))

    def hollow(self, lines: Bools, *, hatched: bool) -> Bools:
        """Pairs of `lines` side by side, with the cavity between them."""
        closed = closing(lines, CAVITY * self.metre)
        gaps = Pieces.of(closed & ~lines)
        sealed = hatched & (gaps.count(dilate(~closed, 1) & closed) == 0)
        # Bridging also fills the corner where two lines meet, but not for long.
        slim = gaps.length**2 > 4 * gaps.area
        cavity = gaps.cells(sealed | (slim & (gaps.length > STUB * self.metre)))
        return cavity | (lines & dilate(cavity, self._thinnest))

    @cached_property
    def unlabelled(self) -> Bools:
        """The lines that have no number written on them, as dimensions do."""
        beside = self.near(self.letters, 0.25) & ~dilate(self.solid, 1)
        labelled = straight(self.lines, PAST_A_DOOR * self.metre, through=beside)
        return self.lines & ~dilate(labelled, 1)

    @cached_property
    def weight(self) -> NDArray[np.float32]:
        """The width of the black line that would hold as much ink."""
        sigma = max(1.5, self._thinnest / 2)
        black = np.percentile(self._darkness[self.ink], 95)
        blur = ndimage.gaussian_filter(self._darkness, sigma, truncate=2.5)
        return np.asarray(blur * np.float32(sigma * np.sqrt(2 * np.pi) / black / self.metre))
