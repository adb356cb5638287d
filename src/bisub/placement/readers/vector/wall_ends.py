"""Finds where walls end: where an outline turns back on itself within a wall's thickness.

A point is a complex number: its row, and i times its column.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats
from bisub.placement.geometry.contours import outlines
from bisub.placement.geometry.masks import dilate

# In metres: the thickest wall, the longest column, and the stretches of face that give a heading.
THICKEST_END, _LONGEST_COLUMN, _SHORT_FACE, _LONG_FACE = 0.95, 1.0, 0.3, 0.8


class WallEnd(NamedTuple):
    """The end of a wall.

    Attributes:
        tip: Its middle.
        heading: The unit vector along which it points.
        thickness: In cells.
        is_stubby: Whether its faces are so short that it may be the side of a pier.
    """

    tip: Floats
    heading: Floats
    thickness: float
    is_stubby: bool


def wall_ends(solid: Bools, cell: float) -> list[WallEnd]:
    ends = []
    solid = dilate(solid, 1)  # Then even a wall of one line has two faces and an end.
    for loop in outlines(solid):
        if len(loop) > 2 and np.ptp(loop, axis=0).max() * cell >= _LONGEST_COLUMN:
            corners = np.append(loop, loop[:1], axis=0) @ (1, 1j)
            along = np.append(0, np.abs(np.diff(corners)).cumsum())
            ends += _turns(np.asarray(np.interp(np.arange(along[-1]), along, corners)), cell)
    # The back of a recess turns in the same way, with no wall behind it.
    behind = [np.rint(tip).astype(int).clip(0, np.subtract(solid.shape, 1)) for tip, *_ in ends]
    return [end for end, (row, column) in zip(ends, behind, strict=True) if solid[row, column]]


def _turns(ring: NDArray[np.complex128], cell: float) -> list[WallEnd]:
    """The hairpin turns of an outline whose points are one cell apart."""
    fit, is_sure = np.zeros(len(ring)), np.zeros(len(ring), dtype=bool)
    headings, middles, thickness = np.zeros_like(ring), np.zeros_like(ring), np.zeros(len(ring))
    for half in range(2, round(THICKEST_END / 2 / cell) + 4):
        left, right = np.roll(ring, half), np.roll(ring, -half)
        middle = (left + right) / 2
        flat = np.flatnonzero(np.abs(left - right) >= 1.8 * half - 3.5)
        sure = max(min(2 * half - 4, _SHORT_FACE / cell), half, 4)
        for face in (max(half - 1, 3), sure, max(_LONG_FACE / cell, 5)):
            back = half + round(face)
            one, other = (
                left[flat] - ring[(flat - back) % len(ring)],
                right[flat] - ring[(flat + back) % len(ring)],
            )
            parallel = (np.abs(one - other) < 1.1 + face / 30) & (np.abs(one) > 0.9 * round(face))
            at, heading = flat[parallel], (one + other)[parallel]
            across = (left[at] - right[at]) / heading * np.abs(heading)
            score = face - np.abs(across.real) - np.abs(one - other)[parallel] + 3
            better = (np.abs(across.real) < 1.5) & (score > fit[at])
            at = at[better]
            is_sure[at] |= face >= sure
            fit[at], headings[at], middles[at] = score[better], heading[better], middle[at]
            thickness[at] = np.abs(across.imag[better])
    found, ends = np.flatnonzero(fit), []
    for run in np.split(found, np.flatnonzero(np.diff(found) > 3) + 1) if len(found) else []:
        best = run[fit[run].argmax()]
        heading = np.array([headings[best].real, headings[best].imag])
        heading[np.abs(heading) < 1.5] = 0  # Square, but for rounding.
        unit = complex(*heading) / np.hypot(*heading)
        tip = middles[best] + unit * (((ring[best] - middles[best]) / unit).real - 1)
        ends.append(
            WallEnd(
                np.array([tip.real, tip.imag]),
                np.array([unit.real, unit.imag]),
                thickness[best] - 2,
                not is_sure[run].any(),
            )
        )
    return ends
