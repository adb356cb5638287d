"""One small building, drawn in the ways that architects draw, with its true floor known.

It is 24 by 14 m, less a corner of 7 by 5 m. A corridor runs below three rooms.
"""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from PIL import Image

# Solid rectangles as x1, y1, x2, y2.
OUTER = [
    (0, 0, 3, 0.3), (4.8, 0, 17, 0.3), (16.7, 0, 17, 5.3), (16.7, 5, 24, 5.3), (23.7, 5, 24, 14),
    (14, 13.7, 24, 14), (0, 13.7, 10, 14), (0, 0, 0.3, 14),
]  # fmt: skip
INNER = [
    (0.3, 8, 2, 8.15), (2.9, 8, 10, 8.15), (10.9, 8, 18, 8.15), (18.9, 8, 23.7, 8.15),
    (8, 8.15, 8.15, 13.7), (16, 8.15, 16.15, 13.7), (11, 0.3, 11.15, 5),
]  # fmt: skip
WINDOW = (10, 13.85, 14, 13.85)
DOORS = [(2, 8.15, 0.9), (10, 8.15, 0.9), (18, 8.15, 0.9)]  # Hinge and width.
ROOMS = {"Office 1": (4, 11.5), "Meeting Room": (12, 11.5), "Storage": (20, 11.5), "LOBBY": (6, 5)}
DESK = (1.5, 2.5, 3.1, 3.3)
AREA = 24 * 14 - 7 * 5 - sum((x2 - x1) * (y2 - y1) for x1, y1, x2, y2 in OUTER + INNER)
CENTRE_LINE_AREA = 23.7 * 13.7 - 7 * 5  # Where each wall is drawn as one line.

IN_WALLS = [(8.07, 11), (16.07, 11), (6, 8.07), (21, 8.07), (11.07, 3), (0.15, 7), (10, 0.15)]
OUTDOORS = [(20, 2), (17.5, 4.5), (12, -1), (-0.8, 7), (12, 14.8), (3.9, -0.7)]
# Each crosses a name, a door's swing, a dimension line or a desk.
CLEAR_VIEWS = [
    ((0.8, 11.5), (7.5, 11.5)), ((8.6, 11.5), (15.5, 11.5)), ((2.45, 7), (2.6, 10.5)),
    ((10.45, 7), (10.6, 10.5)), ((5, 1), (5, 7)), ((0.8, 2.9), (5, 2.9)), ((22, 8.6), (22, 13)),
]  # fmt: skip


def corners(box):
    x1, y1, x2, y2 = box
    return np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], dtype=float)


def turned(points, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, dtype=float) @ np.array([[cos, sin], [-sin, cos]])


def figure(style="solid", degrees=0, frame=False, paper="white", rooms=None):
    """A sheet at 1:100, and the building's point that lies at its lower left."""
    spread = turned(corners((-3, -3, 27, 17)), degrees)
    low, high = spread.min(axis=0), spread.max(axis=0)
    sheet = Figure(figsize=(high - low) / 2.54, facecolor=paper)
    axes = sheet.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()

    def line(points, width=0.4):
        axes.plot(*turned(points, degrees).T, color="black", linewidth=width)

    def label(text, x, y, size):
        axes.text(*turned((x, y), degrees), text, size=size, ha="center", rotation=degrees,
                  rotation_mode="anchor", va="center")  # fmt: skip

    if rooms:
        axes.add_patch(Polygon(turned(corners((0.2, 8, 23.8, 13.8)), degrees), color=rooms))
    for box in OUTER + INNER:
        outline = turned(corners(box), degrees)
        if style == "single":
            x1, y1, x2, y2 = box
            x, y = (x1 + x2) / 2, (y1 + y2) / 2
            line([(x1, y), (x2, y)] if x2 - x1 > y2 - y1 else [(x, y1), (x, y2)], 1.2)
        elif style in ("solid", "grey") or (style == "mixed" and box in OUTER):
            axes.add_patch(Polygon(outline, color="0.7" if style == "grey" else "0.1", lw=0))
        else:
            hatch = "//////" if style == "hatched" else None
            axes.add_patch(Polygon(outline, fc="white", ec="black", lw=0.7, hatch=hatch))
    line([WINDOW[:2], WINDOW[2:]])
    quarter = np.linspace(0, np.pi / 2, 20)
    for x, y, width in DOORS:
        line([*zip(x + width * np.cos(quarter), y + width * np.sin(quarter), strict=True), (x, y)])
    line(corners(DESK)[[0, 1, 2, 3, 0]])
    for name, (x, y) in ROOMS.items():
        label(name, x, y, 13)
    line([(0.3, 4), (11, 4)])
    label("10700", 8, 4.25, 8)
    line([(16.15, 10), (23.7, 10)])
    label("7550", 20, 10.25, 8)
    line([(0, -0.1), (0, -1.8), (24, -1.8), (24, 4.9)])
    label("24000", 12, -1.55, 8)
    line([(-0.1, 0), (-1.6, 0), (-1.6, 14), (-0.1, 14)])
    label("GROUND FLOOR", 12, 15.7, 22)
    if frame:
        axes.add_patch(Polygon(corners((*(low + 0.4), *(high - 0.4))), fill=False, lw=frame))
    return sheet, low


def picture(pixel, **drawing):
    sheet, low = figure(**drawing)
    file = io.BytesIO()
    sheet.savefig(file, format="png", dpi=2.54 / pixel)
    return Image.open(file).convert("RGB"), low


def faults(plan, to_plan, area=AREA):
    """How the plan differs from the building. `to_plan` maps the building's points into it."""

    def held(mask, points):
        row, col = plan.to_cell(*np.atleast_2d(to_plan(points)).T)
        return np.pad(mask, 1, constant_values=mask is plan.outside)[
            row.clip(-1, plan.shape[0]) + 1, col.clip(-1, plan.shape[1]) + 1
        ]

    found = [] if abs(plan.area / area - 1) <= 0.04 else [f"area {plan.area:.1f}"]
    around = np.mgrid[-0.06:0.061:0.02, -0.06:0.061:0.02].reshape(2, -1).T
    found += [f"no wall at {p}" for p in IN_WALLS if not held(plan.wall, p + around).any()]
    found += [f"indoors at {p}" for p in OUTDOORS if not held(plan.outside, p).all()]
    for view in CLEAR_VIEWS:
        if not held(plan.floor, np.linspace(*view, 500)).all():
            found.append(f"blocked {view}")
    return found
