"""The picture for a client: the plan, what is covered, the blind spots and numbered sensors."""

import math
import warnings
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Wedge
from PIL import Image

from bisub.core.arrays import Bools
from bisub.placement.geometry.masks import bounds, dilate, filled
from bisub.placement.result import CoveredFloor, Placement
from bisub.placement.writers.wording import (
    caveats,
    count,
    gap,
    headline,
    money,
    proof,
    recount,
    sampling,
)

_INK, _QUIET, _ZONE = "#1f2937", "#5b6472", "#7c3aed"
_FILLS = {
    "Outside": "#ffffff",
    "Wall": "#39414d",
    "Covered": "#d5ecdf",
    "Blind spot": "#f29d8f",
    "Need not be covered": "#e8e9ec",
    "Glass": "#5cc4ee",
}
_COLOURS = ("#1d4ed8", "#b45309", "#047857", "#be185d", "#0e7490", "#4b5563", "#6d28d9")
_SHAPES = "oshp8"
_DPI, _MARGIN, _HEAD = 140, 0.45, 1.15  # Lengths are in inches.
_LETTER_WIDTH = 0.54  # As a share of the font's size. A long line shrinks to fit the page.
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "bisub"}

Looks = dict[str, dict[str, Any]]


def write_picture(placement: Placement, path: Path) -> None:
    extra: Any = {"pil_kwargs": {"compress_level": 2}} if path.suffix.lower() == ".png" else {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _figure(placement).savefig(path, dpi=_DPI, **extra)


def _figure(placement: Placement) -> Figure:
    used = [kind.name for kind, new, existing, _ in placement.bill if new + existing]
    looks: Looks = {
        name: {"marker": shape, "color": colour, "markeredgecolor": "white", "linestyle": ""}
        for name, shape, colour in zip(used, cycle(_SHAPES), cycle(_COLOURS))
    }
    fills = [_fills(floor) for floor in placement.floors]
    windows = [_window(floor.plan.floor) for floor in placement.floors]
    sizes = np.array([[side.stop - side.start for side in window] for window in windows])
    sizes = sizes * [[floor.plan.cell] for floor in placement.floors]
    # The page grows with the count of sensors, so that their numbers stay apart.
    longest = np.clip(
        1.5 * math.sqrt(max(len(floor.sensors) for floor in placement.floors)), 11, 28
    )
    sizes *= longest / max(sizes[:, 1].max(), 1.2 * sizes[:, 0].max(), sizes[:, 0].sum() / 8)
    keys = _keys(placement, looks, fills)
    columns = max(11 / (0.9 + 0.075 * np.mean([len(str(key.get_label())) for key in keys])), 1)
    lines = math.ceil(len(keys) / int(columns))
    foot = 0.6 + 0.27 * lines
    between = 0.85 if len(placement.floors) > 1 else 0.5
    width = max(sizes[:, 1].max(), 11) + 2 * _MARGIN
    height = _HEAD + (sizes[:, 0] + between).sum() + foot
    figure = Figure(figsize=(width, height), facecolor="white")

    def write(y: float, text: str, size: float, colour: str = _INK, **style: Any) -> None:
        size = min(size, (width - 2 * _MARGIN) * 72 / (_LETTER_WIDTH * max(len(text), 1)))
        figure.text(_MARGIN / width, y / height, text, size=size, color=colour, **style)

    write(height - 0.55, headline(placement), 19, weight="bold")
    facts = f"{count(placement.sensors)} on {placement.floor_area:,.0f} m², "
    facts += f"costing {money(placement.cost)}"
    cost_gap = (
        f" (cost gap: {gap(placement)})" if placement.target is not None and gap(placement) else ""
    )
    write(height - 0.87, "; ".join(filter(None, [facts, proof(placement)])) + f"{cost_gap}.", 11.5)
    write(0.08, " ".join(caveats(placement)), 8.5, _QUIET)
    write(0.25, f"{sampling(placement)} {recount(placement)}", 8.5, _QUIET)
    top = height - _HEAD
    for floor, fill, window, (tall, wide) in zip(
        placement.floors, fills, windows, sizes, strict=True
    ):
        if len(placement.floors) > 1:
            write(top - 0.22, f"Floor {floor.name}", 13, weight="bold")
        top -= tall + between
        box = (width - wide) / 2 / width, (top + 0.5) / height, wide / width, tall / height
        axes = figure.add_axes(box)
        _draw_floor(axes, fill, window)
        cells_per_inch = (window[1].stop - window[1].start) / wide
        _draw_zones(axes, floor)
        _draw_sensors(axes, floor, placement, looks, cells_per_inch)
        _draw_scale(axes, window, floor.plan.cell, cells_per_inch)
    corner = (_MARGIN - 0.1) / width, foot / height
    figure.legend(
        handles=keys,
        loc="upper left",
        bbox_to_anchor=corner,
        ncols=math.ceil(len(keys) / lines),
        frameon=False,
        fontsize=9.5,
    )
    return figure


def _window(floor: Bools) -> tuple[slice, slice]:
    """The rows and columns around the floor, with room for its outer walls."""
    return bounds(dilate(floor, 1 + max(floor.shape) // 60))


def _fills(floor: CoveredFloor) -> dict[str, Bools]:
    plan = floor.plan
    spare = plan.floor & ~floor.rules.wanted
    masks = plan.outside, plan.wall, floor.covered, floor.blind, spare, plan.glass
    return dict(zip(_FILLS, masks, strict=True))


class _Backdrop(Artist):
    """Fills its axes with an image. `imshow` would take longer than the rest of the page."""

    def __init__(self, image: Image.Image) -> None:
        super().__init__()
        self._image = image

    def draw(self, renderer: RendererBase) -> None:
        box = self.axes.bbox  # type: ignore[union-attr]
        size = np.ceil(np.multiply(box.size, renderer.get_image_magnification())).astype(int)
        # Box averaging keeps a wall that is thinner than a pixel of the picture.
        pixels = self._image.resize(tuple(size), Image.Resampling.BOX).convert("RGBA")
        renderer.draw_image(renderer.new_gc(), box.x0, box.y0, np.asarray(pixels)[::-1].copy())


def _draw_floor(axes: Axes, fills: dict[str, Bools], window: tuple[slice, slice]) -> None:
    kinds = np.zeros(fills["Wall"][window].shape, np.uint8)
    for number, cells in enumerate(fills.values()):
        kinds[cells[window]] = number
    image = Image.fromarray(kinds)
    image.putpalette(bytes.fromhex("".join(_FILLS.values()).replace("#", "")))
    axes.add_artist(_Backdrop(image.convert("RGB")))
    rows, cols = window
    axes.set(xlim=(cols.start - 0.5, cols.stop - 0.5), ylim=(rows.stop - 0.5, rows.start - 0.5))
    axes.set_axis_off()


def _draw_zones(axes: Axes, floor: CoveredFloor) -> None:
    for zone, own in floor.rules.zones.items():
        if not own.any():
            continue
        # The outline goes round the zone, and not round each thing that stands in it.
        cells = own | (filled(own) & ~floor.plan.floor)
        window = bounds(cells)
        rows, cols = (np.arange(side.start - 1, side.stop + 1) for side in window)
        axes.contour(cols, rows, np.pad(cells[window], 1), [0.5], colors=_ZONE, linewidths=1.1)
        corner = cols[1 + cells[window][0].argmax()], rows[1]
        style: Any = {"textcoords": "offset points", "va": "top", "size": 8, "color": _ZONE}
        backing = {"color": "white", "alpha": 0.8, "pad": 1}
        axes.annotate(zone.name, corner, (4, -4), bbox=backing, **style)


def _draw_sensors(
    axes: Axes,
    floor: CoveredFloor,
    placement: Placement,
    looks: Looks,
    cells_per_inch: float,
) -> None:
    size = 14 if len(placement.sensors) < 100 else 16
    places = [complex(sensor.col, sensor.row) for sensor in floor.sensors]
    badges = _apart(places, 1.1 * size / 72 * cells_per_inch)
    for sensor, badge in zip(floor.sensors, badges, strict=True):
        look, fov, place = (
            looks[sensor.type],
            placement.types[sensor.type].fov,
            (sensor.col, sensor.row),
        )
        x, y = badge.real, badge.imag
        if (x, y) != place:
            tie: Any = {"color": _INK, "lw": 0.8, "marker": ".", "markevery": [0], "zorder": 1.5}
            axes.add_artist(Line2D([sensor.col, x], [sensor.row, y], clip_on=False, **tie))
        if fov < 360:
            turn = floor.plan.yaw - sensor.heading  # Rows run down the page.
            sides = turn - fov / 2, turn + fov / 2
            cone = Wedge(
                place, 0.36 * cells_per_inch, *sides, color=look["color"], alpha=0.35, lw=0
            )
            axes.add_artist(cone).set_clip_on(False)
        hollow = {"markerfacecolor": "white", "markeredgecolor": look["color"]}
        style = look | hollow if sensor.existing else look
        axes.add_artist(Line2D([x], [y], markersize=size, clip_on=False, **style))
        ink = look["color"] if sensor.existing else "white"
        label = str(sensor.number)
        axes.text(
            x, y, label, size=6.5, weight="bold", color=ink, ha="center", va="center_baseline"
        )


def _apart(places: list[complex], width: float) -> list[complex]:
    """Where to draw the badges. One that would overlap another moves to a clear place nearby."""
    badges = np.array(places, dtype=complex)
    nearby = np.outer([1.4, 2, 2.6], np.exp(2j * np.pi * np.arange(12) / 12)).ravel() * width
    for number, place in enumerate(places):
        others = np.delete(badges, number)
        others = others[np.abs(others - place) < 4 * width]
        if (np.abs(others - place) < width).any():
            room = np.abs(others - place - nearby[:, None]).min(axis=1)
            badges[number] += nearby[np.minimum(room, 1.2 * width).argmax()]
    return list(badges)


def _draw_scale(
    axes: Axes, window: tuple[slice, slice], cell: float, cells_per_inch: float
) -> None:
    most = 2.2 * cells_per_inch * cell
    power = 10 ** math.floor(math.log10(most))
    metres = max(step * power for step in (1, 2, 5) if step * power <= most)
    left, below = window[1].start, window[0].stop + 0.25 * cells_per_inch
    right = left + metres / cell
    axes.add_artist(Line2D([left, right], [below, below], color=_INK, marker="|", clip_on=False))
    axes.text(
        right + 0.1 * cells_per_inch, below, f"{metres:g} m", size=9.5, va="center", color=_INK
    )


def _keys(placement: Placement, looks: Looks, fills: list[dict[str, Bools]]) -> list[Artist]:
    keys: list[Artist] = []
    for kind, new, existing, _ in placement.bill:
        if new + existing:
            view = f"{kind.range:.3g} m" + (f", {kind.fov:g}°" if kind.fov < 360 else "")
            label = f"{new + existing} × {kind.name} ({view})"
            keys.append(Line2D([], [], markersize=11, label=label, **looks[kind.name]))
    if any(sensor.existing for sensor in placement.sensors):
        keys.append(
            Line2D([], [], marker="o", ms=10, ls="", mfc="white", mec=_INK, label="Existing")
        )
    for name, colour in _FILLS.items():
        if name != "Outside" and any(fill[name].any() for fill in fills):
            keys.append(Patch(color=colour, label=name))
    if placement.job.zones:
        keys.append(Patch(color=_ZONE, label="Zone", fill=False))
    return keys
