"""What can be told of the lines on layers whose names say nothing."""

from collections import defaultdict

import numpy as np
import shapely

from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.shapes import Form, Shape

_LONG_LINE, _FREE_END = 8.0, 0.05  # Metres.
_LEAST_CROSSINGS = 3


def enclosing_layer(shapes: list[Shape]) -> str | None:
    """An unnamed layer that may hold the outer walls: a plain one that surrounds the walls."""
    walls = [shape.segments for shape in shapes if shape.role == Role.WALL]
    if not walls or not len(inner := np.concatenate(walls)):
        return None
    layers = defaultdict(list)
    for shape in shapes:
        if shape.role == Role.UNNAMED:
            layers[shape.layer].append(shape.segments)
    lines, play = shapely.multilinestrings(inner), np.ptp(inner, axis=(0, 1)).max() / 100
    for name, pieces in layers.items():
        if 0 < len(segments := np.concatenate(pieces)) <= max(len(inner), 20):
            outer = shapely.multilinestrings(segments)
            if outer.convex_hull.buffer(play).contains(lines) and outer.distance(lines) < play:
                return name
    return None


def without_grid_lines(shapes: list[Shape], unit: float) -> list[Shape]:
    """The shapes less a structural grid: long lines that cross others, and end on none of them."""
    lines = {
        (number, place): loop
        for number, shape in enumerate(shapes)
        if shape.role == Role.UNNAMED and shape.form == Form.LINES
        for place, loop in enumerate(shape.loops)
        if len(loop) == 2 and np.hypot(*(loop[1] - loop[0])) * unit > _LONG_LINE
    }
    if len(lines) <= _LEAST_CROSSINGS:
        return shapes
    ends = np.array(list(lines.values()))
    own = shapely.linestrings(ends)
    crossings = np.bincount(shapely.STRtree(own).query(own, "crosses")[0], minlength=len(own))
    pieces = np.concatenate([shape.segments for shape in shapes])
    pieces = pieces[np.linalg.norm(pieces[:, 1] - pieces[:, 0], axis=1) * unit > _LONG_LINE / 4]
    tips = shapely.points(ends.reshape(-1, 2))
    tip, piece = shapely.STRtree(shapely.linestrings(pieces)).query(
        tips, "dwithin", _FREE_END / unit
    )
    one, other = (np.diff(s, axis=1)[:, 0] @ (1, 1j) for s in (ends[tip // 2], pieces[piece]))
    is_grid = crossings >= _LEAST_CROSSINGS
    is_grid[tip[np.abs(np.sin(np.angle(one / other))) > 0.1] // 2] = False
    dropped = {key for key, drop in zip(lines, is_grid, strict=True) if drop}
    result = list(shapes)
    for number in sorted({number for number, _ in dropped}, reverse=True):
        shape = result.pop(number)
        if kept := [loop for n, loop in enumerate(shape.loops) if (number, n) not in dropped]:
            result.append(Shape.of(shape.role, kept)._replace(clips=shape.clips))
    return result
