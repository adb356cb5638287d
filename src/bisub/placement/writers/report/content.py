"""What the report shows. Every figure is worded here, so the scripts only lay things out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from bisub.core.arrays import Floats
from bisub.placement.geometry.contours import outlines, view_outlines
from bisub.placement.geometry.masks import parts
from bisub.placement.result import CoveredFloor, Placement
from bisub.placement.spec.sensor import PlacedSensor, Sensor
from bisub.placement.writers import wording
from bisub.placement.writers.wording import money, percent

_LISTED_SPOTS = 6
_LEAST_SPOT = 0.25  # Square metres.
_MOUNTS = {"wall": "on a wall", "corner": "in a corner", "points": "at set points"}

Json = dict[str, Any]


def content(placement: Placement) -> Json:
    curve = placement.curve()
    # Whatever the curve found, the page opens on the plan that the other files hold.
    own = min(range(len(curve)), key=lambda i: abs(_outlay(curve[i]) - _outlay(placement)))
    curve[own] = placement
    views: dict[tuple[Any, ...], int] = {}
    paths: list[str] = []

    def view(floor: CoveredFloor, place: int) -> int:
        """Plans along the curve share many sensors, so each view is stored once."""
        sensor = floor.sensors[place]
        key = sensor.floor, sensor.type, sensor.row, sensor.col, sensor.heading
        if key not in views:
            views[key] = len(paths)
            paths.append(_path(view_outlines(floor.views[place])))
        return views[key]

    plans = []
    for entry in map(replace, curve):  # Copies, so that the curve does not keep a grid for each.
        floors = entry.floors
        seen = {s.number: view(floor, i) for floor in floors for i, s in enumerate(floor.sensors)}
        sensors = [_sensor(entry, s) | {"view": seen[s.number]} for s in entry.sensors]
        plans.append(_figures(entry) | _coverage(floors) | {"sensors": sensors})
    return {
        "floors": [_floor(floor) for floor in placement.floors],
        "types": [
            {"name": k.name, "fov": k.fov, "spec": _spec(k)} for k in placement.types.values()
        ],
        "views": paths,
        "plans": plans,
        "own": own,
        "method": wording.sampling(placement),
    }


def _outlay(placement: Placement) -> float:
    return placement.cost if placement.budget is None else placement.budget


def _floor(floor: CoveredFloor) -> Json:
    plan = floor.plan
    rows, columns = plan.extent
    zones = []
    for zone, cells in floor.rules.zones.items():
        if cells.any():
            top, left = divmod(int(cells.argmax()), cells.shape[1])
            zones.append({"name": zone.name, "at": [left, top], "path": _path(outlines(cells))})
    return {
        "name": floor.name,
        "cell": plan.cell,
        "yaw": plan.yaw,
        "box": _box((rows, columns)),
        "floor": _path(outlines(plan.floor)),
        "spare": _path(outlines(plan.floor & ~floor.rules.wanted)),
        "wall": _path(outlines(plan.wall)),
        "glass": _path(outlines(plan.glass)),
        "zones": zones,
    }


def _figures(placement: Placement) -> Json:
    new = sum(not sensor.existing for sensor in placement.sensors)
    old = len(placement.sensors) - new
    tiles = [
        (
            "Coverage",
            wording.covered_share(placement),
            f"{placement.covered_area:,.0f} of {placement.wanted_area:,.0f} m²",
        ),
        (
            "Cost",
            money(placement.cost),
            "" if placement.budget is None else f"budget {money(placement.budget)}",
        ),
        (
            "Sensors",
            str(len(placement.sensors)),
            f"{new} new, {old} existing" if old else "all new",
        ),
    ]
    if gap := wording.gap(placement):
        ideal = "to the best possible" if placement.target is None else "to the cheapest possible"
        tiles.append((wording.gap_name(placement), gap.replace("at most", "≤").title(), ideal))
    return {
        "budget": _outlay(placement),
        "budgetText": money(round(_outlay(placement), 2)),
        "coverage": placement.coverage,
        "headline": wording.headline(placement),
        "tiles": tiles,
        "verdict": _verdict(placement),
        "bill": [
            [new, old, money(kind.cost), money(cost)] for kind, new, old, cost in placement.bill
        ],
        "total": [new, old, "", money(placement.cost)],
    }


def _verdict(placement: Placement) -> list[str]:
    proof = wording.proof(placement)
    if not proof:
        sentences = ["Nothing is proved here about how this plan compares with the best possible."]
    elif placement.budget is None:
        sentences = [f"This plan costs {money(placement.cost)}, and {proof}."]
        if placement.cost_gap and wording.gap(placement):
            sentences.append(
                f"So another plan could save {wording.gap(placement)} of the cost, and this one "
                "may be the cheapest. The limit is a mathematical proof, not an estimate."
            )
    else:
        sentences = [f"This plan covers {wording.covered_share(placement)}, and {proof}."]
        if placement.gap:
            sentences.append(
                f"So it falls short of the best possible plan by {wording.gap(placement)}, "
                "and it may be the best. The limit is a mathematical proof, not an estimate."
            )
    return [*sentences, *wording.caveats(placement), *wording.reading_notes(placement)]


def _coverage(floors: Sequence[CoveredFloor]) -> Json:
    zones, spots, paths, blind_area = [], [], [], 0.0
    for number, floor in enumerate(floors):
        unit, blind = floor.plan.cell**2, floor.blind
        wanted, missed = (np.count_nonzero(cells) * unit for cells in (floor.rules.wanted, blind))
        named = floor.name if len(floors) > 1 else ""
        if wanted:
            zones.append(
                _zone(f"Floor {named}" if named else "Whole floor", wanted, wanted - missed)
            )
        optional = {zone.name for zone in floor.rules.zones if zone.priority == 0}
        zones += [
            _zone(z.name, z.area, z.covered_area) | {"part": True, "optional": z.name in optional}
            for z in floor.zones
        ]
        paths.append(_path(outlines(blind)))
        spots += [spot | {"floor": number} for spot in _spots(floor)]
        blind_area += missed
    spots.sort(key=lambda spot: -spot["area"])
    return {
        "zones": zones,
        "blind": paths,
        "blindText": f"{blind_area:,.1f} m² in all." if blind_area else "There are none.",
        "spots": spots[:_LISTED_SPOTS],
    }


def _zone(name: str, area: float, covered: float) -> Json:
    share = covered / area
    return {"name": name, "area": f"{area:,.1f} m²", "share": share, "text": percent(share)}


def _spots(floor: CoveredFloor) -> list[Json]:
    labels, sizes = parts(floor.blind)
    windows = ndimage.find_objects(labels)
    spots = []
    for label in np.argsort(-sizes, kind="stable")[:_LISTED_SPOTS]:
        if (area := float(sizes[label] * floor.plan.cell**2)) < _LEAST_SPOT:
            break
        window = windows[label - 1]
        cells = np.argwhere(labels[window] == label) + [side.start for side in window]
        x, y = floor.plan.to_metres(*cells[np.abs(cells - cells.mean(axis=0)).sum(axis=1).argmin()])
        where = f"x\xa0{x:.1f},\xa0y\xa0{y:.1f}"
        spots.append({"area": area, "text": f"{area:,.1f} m²", "at": where, "box": _box(window)})
    return spots


def _sensor(placement: Placement, sensor: PlacedSensor) -> Json:
    aimed = placement.types[sensor.type].fov < 360
    return {
        "type": list(placement.types).index(sensor.type),
        "floor": [floor.name for floor in placement.job.floors].index(sensor.floor),
        "at": [sensor.col, sensor.row],
        "heading": sensor.heading,
        "existing": sensor.existing,
        "facts": [f"{sensor.x:.2f}", f"{sensor.y:.2f}", f"{sensor.heading:g}°" if aimed else "–"],
    }


def _spec(kind: Sensor) -> str:
    reach = f"{kind.min_range:.3g} to " * bool(kind.min_range) + f"{kind.range:.3g} m"
    view = f"{kind.fov:g}°" if kind.fov < 360 else "all round"
    return ", ".join(filter(None, [reach, view, _MOUNTS.get(kind.mount)]))


def _box(window: tuple[slice, ...]) -> list[float]:
    rows, columns = window
    return [
        columns.start - 0.5,
        rows.start - 0.5,
        columns.stop - columns.start,
        rows.stop - rows.start,
    ]


def _path(loops: list[Floats]) -> str:
    """An SVG path in half cells, in which every corner is a whole number."""
    pieces = []
    for loop in loops:
        steps = np.diff(np.rint(2 * loop[:, ::-1]).astype(int), axis=0, prepend=0)
        first, *rest = (f"{x} {y}" for x, y in steps.tolist())
        pieces.append(f"M{first}l{' '.join(rest)}z" if rest else "")
    return "".join(pieces).replace(" -", "-")
