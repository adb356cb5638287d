"""The types of sensor on offer, the sensors in place already, and those that a plan adds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, get_args

from bisub.core.errors import InputError, unknown
from bisub.core.validation import real_number
from bisub.placement.spec.checks import (
    Point,
    checked_name,
    counted,
    points,
    positive,
    settle,
    signed,
)

Mount = Literal["anywhere", "wall", "corner", "points"]

_WIDEST_FLAT_LENS = 120.0


@dataclass(frozen=True)
class Sensor:
    """A type of sensor. Lengths are in metres and angles in degrees.

    Args:
        range: How far it sees. A camera may give `resolution` and `density` instead, or as well.
        fov: The field of view. Below 360, the planner chooses among `headings` directions.
        min_range: It sees nothing nearer than this.
        resolution: The pixels across the picture.
        density: The pixels needed on each metre of the scene: 25 to detect a person, 62 to
            observe, 125 to recognise and 250 to identify.
        mount: Where it may go. Giving `points` means "points".
        points: Places as (x, y), which hold on every floor, or a dict of them by floor.
        most: The most that may be bought.
    """

    name: str
    range: float = None  # type: ignore[assignment]
    cost: float = 1.0
    fov: float = 360.0
    _: KW_ONLY
    min_range: float = 0.0
    resolution: int | None = None
    density: float | None = None
    headings: int = 16
    mount: Mount = "anywhere"
    points: Sequence[Point] | Mapping[str, Sequence[Point]] = ()
    most: int | None = None
    _derived: Any = field(default=(), repr=False, compare=False)
    """Each field that was worked out from others: its name, what was given, and the result."""

    def __post_init__(self) -> None:
        # A changed copy is handed the results. It starts again from what was given.
        for name, given, result in self._derived:
            if getattr(self, name) == result:
                settle(self, **{name: given})
        settle(self, _derived=())
        of = f"of sensor {checked_name(self.name, 'a sensor')!r}"
        settle(
            self,
            cost=real_number(self.cost, f"cost {of}"),
            fov=positive(self.fov, f"fov {of}"),
            min_range=real_number(self.min_range, f"min_range {of}"),
            headings=counted(self.headings, f"headings {of}", least=1, most=360),
            points=_by_floor(self.points, f"points {of}"),
            most=None if self.most is None else counted(self.most, f"most {of}"),
        )
        if self.fov > 360:
            raise InputError(f"fov {of} must be at most 360")
        if self.range is not None:
            settle(self, range=positive(self.range, f"range {of}"))
        self._derive("range", self._effective_range(of))
        if self.min_range >= self.range:
            raise InputError(f"min_range {of} must be below its range, {self.range:g} m")
        if self.mount not in get_args(Mount):
            raise unknown("mount", self.mount, get_args(Mount))
        if self.points and self.mount == "anywhere":
            self._derive("mount", "points")
        if bool(self.points) != (self.mount == "points"):
            raise InputError(f"points {of} must be given with mount 'points', and only with it")

    def _derive(self, name: str, result: object) -> None:
        if result != (given := getattr(self, name)):
            settle(self, _derived=(*self._derived, (name, given, result)), **{name: result})

    def _effective_range(self, of: str) -> float:
        limits = [] if self.range is None else [self.range]
        if (self.resolution is None) != (self.density is None):
            raise InputError(f"resolution and density {of} must be given together")
        if self.resolution is not None:
            pixels = counted(self.resolution, f"resolution {of}", least=1)
            settle(self, resolution=pixels, density=positive(self.density, f"density {of}"))
            # A fisheye or panoramic lens spreads its pixels along an arc. It is never taken
            # to reach further than the widest flat lens does.
            flat = 2 * math.tan(math.radians(min(self.fov, _WIDEST_FLAT_LENS)) / 2)
            width_at_1m = max(flat, math.radians(self.fov))
            limits.append(pixels / (self.density or 1) / width_at_1m)
        if not limits:
            raise InputError(f"give the range {of} in metres, or its resolution and density")
        return min(limits)

    @property
    def directions(self) -> list[float]:
        """The headings on offer, counter-clockwise from +x."""
        count = self.headings if self.fov < 360 else 1
        return [360 * turn / count for turn in range(count)]

    def points_on(self, floor: str) -> Sequence[Point]:
        return self.points.get(floor, ()) if isinstance(self.points, Mapping) else self.points


def total_cost(costs: Iterable[float]) -> float:
    """Rounded past the last digits, so that three at 0.1 cost 0.3."""
    return float(f"{math.fsum(costs):.15g}")


def _by_floor(given: object, name: str) -> object:
    if isinstance(given, Mapping):
        return {floor: points(listed, name) for floor, listed in given.items()}
    return points(given, name)


@dataclass(frozen=True)
class Existing:
    """A sensor that stays where it is. It costs nothing, unless it is still `to_buy`."""

    type: str
    x: float
    y: float
    heading: float | None = None
    _: KW_ONLY
    floor: str | None = None
    to_buy: bool = False

    def __post_init__(self) -> None:
        of = f"of the existing {self.type!r}"
        settle(self, x=signed(self.x, f"x {of}"), y=signed(self.y, f"y {of}"))
        if self.heading is not None:
            settle(self, heading=signed(self.heading, f"heading {of}") % 360)

    def __str__(self) -> str:
        return f"the existing {self.type!r} at ({self.x:g}, {self.y:g})"


@dataclass(frozen=True)
class PlacedSensor:
    """One sensor of a plan. `row` and `col` are its cell; `heading` is 0 if it has none."""

    number: int
    """Its place in the plan, from 1."""
    type: str
    row: int
    col: int
    x: float
    y: float
    heading: float
    floor: str
    cost: float
    existing: bool
    gain: float
    """The square metres, times their priority, that it adds to the sensors before it."""
