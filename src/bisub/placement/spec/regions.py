"""Parts of a floor that the user marks: zones with their own rules, and corrections to the plan."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import GetPydanticSchema

from bisub.core.arrays import Bools, Floats
from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.spec.checks import Name, Point, Polygon, Polyline
from bisub.placement.validation import NonNegative, Positive, PositiveWhole, Spec

# A mask can be checked only against its plan, so pydantic lets any value through.
Mask = Annotated[ArrayLike | PathLike[str] | None, GetPydanticSchema(lambda _, of: of(Any))]

_DARK = 200


@dataclass(frozen=True, eq=False)
class Zone(Spec):
    """An area of the floor with its own needs, whose coverage is also reported by itself.

    Where zones overlap, the last one to give `priority`, `seen_by` or `mount` decides it.

    Args:
        name: What the outputs call it.
        polygon: Its corners in metres. A cell belongs to it when its centre does.
        mask: Instead, a boolean array, or the path of a picture in which the zone is painted dark.
            Either is laid over the whole plan.
        priority: What a square metre here counts for. 0 means that it need not be covered.
        seen_by: How many sensors must see a point before it counts as covered.
        mount: False keeps new sensors out.
        floor: The name of its floor. By default it is on every floor.

    Raises:
        InputError: If a value is not valid, or there is not exactly one of `polygon` and `mask`.

    Examples:
        >>> vault = Zone("vault", [(0, 0), (2, 0), (2, 3), (0, 3)], priority=5)
        >>> int(vault.cells(FloorPlan(np.ones((4, 4), dtype=bool))).sum())
        6
    """

    name: Name
    polygon: Polygon = ()
    _: KW_ONLY
    mask: Mask = field(default=None, repr=False)
    priority: NonNegative | None = None
    seen_by: PositiveWhole | None = None
    mount: bool | None = None
    floor: str | None = None

    def __post_init__(self) -> None:
        self._validate(owner := f"zone {self.name!r}")
        if bool(self.polygon) == (self.mask is not None):
            raise InputError(f"give either the polygon or the mask of {owner}")

    def cells(self, plan: FloorPlan) -> Bools:
        """The cells of the plan that lie in the zone, whether or not they are floor."""
        if self.polygon:
            return _inside(self.polygon, plan)
        return _painted(self.mask, plan, f"the mask of zone {self.name!r}")


@dataclass(frozen=True, eq=False)
class Correction(Spec):
    """A change to a plan as it was read, along a line or over a polygon.

    Args:
        kind: "wall" adds a wall. "erase" turns wall and glass into floor. "glass" lets sight
            through, but is not floor.
        line: Two or more points, in metres.
        polygon: Instead, the corners of an area.
        thickness: The line's width in metres.
        floor: The name of its floor. By default it is on every floor.

    Raises:
        InputError: If a value is not valid, or there is not exactly one of `line` and `polygon`.

    Examples:
        >>> hall = FloorPlan(np.ones((4, 5), dtype=bool))
        >>> Correction("wall", [(2.5, 0), (2.5, 4)]).applied_to(hall).area
        16.0
    """

    kind: Literal["wall", "erase", "glass"]
    line: Polyline = ()
    _: KW_ONLY
    polygon: Polygon = ()
    thickness: Positive = 0.1
    floor: str | None = None

    def __post_init__(self) -> None:
        self._validate("a correction")
        if bool(self.line) == bool(self.polygon):
            raise InputError("give either the line or the polygon of a correction")

    def applied_to(self, plan: FloorPlan) -> FloorPlan:
        """A corrected copy of the plan. A correction that misses it is an `InputError`."""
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
    """The cells in a polygon: those with an odd number of edges to the left of their centres."""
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
    """The cells that a zone's array or picture marks."""
    if not isinstance(mask, str | PathLike):
        array = np.asarray(mask)
        if array.dtype != bool or array.shape != plan.shape:
            raise InputError(f"{name} must be a boolean array of shape {plan.shape}")
        return array
    from bisub.placement.readers.raster.decode import read_grey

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
