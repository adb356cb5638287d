"""The cells that a sensor would see on open floor, as a few intervals a row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints

# A cell exactly at the range or on the cone's edge is inside, whatever rounding did to 8 / 0.05.
_SLACK = 1e-9


class Cone(NamedTuple):
    """A sensor's field of view on open floor: a sector of a ring.

    Lengths are in cells. Angles are in degrees, counter-clockwise from the grid's right.
    """

    far: float
    near: float = 0.0
    fov: float = 360.0
    heading: float = 0.0

    def holds(self, right: Ints, down: Ints) -> Bools:
        distance = np.hypot(right, down)
        inside = (distance <= self.far * (1 + _SLACK)) & (distance >= self.near * (1 - _SLACK))
        turn = (np.degrees(np.arctan2(-down, right)) - self.heading + 180) % 360 - 180
        return np.asarray(inside & ((np.abs(turn) <= self.fov / 2 + _SLACK) | (distance == 0)))

    def crossings(self, down: Ints) -> Floats:
        """For each row, the places where an edge of the cone may cross it."""
        far, near = (np.sqrt(np.maximum(r * r - down * down, 0.0)) for r in (self.far, self.near))
        sides = np.radians([self.heading - self.fov / 2, self.heading + self.fov / 2])
        slopes = [-math.cos(side) / (math.sin(side) or 1.0) for side in sides]
        return np.column_stack([-far, far, -near, near, down * slopes[0], down * slopes[1]])


def stencils(cones: Sequence[Cone], shape: tuple[int, int]) -> Ints:
    """`[cone, down + reach, k]` is the first and last column offset of a row's interval `k`.

    Unused intervals are empty. Nothing beyond a grid of this shape is listed.
    """
    far = math.ceil(min(max((cone.far for cone in cones), default=0), sum(shape)))
    reach, width = min(far, shape[0]), min(far, shape[1])
    down = np.arange(-reach, reach + 1)
    table = np.empty((len(cones), len(down), 4, 2), np.int64)
    table[...] = 1, 0
    most = 1
    for intervals, cone in zip(table, cones, strict=True):
        # Membership changes only at a crossing, so the cells beside those decide the whole row.
        crossings = cone._replace(far=min(cone.far, sum(shape))).crossings(down)
        probes = np.rint(crossings)[:, :, None] + (-1, 0, 1)
        right = np.sort(probes.clip(-width, width).astype(np.int64).reshape(len(down), -1))
        steps = np.diff(cone.holds(right, down[:, None]).view(np.int8), prepend=0, append=0)
        row, first = np.nonzero(steps == 1)
        stop = np.nonzero(steps == -1)[1]
        k = np.arange(len(row)) - np.searchsorted(row, row)
        intervals[row, k, 0], intervals[row, k, 1] = right[row, first], right[row, stop - 1]
        most = max(most, k.max(initial=0) + 1)
    return np.ascontiguousarray(table[:, :, :most])
