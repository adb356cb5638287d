"""The demo's building: offices along two corridors, a lounge, and an open hall with a bay."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from bisub.placement.floor_plan import FloorPlan
from bisub.placement.rooms import RoomLabel

_CELL, _PIXEL = 0.05, 0.025  # Metres: of the plan, and of the drawing that lies under it.
_SIZE = 58.0, 32.0
_OUTSIDE, _FLOOR, _WALL, _GLASS, _DOOR = range(5)
_DOOR_WIDTH, _OUTER = 0.95, 0.35


class _Sheet:
    """Draws in metres, with y up: the building in `kinds`, and its furniture in `drawing`."""

    def __init__(self) -> None:
        self.kinds = Image.new("L", (round(_SIZE[0] / _CELL), round(_SIZE[1] / _CELL)), _OUTSIDE)
        self.drawing = Image.new("L", (round(_SIZE[0] / _PIXEL), round(_SIZE[1] / _PIXEL)), 255)
        self.labels: list[RoomLabel] = []
        self._draw, self._pen = ImageDraw.Draw(self.kinds), ImageDraw.Draw(self.drawing)

    def outline(self, corners: list[tuple[float, float]]) -> None:
        pixels = [(x / _CELL, (_SIZE[1] - y) / _CELL) for x, y in corners]
        self._draw.polygon(pixels, _FLOOR, _WALL, round(_OUTER / _CELL))

    def box(self, x0: float, y0: float, x1: float, y1: float, kind: int) -> None:
        left, top, right, bottom = _pixels(x0, y0, x1, y1, _CELL)
        self._draw.rectangle((left, top, right - 1, bottom - 1), kind)

    def wall(self, x0: float, y0: float, x1: float, y1: float, kind: int = _WALL) -> None:
        self.box(x0 - 0.05, y0 - 0.05, x1 + 0.1, y1 + 0.1, kind)

    def desk(self, x: float, y: float, seats: int = 1) -> None:
        """A table with its middle at a point, and a row of chairs on each side."""
        half = 0.6 * seats + 0.2
        self._pen.rectangle(_pixels(x - half, y - 0.5, x + half, y + 0.5, _PIXEL), None, 0, 2)
        for u in x + 1.2 * (np.arange(seats) - (seats - 1) / 2):
            for v in (y - 0.85, y + 0.85):
                self._pen.ellipse(
                    _pixels(u - 0.25, v - 0.25, u + 0.25, v + 0.25, _PIXEL), None, 0, 2
                )

    def rooms(
        self, names: Sequence[str], sides: list[float], front: float, back: float, kind: int = _WALL
    ) -> None:
        """A row of rooms, each with a desk, and a door near one end of its front."""
        self.wall(sides[0], front, sides[-1], front, kind)
        self.wall(sides[0], back, sides[-1], back)
        for side in sides:
            self.wall(side, min(front, back), side, max(front, back))
        for number, (name, (left, right)) in enumerate(zip(names, pairwise(sides), strict=True)):
            door = left + 0.45 if number % 2 else right - 0.45 - _DOOR_WIDTH
            self.wall(door, front, door + _DOOR_WIDTH - 0.15, front, _DOOR)
            self.desk(
                (left + right) / 2, 0.35 * front + 0.65 * back, int(right - left) // 2 - 1 or 1
            )
            self.labels.append(RoomLabel(name, (left + right) / 2, (front + back) / 2))

    def windows(self, sides: Sequence[float], y: float) -> None:
        """A window between each two sides, in the outer wall that rises from `y`."""
        for left, right in pairwise(sides):
            self.box(left + 1, y, right - 1, y + _OUTER, _GLASS)


def _pixels(x0: float, y0: float, x1: float, y1: float, size: float) -> list[int]:
    return [round(metres / size) for metres in (x0, _SIZE[1] - y1, x1, _SIZE[1] - y0)]


def demo_building() -> FloorPlan:
    """One floor of an office, with its doors, windows, furniture and the names of its rooms."""
    sheet = _Sheet()
    bay = [(46 + 7.5 * np.cos(a), 5 - 4 * np.sin(a)) for a in np.linspace(np.pi, 0, 48)]
    sheet.outline([(1, 5), *bay, (57, 5), (57, 31), (22, 31), (22, 27), (1, 27)])
    north, south = [1.2, 6.4, 10.4, 14.4, 18.4, 22.2], [1.2, 5.4, 9.4, 13.4, 18.6, 22.6, 26.6, 30.6]
    south, meeting = [*south, 34.8], [22.2, 28.6, 34.8]
    sheet.rooms([f"Office {n}" for n in range(1, 6)], north, 22.2, 26.8)
    sheet.rooms([f"Office {n}" for n in range(6, 14)], south, 9.8, 5.15)
    sheet.rooms(["Library", "Archive", "Print room"], [3.6, 8.6, 13.6, 17.4], 20, 16)
    sheet.rooms(["Store", "Workshop", "Studio"], [3.6, 7.4, 12.4, 17.4], 12, 16)
    sheet.rooms(["Boardroom", "Meeting room"], meeting, 25.2, 30.8, _GLASS)
    sheet.rooms(["Kitchen"], [29.6, 34.8], 12, 16)
    sheet.wall(22, 26.7, 22.2, 27)
    sheet.wall(29.6, 16, 34.8, 18.4)  # Lifts and risers.
    sheet.wall(34.8, 9.8, 34.8, 25.2)
    sheet.wall(34.8, 20.8, 34.8, 22.6, _DOOR)
    sheet.box(56.7, 10, 57.05, 12, _DOOR)
    sheet.windows(north, 26.65)
    sheet.windows(south, 4.95)
    sheet.windows([*meeting, 40.4, 46, 51.6, 56.8], 30.65)
    for x, y in [(23.5, 17.5), *((x, y) for x in (40.4, 46, 51.6) for y in (16.5, 24))]:
        sheet.box(x - 0.25, y - 0.25, x + 0.25, y + 0.25, _WALL)
        sheet.desk(x, y + 3.6, 3 if x > 35 else 1)
    sheet.labels += [RoomLabel("Lounge", 21, 14), RoomLabel("Open office", 46, 10)]
    kinds = np.asarray(sheet.kinds)
    inner = (kinds == _DOOR) & (np.arange(kinds.shape[1]) * _CELL < 56)
    return FloorPlan(
        (kinds == _FLOOR) | inner,
        _CELL,
        glass=kinds == _GLASS,
        outside=kinds == _OUTSIDE,
        door=kinds == _DOOR,
        source=Path("office"),  # So that it is planned as a plan from a file is.
        labels=tuple(sheet.labels),
        underlay=np.asarray(sheet.drawing),
    )
