"""Drawing on a picture, in metres."""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from training.plans.chance import Colour

Points = NDArray[np.float64]
Point = tuple[float, float]
SUBPIXEL_BITS = 3


def rotation(angle: float) -> Points:
    """The matrix that turns row vectors by this many radians."""
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])


def arc(x: float, y: float, radius: float, start: float = 0, end: float = math.tau) -> Points:
    steps = int(abs(end - start) * (3 if radius < 0.5 else 6)) + 2
    angles = start + np.arange(steps + 1) * ((end - start) / steps)
    return np.array([x + radius * np.cos(angles), y + radius * np.sin(angles)]).T


def rings(shape: shapely.Geometry) -> list[Points]:
    """The outlines of a shape's parts and of their holes."""
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]


@dataclass(frozen=True)
class View:
    """How a plan lies on its picture: `centre` is the place in the middle, and `bend` is the
    curvature per metre that turns a straight building into a curved one."""

    centre: Points
    matrix: Points
    bend: float
    pixels_per_metre: float
    size: int

    def to_pixels(self, points: Points) -> Points:
        points = points - self.centre
        if self.bend:
            angle, radius = points[:, 0] * self.bend, 1 / self.bend + points[:, 1]
            points = np.array([radius * np.sin(angle), radius * np.cos(angle) - 1 / self.bend]).T
        return points @ self.matrix * self.pixels_per_metre + (self.size - 1) / 2


class Pen:
    """A colour, a line width in pixels and a local frame, for drawing on `image`."""

    def __init__(self, image: NDArray[np.uint8], view: View) -> None:
        self.image, self.view = image, view
        self.colour: Colour = (0, 0, 0)
        self.fill: Colour | None = None
        self.width = 1
        self.origin, self.axes, self.corner = np.zeros(2), np.eye(2), np.zeros(2)

    def at(self, x: float, y: float, angle: float = 0, scale: Point = (1, 1)) -> "Pen":
        """This pen, in a frame that is moved, turned and stretched."""
        pen = copy.copy(self)
        pen.origin = self.origin + np.array([x, y]) @ self.axes
        pen.axes = (rotation(angle) * np.array(scale)[:, None]) @ self.axes
        return pen

    def inked(self, colour: Colour, width: int = 0) -> "Pen":
        pen = copy.copy(self)
        pen.colour, pen.width = colour, width or self.width
        return pen

    def filled(self, fill: Colour | None) -> "Pen":
        """This pen, filling the shapes that it outlines."""
        pen = copy.copy(self)
        pen.fill = fill
        return pen

    def solid(self, colour: Colour | None = None) -> "Pen":
        return self.inked(colour or self.colour).filled(colour or self.colour)

    def to_plan(self, points: ArrayLike) -> Points:
        return np.asarray(points) @ self.axes + self.origin

    def to_pixels(self, points: ArrayLike) -> Points:
        return self.view.to_pixels(self.to_plan(points)) - self.corner

    def _path(self, points: ArrayLike) -> NDArray[np.int32]:
        if self.view.bend:
            line = shapely.linestrings(points)
            points = shapely.get_coordinates(line.segmentize(0.4)) if line.length > 0.4 else points
        return (self.to_pixels(points) * (1 << SUBPIXEL_BITS)).astype(np.int32, order="C")

    def _stroke(self, paths: list[NDArray[np.int32]]) -> None:
        cv2.polylines(self.image, paths, False, self.colour, self.width, shift=SUBPIXEL_BITS)

    def line(self, *points: Point) -> None:
        self.curve(points)

    def curve(self, points: ArrayLike) -> None:
        self._stroke([self._path(points)])

    def segments(self, starts: ArrayLike, ends: ArrayLike) -> None:
        pairs = np.stack([starts, ends], axis=1)
        if len(pairs):
            pixels = self.to_pixels(pairs.reshape(-1, 2)) * (1 << SUBPIXEL_BITS)
            self._stroke(list(pixels.astype(np.int32, order="C").reshape(-1, 2, 2)))

    def dashed(self, points: ArrayLike, dash: float = 0.25) -> None:
        for start, end in pairwise(np.asarray(points, float)):
            count = max(1, round(math.dist(start, end) / dash))
            starts = start + np.arange(count)[:, None] * (end - start) / count
            self.segments(starts, starts + 0.6 * (end - start) / count)

    def polygon(self, *outlines: ArrayLike, stroke: bool = True) -> None:
        """A shape given by closed outlines, of which inner ones are holes."""
        paths = [self._path(outline) for outline in outlines]
        if paths and self.fill is not None:
            cv2.fillPoly(self.image, paths, self.fill, shift=SUBPIXEL_BITS)
        if paths and stroke:
            self._stroke(paths)

    def box(self, left: float, bottom: float, right: float, top: float) -> None:
        self.polygon([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])

    def rounded(self, left: float, bottom: float, right: float, top: float, radius: float) -> None:
        across = (right - radius, left + radius, left + radius, right - radius)
        up = (top - radius, top - radius, bottom + radius, bottom + radius)
        outline = [
            (across[corner] + radius * math.cos(angle), up[corner] + radius * math.sin(angle))
            for corner in range(4)
            for angle in ((corner + step / 3) * math.pi / 2 for step in range(4))
        ]
        self.polygon([*outline, outline[0]])

    def circle(self, x: float, y: float, radius: float) -> None:
        self.polygon(arc(x, y, radius))

    def cross(self, left: float, bottom: float, right: float, top: float) -> None:
        self.segments([(left, bottom), (left, top)], [(right, top), (right, bottom)])

    def outline(self, shape: shapely.Geometry) -> None:
        self.polygon(*rings(shape))

    def paint(self, shape: shapely.Geometry, colour: Colour) -> None:
        self.filled(colour).polygon(*rings(shape), stroke=False)

    def window_on(self, pixels: Points) -> tuple[NDArray[np.uint8], Points]:
        """The part of the picture that holds these pixels, and where it starts."""
        limit = self.image.shape[1::-1]
        low, high = (
            np.clip(end, 0, limit).astype(int) for end in (pixels.min(0), pixels.max(0) + 2)
        )
        return self.image[low[1] : high[1], low[0] : high[0]], low.astype(float)

    @contextmanager
    def clipped(self, shape: shapely.Geometry) -> Iterator["Pen"]:
        """A pen whose marks show only inside the shape."""
        pixels = np.vstack([self._path(ring) for ring in rings(shape)]) >> SUBPIXEL_BITS
        window, corner = self.window_on(pixels.astype(float))
        pen = copy.copy(self)
        pen.image = window.copy() if window.size else np.zeros((1, 1, 3), np.uint8)
        pen.corner = self.corner + corner
        yield pen
        if window.size:
            marks, pen.image = pen.image, np.zeros(window.shape[:2], np.uint8)
            pen.paint(shape, (1, 1, 1))
            cv2.copyTo(marks, pen.image, window)
