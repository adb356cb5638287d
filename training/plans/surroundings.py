"""What lies round a building on its sheet: terraces, gardens, boundaries and titles."""

import math

import numpy as np
import shapely

from training.plans import furniture
from training.plans.chance import Chance, grey
from training.plans.interiors import furniture_pen, place_group
from training.plans.layout import Layout
from training.plans.lettering import number, word, write
from training.plans.pen import Pen, arc, rings
from training.plans.style import Style
from training.plans.textures import cover


def draw_surroundings(pen: Pen, rng: Chance, layout: Layout, style: Style) -> None:
    """Draw the grounds. The building's floors are painted over them afterwards."""
    if rng.odds(0.18):
        _site(pen, rng, layout, style)
    if rng.odds(0.12):
        _contours(pen.inked(style.furniture_ink, 1), rng, layout)
    decks = [_beside(rng, layout, 0).buffer(rng.uniform(1, 6), cap_style="square")] * rng.odds(0.6)
    for terrace in layout.terraces + decks:
        _terrace(pen, rng, terrace, layout, style)
    if rng.odds(0.15):
        _border(pen, rng, layout, style)
    marks = {
        _title: 4,
        _compass: 2,
        _scale_bar: 1,
        _legend: 1,
        _title_block: 1,
        _garden: 3,
        _logo: 1,
    }
    for _ in range(rng.randint(1, 7)):
        place = _beside(rng, layout, rng.uniform(1.5, 3.2))
        rng.weighted(marks)(pen.at(place.x, place.y), rng, style)


def _beside(rng: Chance, layout: Layout, distance: float) -> shapely.Point:
    rim = layout.footprint.convex_hull.buffer(distance, 2).exterior
    return rim.interpolate(rng.random(), normalized=True)


def _site(pen: Pen, rng: Chance, layout: Layout, style: Style) -> None:
    corners = rings(layout.footprint.envelope.buffer(rng.uniform(1, 3), join_style="mitre"))[0][:4]
    plot = shapely.Polygon(corners + [(rng.gauss(0, 0.6), rng.gauss(0, 0.6)) for _ in range(4)])
    if rng.odds(0.4):
        lawn = (rng.randint(110, 215), rng.randint(190, 235), rng.randint(90, 190))
        pen.paint(plot, rng.choice((lawn, rng.pastel(), grey(rng.uniform(190, 240)))))
    if rng.odds(0.6):
        pen.inked(style.ink, rng.randint(1, 5)).dashed(rings(plot)[0], rng.uniform(0.3, 1.2))
    else:
        pen.outline(plot)


def _contours(pen: Pen, rng: Chance, layout: Layout) -> None:
    frame = pen.at(*layout.footprint.centroid.coords[0], rng.uniform(0, math.pi))
    along, wave = np.linspace(-16, 16, 50), rng.uniform(0.15, 0.6)
    for offset in np.arange(-15, 15, rng.uniform(0.5, 2)):
        frame.curve(np.array([along, offset + 1.5 * np.sin(along * wave + offset * 0.2)]).T)


def _terrace(pen: Pen, rng: Chance, shape: shapely.Polygon, layout: Layout, style: Style) -> None:
    colour = rng.weighted({style.paper: 5, grey(rng.uniform(190, 245)): 2, rng.pastel(): 1})
    pen = pen.inked(style.furniture_ink)
    pen.paint(shape, colour)
    if rng.odds(0.55):
        cover(pen, rng, shape, colour)
    edge = rng.weighted({"line": 4, "railing": 2, "dashed": 2, "none": 2})
    if edge == "railing":
        pen.outline(shape.buffer(rng.uniform(0.04, 0.1), join_style="mitre"))
    if edge in ("line", "railing"):
        pen.outline(shape)
    elif edge == "dashed":
        pen.dashed(rings(shape)[0])
    if rng.odds(0.25):
        for x, y in rings(shape)[0]:
            pen.solid(style.wall_ink).box(x - 0.1, y - 0.1, x + 0.1, y + 0.1)
    if rng.odds(0.5):
        piece = rng.choice(
            (furniture.TABLE, furniture.ROUND_TABLE, furniture.STAIRS, furniture.BAR)
        )
        place_group(pen, rng, shape - layout.footprint, piece, style, many=True)


def _border(pen: Pen, rng: Chance, layout: Layout, style: Style) -> None:
    frame = layout.footprint.envelope.buffer(rng.uniform(1.5, 3), join_style="mitre")
    pen.inked(style.ink, rng.randint(1, 5)).outline(frame)
    if rng.odds(0.5):
        pen.outline(frame.buffer(rng.uniform(0.15, 0.5), join_style="mitre"))


def _title(pen: Pen, rng: Chance, style: Style) -> None:
    height = rng.log_uniform(0.3, 1.8)
    pen = pen.inked(rng.weighted({grey(0): 5, rng.vivid(): 1}))
    for line in range(rng.randint(1, 3)):
        text = " ".join(word(rng, 8) for _ in range(rng.randint(1, 3))) + " " + number(rng) * line
        write(pen, text, 0, line * height, height / (1 + 0.6 * bool(line)), rng.randrange(99))
    if rng.odds(0.25):
        pen.inked(pen.colour, rng.randint(1, 5)).line((-3, height / 2), (3, height / 2))


def _compass(pen: Pen, rng: Chance, style: Style) -> None:
    size = rng.uniform(0.4, 1.1)
    pen = pen.at(0, 0, rng.uniform(0, math.tau), (size, size))
    for _ in range(rng.randrange(3)):
        pen.inked(style.ink, rng.randint(1, 6)).curve(arc(0, 0, rng.uniform(0.5, 0.9)))
    for angle in np.linspace(0, math.tau, rng.choice((1, 2, 4, 8)), endpoint=False):
        point = pen.at(0, 0, angle)
        point.solid().polygon([(0, 0), (0.2, 0.2), (0, 1.1), (0, 0)])
        point.filled(rng.choice((None, pen.colour))).polygon(
            [(0, 0), (-0.2, 0.2), (0, 1.1), (0, 0)]
        )
    write(pen, "N", 0, 1.35, 0.5, style.font)


def _scale_bar(pen: Pen, rng: Chance, style: Style) -> None:
    step, height = rng.uniform(0.4, 1), rng.uniform(0.06, 0.22)
    for index in range(-2, 3):
        (pen if index % 2 else pen.solid()).box(index * step, 0, (index + 1) * step, height)
        write(pen, str(index + 2), index * step, -0.2, 0.25, style.font)


def _legend(pen: Pen, rng: Chance, style: Style) -> None:
    for y in np.arange(-1, 1, rng.uniform(0.5, 0.8)):
        pen.filled(rng.choice((rng.vivid(), rng.pastel(), grey(90)))).box(-1.4, y, -0.6, y + 0.35)
        write(pen, word(rng), 0.7, y + 0.17, 0.35, style.font)


def _title_block(pen: Pen, rng: Chance, style: Style) -> None:
    half, row = rng.uniform(1, 3.5), rng.uniform(0.4, 0.9)
    ruler = pen.inked(style.ink, rng.randint(1, 4)).filled(style.paper)
    for y in (np.arange(rng.randint(1, 4)) - 1.5) * row:
        split = rng.uniform(-0.5, 0.5) * half
        for left, right in (-half, split), (split, half):
            ruler.box(left, y, right, y + row)
            write(pen, word(rng, 6), (left + right) / 2, y + row / 2, row * 0.55, style.font)


def _garden(pen: Pen, rng: Chance, style: Style) -> None:
    pen = furniture_pen(pen, rng, style).at(0, 0, rng.randrange(4) * math.pi / 2)
    if rng.odds(0.4):
        piece = rng.choice((furniture.CAR, furniture.BAR, furniture.ROUND_TABLE, furniture.STAIRS))
        piece.draw(pen.at(-1, -1), rng, *piece.size(rng))
        return
    size = rng.log_uniform(0.5, 3)
    pen = pen.filled(rng.choice((pen.fill, (70, 140, 60), grey(rng.uniform(30, 200)))))
    for index in range(rng.randint(1, 1 + int(3 / size))):
        furniture.plant(pen.at(index * size, 0), rng, size, size)


def _logo(pen: Pen, rng: Chance, style: Style) -> None:
    across, up = rng.uniform(0.5, 1.5), rng.uniform(0.4, 1.3)
    colour = rng.choice((grey(20), rng.vivid()))
    pen.solid(colour).rounded(-across, -up, across, up, min(across, up) * rng.choice((0.1, 1)))
    write(pen.inked(style.paper), word(rng, 5), 0, 0, 0.6, style.font)
