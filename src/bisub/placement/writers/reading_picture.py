"""The picture of what a plan was read as, with axes from which to take coordinates."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from bisub.placement.floor_plan import FloorPlan

_COLOURS = {"floor": "#ffffff", "wall": "#2b3440", "glass": "#56b4e9", "outside": "#e4e7eb"}


def write_reading(plan: FloorPlan, path: Path) -> None:
    """Draw the plan's floor, wall, glass and outside, in the format that the suffix names."""
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    _draw_plan(axes, plan)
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
        for part, colour in _COLOURS.items()
        if getattr(plan, part).any()
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path, dpi=150, bbox_inches="tight")


def _draw_plan(axes: Axes, plan: FloorPlan) -> None:
    """Draw the plan in metres, and fit the axes to the building."""
    palette = np.rint(255 * to_rgba_array(list(_COLOURS.values()))).astype(np.uint8)
    frame = Affine2D().rotate_deg(plan.yaw).translate(*plan.origin)
    width, height = plan.size
    picture = palette[plan.wall + 2 * plan.glass + 3 * plan.outside]
    axes.imshow(picture, extent=(0, width, 0, height), transform=frame + axes.transData)
    rows, columns = plan.extent
    x, y = plan.to_metres(
        np.array([rows.start, rows.stop])[:, None] - 0.5,
        np.array([columns.start, columns.stop]) - 0.5,
    )
    margin = 0.03 * max(np.ptp(x), np.ptp(y))
    axes.set(xlim=(x.min() - margin, x.max() + margin), ylim=(y.min() - margin, y.max() + margin))
    axes.set(aspect="equal", facecolor=_COLOURS["outside"])
