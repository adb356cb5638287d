"""The demo's building: offices along two corridors, an open hall, and a lobby with a bay."""

from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from bisub.placement.floor_plan import FloorPlan

_CELL = 0.05
_SIZE = 58.0, 32.0
_OUTSIDE, _FLOOR, _WALL, _GLASS = range(4)
_DOOR = 0.95


class _Sheet:
    """Draws in metres, with y up."""

    def __init__(self) -> None:
        self.image = Image.new("L", (round(_SIZE[0] / _CELL), round(_SIZE[1] / _CELL)), _OUTSIDE)
        self._draw = ImageDraw.Draw(self.image)

    def outline(self, corners: list[tuple[float, float]]) -> None:
        pixels = [(x / _CELL, (_SIZE[1] - y) / _CELL) for x, y in corners]
        self._draw.polygon(pixels, _FLOOR, _WALL, round(0.35 / _CELL))

    def wall(
        self, x0: float, y0: float, x1: float, y1: float, kind: int = _WALL, thickness: float = 0.15
    ) -> None:
        half = thickness / 2
        box = x0 - half, _SIZE[1] - y1 - half, x1 + half, _SIZE[1] - y0 + half
        left, top, right, bottom = (round(metres / _CELL) for metres in box)
        self._draw.rectangle((left, top, right - 1, bottom - 1), kind)

    def rooms(self, sides: list[float], front: float, back: float, kind: int = _WALL) -> None:
        """A row of rooms, each with a door near one end of its front."""
        for number, (left, right) in enumerate(pairwise(sides)):
            door = left + 0.35 if number % 2 else right - 0.35 - _DOOR
            self.wall(left, front, door, front, kind)
            self.wall(door + _DOOR, front, right, front, kind)
            self.wall(left, back, right, back)
        for side in sides:
            self.wall(side, min(front, back), side, max(front, back))


def demo_building() -> FloorPlan:
    sheet = _Sheet()
    bay = [(46 + 7.5 * np.cos(a), 5 - 4 * np.sin(a)) for a in np.linspace(np.pi, 0, 48)]
    sheet.outline([(1, 5), *bay, (57, 5), (57, 31), (22, 31), (22, 27), (1, 27)])
    sheet.rooms([1.2, 6.4, 10.4, 14.4, 18.4, 22.2], 22.2, 26.8)
    sheet.rooms([1.2, 5.4, 9.4, 13.4, 18.6, 22.6, 26.6, 30.6, 34.8], 9.8, 5.2)
    sheet.rooms([3.6, 8.6, 13.6, 17.4], 20, 16)
    sheet.rooms([3.6, 7.4, 12.4, 17.4], 12, 16)
    sheet.rooms([22.2, 28.6, 34.8], 25.2, 30.8, _GLASS)
    sheet.rooms([29.6, 34.8], 12, 16)
    sheet.wall(29.6, 16, 34.8, 18.4)  # Lifts and risers.
    sheet.wall(34.8, 18.4, 34.8, 20.6)
    sheet.wall(34.8, 23, 34.8, 25.2)
    for x in (40.4, 46, 51.6):
        for y in (16.5, 24):
            sheet.wall(x, y, x, y, thickness=0.5)
    sheet.wall(23.5, 17.5, 23.5, 17.5, thickness=0.5)
    kinds = np.asarray(sheet.image)
    return FloorPlan(kinds == _FLOOR, _CELL, glass=kinds == _GLASS, outside=kinds == _OUTSIDE)
