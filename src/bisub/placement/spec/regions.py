"""Parts of a floor that the user marks: zones with their own rules, and corrections to the plan."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from bisub.core.arrays import Bools, Floats
from bisub.core.errors import InputError, unknown
from bisub.core.validation import real_number
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.spec.checks import Point, checked_name, counted, points, positive, settle

Kind = Literal["wall", "erase", "glass"]

_DARK = 200


@dataclass(frozen=True, eq=False)
class Zone:
    """An area with its own rules. Where zones overlap, the last to state a rule decides it.

    Args:
        polygon: Its corners in metres. A cell belongs to it when its centre does.
        mask: Instead, a boolean array or a picture painted dark, laid over the whole plan.
        priority: What a square metre here counts for. 0 means that it need not be covered.
        seen_by: How many sensors must see a point before it counts as covered.
        mount: False keeps new sensors out.
        floor: The name of its floor. By default it is on every floor.
    """

    name: str
    polygon: Sequence[Point] = ()
    _: KW_ONLY
    mask: Any = field(default=None, repr=False)
    priority: float | None = None
    seen_by: int | None = None
    mount: bool | None = None
    floor: str | None = None

    def __post_init__(self) -> None:
        of = f"of zone {checked_name(self.name, 'a zone')!r}"
        settle(self, polygon=points(self.polygon, f"polygon {of}", least=3))
        if bool(self.polygon) == (self.mask is not None):
            raise InputError(f"give either the polygon or the mask {of}")
        if self.priority is not None:
            settle(self, priority=real_number(self.priority, f"priority {of}"))
        if self.seen_by is not None:
            settle(self, seen_by=counted(self.seen_by, f"seen_by {of}", least=1))
        if self.mount not in (None, True, False):
            raise InputError(f"mount {of} must be true or false, not {self.mount!r}")

    def cells(self, plan: FloorPlan) -> Bools:
        if self.polygon:
            return _inside(self.polygon, plan)
        return _painted(self.mask, plan, f"the mask of zone {self.name!r}")


@dataclass(frozen=True, eq=False)
class Correction:
    """Add a wall, erase one, or mark glass, which sight passes but which is not floor.

    It is a `polygon`, or a `line` through two or more points that is `thickness` metres wide.
    """

    kind: Kind
    line: Sequence[Point] = ()
    _: KW_ONLY
    polygon: Sequence[Point] = ()
    thickness: float = 0.1
    floor: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise unknown("kind of correction", self.kind, get_args(Kind))
        settle(
            self,
            line=points(self.line, "the line of a correction", least=2),
            polygon=points(self.polygon, "the polygon of a correction", least=3),
            thickness=positive(self.thickness, "the thickness of a correction"),
        )
        if bool(self.line) == bool(self.polygon):
            raise InputError("give either the line or the polygon of a correction")

    def applied_to(self, plan: FloorPlan) -> FloorPlan:
        if self.line:
            cells = _along(self.line, self.thickness, plan)
        else:
            cells = _inside(self.polygon, plan)
            if self.kind == "wall":  # A polygon thinner than a cell must still block sight.
                cells |= _along([*self.polygon, self.polygon[0]], 0.0, plan)
        if not cells.any():
            x, y = (self.line or self.polygon)[0]
            raise InputError(f"the {self.kind} correction at ({x:g}, {y:g}) is off the plan")
        if self.kind == "erase":
            return replace(plan, floor=plan.floor | (cells & ~plan.outside))
        glass = plan.glass | cells if self.kind == "glass" else plan.glass & ~cells
        return replace(plan, floor=plan.floor & ~cells, glass=glass, outside=plan.outside & ~cells)


def _on_grid(corners: Sequence[Point], plan: FloorPlan) -> Floats:
    return np.column_stack(plan.to_grid(*np.transpose(corners))).round(9)


def _inside(polygon: Sequence[Point], plan: FloorPlan) -> Bools:
    """A cell is inside when an odd number of edges cross its row to the left of its centre."""
    height, width = plan.shape
    corners = _on_grid([*polygon, polygon[0]], plan)
    crossed = np.zeros((height, width + 1), dtype=bool)
    for (row_a, col_a), (row_b, col_b) in pairwise(corners):
        row = np.arange(*np.ceil(sorted([row_a, row_b])).clip(0, height).astype(int))
        if len(row):
            col = col_a + (row - row_a) / (row_b - row_a) * (col_b - col_a)
            crossed[row, np.ceil(col).clip(0, width).astype(int)] ^= True
    return np.asarray(np.logical_xor.accumulate(crossed, axis=1)[:, :width])


def _along(line: Sequence[Point], thickness: float, plan: FloorPlan) -> Bools:
    """The cells within half the thickness of a line, and never so few that sight slips through."""
    radius = max(thickness / plan.cell / 2, 0.5) + 1e-9
    cells = np.zeros(plan.shape, dtype=bool)
    for a, b in pairwise(_on_grid(line, plan)):
        top, left = np.floor(np.minimum(a, b) - radius).clip(0, plan.shape).astype(int)
        bottom, right = np.ceil(np.maximum(a, b) + radius + 1).clip(0, plan.shape).astype(int)
        down, across = np.arange(top, bottom)[:, None] - a[0], np.arange(left, right) - a[1]
        fall, run = b - a
        share = ((down * fall + across * run) / (fall**2 + run**2 or 1)).clip(0, 1)
        cells[top:bottom, left:right] |= (
            np.hypot(down - share * fall, across - share * run) <= radius
        )
    return cells


def _painted(mask: Any, plan: FloorPlan, name: str) -> Bools:
    if not isinstance(mask, str | PathLike):
        array = np.asarray(mask)
        if array.dtype != bool or array.shape != plan.shape:
            raise InputError(f"{name} must be a boolean array of shape {plan.shape}")
        return array
    from bisub.placement.readers.image import read_grey

    dark = read_grey(Path(mask)) < _DARK
    stretch = np.divide(dark.shape, plan.shape)
    if np.ptp(stretch) > 0.02 * stretch.max():
        raise InputError(
            f"{name} is {dark.shape[1]} × {dark.shape[0]} pixels, but must have the proportions "
            f"of the plan, {plan.shape[1]} × {plan.shape[0]}"
        )
    rows, cols = (
        ((np.arange(n) + 0.5) * k).astype(int) for n, k in zip(plan.shape, stretch, strict=True)
    )
    return np.asarray(dark[np.ix_(rows, cols)])
