"""The plan of a 3D model: what stands below a horizontal cut, seen from above."""

from collections import Counter
from itertools import pairwise

import numpy as np

from bisub.core.arrays import Floats
from bisub.placement.readers.vector.layers import Role
from bisub.placement.readers.vector.shapes import Form, Shape

_CUT = 1.2  # Metres above the foot of the walls, so that it passes under the lintels of doors.
_LINTEL = 1.5  # Metres. A taller piece above the cut is a wall of another level.
_SLAB = 0.2  # The share of the drawing above which a face is a floor, and not a wall's base.


def sectioned(
    shapes: list[Shape], walls: Role, unit: float, area: float
) -> tuple[list[Shape], list[str]]:
    """The shapes with their faces made flat, and any doubts. `area` is the drawing's, in units."""
    models = [shape for shape in shapes if shape.form == Form.FACES]
    flat = [shape for shape in shapes if shape.form != Form.FACES]
    faces = [face for shape in models if shape.role == walls for face in shape.loops]
    spans = np.array([np.ptp(face, axis=0) for face in faces]).reshape(-1, 3)
    upright = np.hypot(spans[:, 0], spans[:, 1]) * spans[:, 2] * (spans[:, 2] * unit > 0.01)
    cut, doubts = np.inf, []
    if upright.any():
        feet = np.array([face[:, 2].min() for face in faces])
        # Just under the median passes over foundations, and takes the lower of two storeys.
        foot = np.quantile(feet, 0.4, weights=upright, method="inverted_cdf")
        cut = foot + _CUT / unit
        if ((feet > cut) & (spans[:, 2] * unit > _LINTEL)).any():
            doubts.append(f"the 3D walls are cut at z = {cut * unit:.2f} m; any above are left out")
    return flat + [part for shape in models for part in _below(shape, cut, area)], doubts


def _below(shape: Shape, cut: float, area: float) -> list[Shape]:
    patches, lines = [], []
    slab_edges: Counter[tuple[tuple[float, ...], ...]] = Counter()
    for face in shape.loops:
        if face[:, 2].min() > cut:
            continue
        if face[:, 2].max() > cut:
            lines += [
                _up_to(cut, *edge) for edge in pairwise(face) if min(p[2] for p in edge) <= cut
            ]
        elif _area(face) > _SLAB * area:
            slab_edges.update(tuple(sorted(edge)) for edge in pairwise(map(tuple, face)))
        else:
            patches.append(face[:, :2])
    # An edge that two faces of a slab share is only where it was cut into triangles.
    lines += [np.array(edge)[:, :2] for edge, count in slab_edges.items() if count == 1]
    return [
        Shape.of(shape.role, loops, form)._replace(clips=shape.clips, layer=shape.layer)
        for loops, form in [(patches, Form.PATCHES), (lines, Form.LINES)]
        if loops
    ]


def _up_to(cut: float, first: Floats, second: Floats) -> Floats:
    low, high = (first, second) if first[2] < second[2] else (second, first)
    if high[2] > cut:
        high = low + (high - low) * (cut - low[2]) / (high[2] - low[2])
    return np.array([low[:2], high[:2]])


def _area(face: Floats) -> float:
    x, y = (face[:, :2] - face[0, :2]).T
    return abs(float(x[:-1] @ y[1:] - x[1:] @ y[:-1])) / 2
