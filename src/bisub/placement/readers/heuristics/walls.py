"""Tells walls from the rest of a drawing's ink.

Walls are long and thick: solid, hatched, or hollow between two lines. Lettering, door swings,
dimensions and furniture are short or thin. Where that leaves doubt, the long walls show how this
drawing draws its walls.
"""

import numpy as np

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import bounds, dilate, erode, opening, parts, rim, touching
from bisub.placement.readers.heuristics.sheet import (
    CAVITY,
    PAST_A_DOOR,
    PAST_FURNITURE,
    STUB,
    THINNEST,
    Ink,
)
from bisub.placement.readers.outline import footprint
from bisub.placement.readers.raster.decode import Greys
from bisub.placement.readers.raster.pieces import Pieces

_LEAST_SHARE = 0.08  # Of the drawing, that a building takes up.

area = np.count_nonzero


def walls_in_ink(ink: Bools, darkness: Greys, cell: float) -> tuple[Bools, Bools]:
    """The walls, and the building that they enclose. The ink needs a blank margin."""
    if not ink.any():
        return ink, ink
    if (frame := _frame(ink, cell)) is not None:
        wall, building = _read(Ink(ink & ~frame, darkness, cell))
        if area(building) > _LEAST_SHARE * ink.size:
            return wall, building
    return _read(Ink(ink, darkness, cell))


def _frame(ink: Bools, cell: float) -> Bools | None:
    """What may be a border round the sheet: a thin rectangle that holds other marks."""
    window = bounds(ink)
    if rim(dilate(ink, 2)[window]).mean() < 0.9:
        return None
    top = np.zeros_like(ink)
    top[window[0].start] = True
    frame = touching(ink, top, corners=True)
    thin = area(opening(frame, max(4, 0.16 / cell))) < 0.2 * area(frame)
    return frame if thin and parts(ink & ~frame, corners=True)[1].size > 10 else None


def _read(sheet: Ink) -> tuple[Bools, Bools]:
    if not sheet.lines.any():
        return sheet.lines, sheet.lines
    cell = 1 / sheet.metre
    thick = _thick_walls(sheet)
    wall = thick | _partitions(sheet, thick)
    building = footprint(wall | _windows(sheet, thick), cell)
    if area(building & ~wall) < _LEAST_SHARE * wall.size:
        lines = thick | _single_lines(sheet)
        enclosed = footprint(lines | _windows(sheet, lines), cell)
        if area(enclosed) > 2 * area(building):
            wall, building = lines, enclosed
    if not sheet.letters.any():  # With no numbers there are no dimensions, in any pen.
        long = sheet.runs(sheet.lines, PAST_FURNITURE)
        wall = wall | touching(long, sheet.near(wall, 0.3), corners=True)
    wall = wall | (sheet.blocks & ~sheet.near(sheet.letters, 0.3))
    space = building & ~wall
    floor = touching(space, erode(space, CAVITY / cell / 2))
    building = opening(building, CAVITY / cell) & sheet.near(floor, 1.5)
    return building & ~floor, building


def _thick_walls(sheet: Ink) -> Bools:
    solid = sheet.runs(sheet.solid, PAST_A_DOOR)
    hollow = sheet.hollow(sheet.runs(sheet.lines, PAST_FURNITURE), hatched=True)
    walls = solid | hollow
    # Short pairs of lines are walls where the long walls are hollow too. If they far outnumber
    # those, they are furniture.
    short = sheet.hollow(sheet.runs(sheet.ink, STUB) | walls, hatched=False) & ~walls
    if area(short) < 1.5 * area(hollow & ~solid):
        walls |= short
    walls = touching(walls | sheet.runs(sheet.solid, STUB), walls, corners=True)
    pieces = Pieces.of(walls)
    # Alone, a short piece must look like a wall and not like a word.
    slim = pieces.length**2 > 5 * pieces.area
    filled = pieces.area > 0.9 * pieces.length * pieces.breadth
    wordless = pieces.count(sheet.near(sheet.letters, 0.3)) == 0
    long = pieces.length > PAST_FURNITURE * sheet.metre
    return pieces.cells(long | (wordless & (slim | filled)))


def _partitions(sheet: Ink, thick: Bools) -> Bools:
    """Single lines that start at a wall, in a pen as heavy as the walls' own or as a thin wall."""
    if not thick.any():
        return thick
    thin = sheet.unlabelled & ~thick
    pen = float(np.percentile(sheet.weight[thick & sheet.ink], 25))
    heavy = sheet.near(sheet.weight >= 1.15 * THINNEST, 0)
    alike = sheet.near(sheet.weight >= 0.75 * pen, 0)
    lines = sheet.runs(thin & heavy, PAST_A_DOOR) | sheet.runs(thin & alike, PAST_FURNITURE)
    return touching(lines, sheet.near(thick, 0.3), corners=True)


def _windows(sheet: Ink, thick: Bools) -> Bools:
    """Straight lines from wall to wall, which close the outline whatever their pen."""
    lines = Pieces.of(sheet.unlabelled & ~sheet.near(thick, 0.1))
    ends = Pieces.of((lines.labels > 0) & sheet.near(thick, 0.4))
    owner = np.zeros(ends.area.size, dtype=np.int64)
    owner[ends.labels[ends.labels > 0]] = lines.labels[ends.labels > 0]
    spans = np.bincount(owner, minlength=lines.area.size) >= 2
    return lines.cells(spans & (lines.breadth < 0.4 * sheet.metre))


def _single_lines(sheet: Ink) -> Bools:
    """The walls of a sketch that has no thick ones: the lines in its heaviest pen."""
    pen = np.percentile(sheet.weight[sheet.lines], 60)
    heavy = sheet.near(sheet.weight >= 0.6 * pen, 0) & (sheet.unlabelled | ~sheet.lines)
    lines = sheet.runs(sheet.lines & heavy, PAST_A_DOOR)
    walls = touching(lines, sheet.near(sheet.runs(lines, PAST_FURNITURE), 0.3), corners=True)
    # A short wall beside a door is straight, but a door's leaf comes with its swing.
    rest = Pieces.of(sheet.ink & heavy & ~sheet.near(walls, 0))
    stubs = rest.cells((rest.length > STUB * sheet.metre) & (rest.breadth < 0.1 * rest.length))
    stubs = touching(stubs, sheet.near(walls, PAST_A_DOOR), corners=True)
    return walls | (sheet.ink & dilate(stubs, 2))
