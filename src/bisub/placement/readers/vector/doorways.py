"""Finds the doorways in a drawing whose walls and door symbols are known.

Points are rows and columns of the grid, and the constants are in metres.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from bisub.core.arrays import Bools, Floats
from bisub.placement.geometry.contours import outlines
from bisub.placement.geometry.masks import dilate, parts

_NARROWEST = 0.35
# The widest gap that is a doorway: from a wall's end to a face, to another end, and with a symbol.
_SINGLE, _DOUBLE, _WIDEST = 1.3, 2.0, 6.5
_THICKEST_END, _LEAST_RUN = 0.95, 0.7
_REACH, LONG_REACH = 0.15, 0.45  # From a symbol to its jamb, and past a frame that is not drawn.
_LONGEST_COLUMN = 1.0

Window = tuple[slice, slice]


class DrawnSymbol(NamedTuple):
    """Lines that touch each other: their `cells` in a `window`, and the least `box` round them."""

    window: Window
    cells: Bools
    box: Floats

    @property
    def sides(self) -> Floats:
        """The box's breadth and length."""
        return np.sort(np.linalg.norm(np.diff(self.box[:3], axis=0), axis=1))

    @property
    def centre(self) -> Floats:
        return np.asarray(self.box[:4].mean(axis=0) + [axis.start for axis in self.window])

    @property
    def is_swing(self) -> bool:
        """Whether it stands out from its wall, as a leaf and its arc do."""
        return bool(self.sides[0] > 0.42 * self.sides[1])


def symbols_in(lines: Bools, cell: float) -> list[DrawnSymbol]:
    labels, _ = parts(dilate(lines, 0.05 / cell), corners=True)
    margin, symbols = round(1.2 / cell), []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        window = np.s_[
            max(0, rows.start - margin) : rows.stop + margin,
            max(0, columns.start - margin) : columns.stop + margin,
        ]
        cells = lines[window] & (labels[window] == number)
        hull = _hull(np.argwhere(cells)).buffer(0.5, quad_segs=1)
        symbols.append(DrawnSymbol(window, cells, shapely.get_coordinates(hull.oriented_envelope)))
    return symbols


def gaps(solid: Bools, door_lines: Bools, cell: float) -> Bools:
    """The door-sized gaps that lie straight ahead of the ends of walls."""
    ends = np.array(list(_wall_ends(solid, cell))).reshape(-1, 5)
    tips, headings = ends[:, :2], ends[:, 2:4]
    steps = np.arange(0, _WIDEST / cell, 0.5)
    rays = tips[:, None] + steps[:, None] * headings[:, None]
    blocked = _at(dilate(solid, 1), rays) & (steps > 3)
    inked = _at(dilate(door_lines, _REACH / cell), rays)
    others, canvas = KDTree(tips), Image.new("1", solid.shape[::-1])
    for end, ray, hits, ink in zip(ends, rays, blocked, inked, strict=True):
        stop = int(hits.argmax())
        width, tip, heading = (steps[stop] + 1) * cell, end[:2], end[2:4]
        if width < _NARROWEST or not hits.any():
            continue
        facing = ends[others.query_ball_point(ray[stop], 0.2 / cell)]
        facing = facing[facing[:, 2:4] @ heading < -0.9]
        if width <= (_DOUBLE if len(facing) else _SINGLE) or ink[:stop].mean() > 0.6:
            thickness = facing[:, 4].min(initial=end[4])
            _paint(canvas, _bar(tip - 3 * heading, ray[stop] + 3 * heading, thickness / 2))
    return np.asarray(np.asarray(canvas) & ~solid)


def doorway_of(symbol: DrawnSymbol, solid: Bools, door: Bools, cell: float) -> Bools:
    """What a door symbol adds, in its window, to the doorways that are known."""
    added = _links(symbol, solid, door, cell, _REACH)
    if _is_served(symbol, door[symbol.window] | added, cell):
        return added
    cut = cut_through(symbol, solid, cell)
    return added | (cut if cut.any() else _links(symbol, solid, door, cell, LONG_REACH))


def _is_served(symbol: DrawnSymbol, door: Bools, cell: float) -> bool:
    """Whether a doorway lies along a symbol. One that only touches it is its neighbour's."""
    hull = _hull(np.argwhere(symbol.cells)).buffer(2 * _REACH / cell)
    cells = np.argwhere(door)
    cells = cells[shapely.contains_xy(hull, *cells.T)]
    return bool(
        len(cells)
        and np.hypot(*np.ptp(cells, axis=0)) > min(0.55 / cell, symbol.sides[1] / 2 + _REACH / cell)
    )


def _links(symbol: DrawnSymbol, solid: Bools, door: Bools, cell: float, reach: float) -> Bools:
    """The doorways between the jambs that a symbol touches, in its window, but for known ones."""
    solid, door = solid[symbol.window], door[symbol.window]
    near = dilate(symbol.cells, max(1, reach / cell))
    jambs, _ = parts((solid | door) & near, corners=True)
    contacts = [
        np.transpose(cells) for cells in ndimage.value_indices(jambs, ignore_value=0).values()
    ]
    found = []
    trees = [KDTree(points) for points in contacts]
    for one, other in combinations(range(len(contacts)), 2):
        distances, nearest = trees[other].query(contacts[one], distance_upper_bound=_WIDEST / cell)
        if (width := distances.min() * cell) > _WIDEST:
            continue
        closest = distances <= distances.min() + 0.01
        firsts, seconds = contacts[one][closest], contacts[other][nearest[closest]]
        if np.ptp(firsts, axis=0).max() * cell > _THICKEST_END / 2:
            # Between two faces, the door is where the arcs of its leaves meet.
            apart = KDTree(np.argwhere(symbol.cells)).query((firsts + seconds) / 2)[0]
            firsts, seconds = (side[apart <= apart.min() + 1] for side in (firsts, seconds))
        first, second = firsts.mean(axis=0), seconds.mean(axis=0)
        if not _at(solid | door, np.linspace(first, second, 50)[8:-8]).any():
            heading = (second - first) / np.linalg.norm(second - first)
            aslant = not (
                _runs(solid, first, -heading, cell) or _runs(solid, second, heading, cell)
            )
            found.append(
                (width < _NARROWEST, aslant, width, one, other, np.vstack([firsts, seconds]))
            )
    canvas, joined = Image.new("1", solid.shape[::-1]), DisjointSet(range(len(contacts)))
    is_served = _is_served(symbol, door, cell)
    # An open leaf may reach another wall. Unlike a doorway, it does not go on in a wall's line.
    for is_crack, aslant, _, one, other, points in sorted(found, key=lambda link: link[:3]):
        if (is_served if is_crack else not (aslant and is_served)) and joined.merge(one, other):
            _paint(canvas, _hull(points).buffer(1, quad_segs=1))
            is_served = True
    return np.asarray(np.asarray(canvas) & ~solid)


def cut_through(symbol: DrawnSymbol, wall: Bools, cell: float) -> Bools:
    """The stretch of an unbroken wall that a symbol is drawn over or beside, in its window."""
    wall, canvas = wall[symbol.window], Image.new("1", symbol.cells.shape[::-1])
    beside, inked = dilate(wall, max(1, 0.1 / cell)), dilate(symbol.cells, 2)
    sides = [
        side
        for side in (np.linspace(*corners, 40) for corners in pairwise(symbol.box))
        if np.linalg.norm(side[-1] - side[0]) > max(0.5 / cell, 0.9 * symbol.sides[1])
        and _at(beside, side).mean() > 0.9
    ]
    if sides:
        # In a corner, the open leaf lies along one wall and the door is in the other.
        side = min(sides, key=lambda side: _at(inked, side).mean())
        inset = (side[-1] - side[0]) * 1.5 / np.linalg.norm(side[-1] - side[0])
        across = np.arange(-1 / cell, 1 / cell)[:, None] * inset[::-1] * (1, -1) / 1.5
        depth = np.median(_at(wall, side[:, None] + across).sum(axis=1))
        _paint(canvas, _bar(side[0] + inset, side[-1] - inset, depth + 0.1 / cell))
    return np.asarray(np.asarray(canvas) & wall)


def _wall_ends(solid: Bools, cell: float) -> Iterator[tuple[float, ...]]:
    """The tip of each wall that ends, the way that it points, and its thickness."""
    # Thickened, even a wall of one line has two faces and an end.
    for loop in outlines(dilate(solid, 1)):
        if len(loop) < 4 or np.ptp(loop, axis=0).max() * cell < _LONGEST_COLUMN:
            continue
        ring = shapely.get_coordinates(shapely.LinearRing(loop).simplify(1.1))
        corners, edges = ring[:-1], np.diff(ring, axis=0)
        lengths = np.linalg.norm(edges, axis=1)
        for skip in (1, 2, 3):  # The end itself may be no edge, one or two.
            back, back_lengths = np.roll(edges, -skip, axis=0), np.roll(lengths, -skip)
            first, second = np.roll(corners, -1, axis=0), np.roll(corners, -skip, axis=0)
            opposed = (edges * back).sum(axis=1) < -0.93 * lengths * back_lengths
            narrow = np.linalg.norm(second - first, axis=1) * cell <= _THICKEST_END + 2 * cell
            between = sum((np.roll(lengths, -step) for step in range(1, skip)), 0 * lengths)
            direct = between <= np.linalg.norm(second - first, axis=1) + 2
            for index in np.flatnonzero(opposed & narrow & direct):
                heading = edges[index] - back[index]
                if (
                    np.abs(heading).min() <= 2 < np.abs(heading).max() / 3
                ):  # Square, but for rounding.
                    heading[np.abs(heading).argmin()] = 0
                heading /= np.linalg.norm(heading)
                tip = (first[index] + second[index]) / 2
                thickness = abs((second[index] - first[index]) @ (heading[::-1] * (1, -1))) - 2
                # The broad face of a short pier, as between two doors, is not an end.
                is_long = max(lengths[index], back_lengths[index]) > 0.7 * thickness
                if is_long and _at(solid, tip - np.outer([2, 3, 4], heading)).any():
                    yield *tip, *heading, max(thickness, 2)


def _runs(solid: Bools, jamb: Floats, heading: Floats, cell: float) -> bool:
    """Whether a wall goes on behind a jamb, further than most walls are thick."""
    behind = jamb + np.arange(_LEAST_RUN / cell)[:, None] * heading
    return bool(_at(dilate(solid, 2), behind).all())


def _at(mask: Bools, points: Floats) -> Bools:
    rows, columns = np.moveaxis(np.rint(points).astype(np.int64), -1, 0)
    return np.asarray(mask[rows.clip(0, len(mask) - 1), columns.clip(0, mask.shape[1] - 1)])


def _hull(points: NDArray[Any]) -> shapely.Geometry:
    return shapely.linestrings(np.vstack([points, points[:1]])).convex_hull


def _bar(start: Floats, stop: Floats, half_width: float) -> shapely.Geometry:
    return shapely.LineString([start, stop]).buffer(max(half_width - 0.5, 0.6), cap_style="flat")


def _paint(canvas: Image.Image, polygon: shapely.Geometry) -> None:
    corners = np.rint(shapely.get_coordinates(polygon)[:, ::-1])
    ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), fill=1, outline=1)
