"""The points of the commonest DXF entities, found many times faster than through ezdxf's paths."""

import math
from typing import Any

import numpy as np

from bisub.core.arrays import Floats

_STEP = math.radians(5)  # A chord then strays from its arc by a thousandth of the radius.
_POINTS_PER_SPAN = 8


def curve_points(entity: Any) -> Floats | None:
    """Points along an entity, or `None` unless it is of a plain kind and lies flat."""
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "SPLINE":
        return _spline(entity)
    if kind not in ("ARC", "CIRCLE", "ELLIPSE", "LWPOLYLINE") or dxf.extrusion != (0, 0, 1):
        return None
    if kind == "LWPOLYLINE":
        rows = np.reshape(entity.lwpoints.values, (-1, 5))  # x, y, two widths and a bulge.
        if rows[:, 2:].any() or dxf.const_width:
            return None
        return np.concatenate([rows[:, :2], rows[: int(entity.closed), :2]])
    if kind == "ELLIPSE":
        start, stop, major = dxf.start_param, dxf.end_param, complex(*dxf.major_axis.vec2)
    else:
        start, stop = np.radians([dxf.start_angle, dxf.end_angle]) if kind == "ARC" else (0, 0)
        major = complex(abs(dxf.radius))
    if not math.isfinite(stop - start):
        return None
    if kind == "ARC" and start == stop:
        return np.zeros((0, 2))
    sweep = (stop - start - 1e-9) % math.tau
    count = math.ceil(sweep / _STEP)
    turns = start + np.arange(count + 1) * (sweep / max(count, 1))
    ratio = dxf.ratio if kind == "ELLIPSE" else 1
    points = complex(*dxf.center.vec2) + major * (np.cos(turns) + 1j * ratio * np.sin(turns))
    return np.asarray(points.view(np.float64).reshape(-1, 2))


def _spline(entity: Any) -> Floats | None:
    from scipy.interpolate import BSpline

    degree, knots = entity.dxf.degree, np.array(entity.knots, dtype=np.float64)
    controls = np.array(entity.control_points, dtype=np.float64).reshape(-1, 3)
    if not 0 < degree < len(controls) == len(knots) - degree - 1 or (np.diff(knots) < 0).any():
        return None
    controls[:, 2] = 1
    if len(entity.weights) == len(controls):
        controls *= np.array(entity.weights)[:, None]
    spans = np.unique(knots[degree:-degree])
    steps = np.arange((len(spans) - 1) * _POINTS_PER_SPAN + 1) / _POINTS_PER_SPAN
    points = BSpline.construct_fast(knots, controls, degree)(
        np.interp(steps, np.arange(len(spans)), spans)
    )
    return np.asarray(points[:, :2] / points[:, 2:])
