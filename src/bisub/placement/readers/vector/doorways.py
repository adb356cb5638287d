"""Finds the doorways in a drawing whose walls and door symbols are known.

Points are rows and columns of the grid, and the constants are in metres.
"""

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
from bisub.placement.geometry.masks import dilate, parts
from bisub.placement.readers.vector.wall_ends import THICKEST_END, wall_ends

_NARROWEST = 0.35
# The widest gap that is a doorway: from a wall's end to a face, to another end, and with a symbol.
_SINGLE, _DOUBLE, _WIDEST = 1.45, 2.0, 6.5
_LEAST_RUN = 0.7
_REACH, LONG_REACH = 0.15, 0.45  # From a symbol to its jamb, and past a frame that is not drawn.


class DrawnSymbol(NamedTuple):
    """Lines that touch each other: their `cells` in a `window`, and the least `box` round them."""

    window: tuple[slice, slice]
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
    canvas, ends = Image.new("1", solid.shape[::-1]), wall_ends(solid, cell)
    tips, headings = (np.reshape([end[field] for end in ends], (-1, 2)) for field in (0, 1))
    steps = np.arange(0, _WIDEST / cell, 0.5)
    broad, inked = dilate(solid, 1), dilate(door_lines, _REACH / cell)
    for tip, heading, thickness, is_stubby in ends:
        hits = _at(broad, tip + steps[:, None] * heading) & (steps > 3)
        length, widest = steps[hits.argmax()] + 1 if hits.any() else np.inf, _SINGLE
        ahead, aside = (tips - tip) @ heading, np.abs((tips - tip) @ (heading[::-1] * (1, -1)))
        facing = (headings @ heading < -0.9) & (aside < 0.1 / cell + 0.05 * ahead)
        if len(facing := np.flatnonzero(facing & (ahead > 0) & (ahead < length + 3))):
            other = facing[ahead[facing].argmin()]
            length, widest = ahead[other], _DOUBLE
            if aside[other] > max(thickness, ends[other].thickness) / 2:
                heading = (tips[other] - tip) / np.hypot(length, aside[other])
            elif ends[other].thickness < thickness - 2 and not ends[other].is_stubby:
                continue  # The thinner wall's end gives the doorway.
        if _NARROWEST <= length * cell <= _WIDEST:
            is_marked = _at(inked, tip + np.arange(length)[:, None] * heading).mean() > 0.6
            if is_marked or (length * cell <= widest and not is_stubby):
                _paint(canvas, _bar(tip - 2 * heading, tip + (length + 2) * heading, thickness / 2))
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
    jambs, sizes = parts((solid | door) & near, corners=True)
    if sizes.size <= 2:
        return np.zeros_like(solid)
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
        if np.ptp(firsts, axis=0).max() * cell > THICKEST_END / 2:
            # Between two faces, a door is at its symbol's edge, where the arcs of two leaves meet.
            ink, middles = np.argwhere(symbol.cells), (firsts + seconds) / 2
            apart = 3 * shapely.distance(_hull(ink).boundary, shapely.points(middles))
            apart += KDTree(ink).query(middles)[0]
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
