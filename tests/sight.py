"""The line-of-sight rule by brute force, in whole numbers, using none of the planner's code."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np


def in_sight(opaque, a, b):
    """Whether the segment between two cells' centres touches no opaque cell, corners included."""
    (top, bottom), (left, right) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    rows, cols = np.nonzero(opaque[top : bottom + 1, left : right + 1])
    down, across = b[0] - a[0], b[1] - a[1]
    # Within the segment's bounding box, it touches a square whose corners are not all on one side.
    side = (rows + top - a[0]) * across - (cols + left - a[1]) * down
    return not (2 * np.abs(side) <= abs(down) + abs(across)).any()


def view(opaque, site, far, near=0, fov=360, heading=0):
    """Lengths are in cells."""
    seen = np.zeros_like(opaque)
    for cell in np.argwhere(~opaque).tolist():
        up, right = site[0] - cell[0], cell[1] - site[1]
        if not near**2 - 1e-9 <= up**2 + right**2 <= far**2 + 1e-9:
            continue
        ahead = right * math.cos(math.radians(heading)) + up * math.sin(math.radians(heading))
        if ahead >= math.hypot(up, right) * math.cos(math.radians(fov / 2)) - 1e-9:
            seen[tuple(cell)] = in_sight(opaque, site, cell)
    return seen


def seen_by(plan, kind, sensor):
    """The floor that a sensor of this kind sees, from its `row`, `col` and `heading`."""
    cone = kind.range / plan.cell, kind.min_range / plan.cell, kind.fov, sensor.heading - plan.yaw
    return plan.floor & view(plan.opaque, (sensor.row, sensor.col), *cone)


def drawn(text):
    """A floor mask in which # is wall."""
    return np.array([[mark != "#" for mark in line] for line in text.split()])


def as_if_read(plan):
    return replace(plan, source=Path("plan.png"))
