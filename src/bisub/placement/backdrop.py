"""Draws a plan's floor, walls, glass and outside, for other things to be drawn on."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bisub.placement.floor_plan import FloorPlan

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = {"floor": "#ffffff", "wall": "#2b3440", "glass": "#56b4e9", "outside": "#e4e7eb"}


def draw_plan(axes: "Axes", plan: FloorPlan) -> None:
    """Draw the plan in metres, and fit the axes to the building."""
    from matplotlib.colors import to_rgb

    palette = np.rint(255 * np.array([to_rgb(colour) for colour in COLOURS.values()]))
    draw_cells(axes, plan, palette.astype(np.uint8)[plan.wall + 2 * plan.glass + 3 * plan.outside])
    rows, columns = plan.window
    x, y = plan.to_metres(
        np.array([rows.start, rows.stop])[:, None] - 0.5,
        np.array([columns.start, columns.stop]) - 0.5,
    )
    margin = 0.03 * max(np.ptp(x), np.ptp(y))
    axes.set(xlim=(x.min() - margin, x.max() + margin), ylim=(y.min() - margin, y.max() + margin))
    axes.set(aspect="equal", facecolor=COLOURS["outside"])


def draw_cells(axes: "Axes", plan: FloorPlan, colours: NDArray[Any]) -> None:
    """Lay an RGB or RGBA picture of the whole grid in the plan's frame."""
    from matplotlib.transforms import Affine2D

    frame = Affine2D().rotate_deg(plan.yaw).translate(*plan.origin)
    width, height = plan.size
    axes.imshow(colours, extent=(0, width, 0, height), transform=frame + axes.transData)


def write_reading(plan: FloorPlan, path: Path) -> None:
    """A picture of what was read, with axes from which to take coordinates."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    draw_plan(axes, plan)
    aspect = np.ptp(axes.get_ylim()) / np.ptp(axes.get_xlim())
    figure.set_size_inches(np.clip(10 / aspect, 6, 11), np.clip(10 * aspect, 2, 9) + 1.2)
    name = plan.source.name if plan.source else "Plan"
    axes.set_title(f"{name}: {plan.area:,.1f} m² of floor", loc="left", parse_math=False)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(14, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.minorticks_on()
    axes.grid(color="#0072b2", alpha=0.18, linewidth=0.6)
    keys = [
        Patch(facecolor=colour, edgecolor="#8a939e", label=part)
        for part, colour in COLOURS.items()
        if getattr(plan, part).any()
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    figure.savefig(path, dpi=150)
