"""The files that a plan is saved as."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from bisub.core.outputs import write_outputs
from bisub.placement.result import Placement
from bisub.placement.writers.wording import one_line
from bisub.tables.write import table_writers

FORMAT_VERSION = 1
"""Every later release reads this version. New keys may appear without raising it."""

SENSOR_SHEET = "Sensors"

_COLUMNS = ("number", "type", "x", "y", "heading", "floor", "cost", "existing", "room")


def document(placement: Placement) -> dict[str, Any]:
    """The plan as it is written in JSON."""
    return {
        "format": "bisub-plan",
        "version": FORMAT_VERSION,
        "floor_area": round(placement.floor_area, 9),
        "covered_area": round(placement.covered_area, 9),
        "coverage": placement.coverage,
        "upper_bound": placement.upper_bound,
        "gap": placement.gap,
        "recount": placement.recount,
        "cost": placement.cost,
        "lower_bound": placement.lower_bound,
        "cost_gap": placement.cost_gap,
        "budget": placement.budget,
        "target": placement.target,
        "status": placement.selection.status,
        "doors": placement.job.doors,
        "coarsened": placement.coarsened,
        "notes": [note.to_dict() for note in placement.notes],
        "doubts": [asdict(d) | {"floor": f.name} for f in placement.floors for d in f.plan.doubts],
        "sensors": list(map(asdict, placement.sensors)),
        "types": [
            {"name": kind.name, "range": kind.range, "min_range": kind.min_range, "fov": kind.fov}
            | {"cost": kind.cost, "new": new, "existing": existing}
            for kind, new, existing, _ in placement.bill
        ],
        "rooms": [
            own._asdict()
            | {"coverage": own.coverage, "sensors": list(own.sensors)}
            | {"polygon": list(map(list, room.polygon))}
            for floor in placement.floors
            for room, own in zip(floor.plan.rooms, floor.rooms, strict=True)
        ],
        "zones": [zone._asdict() | {"coverage": zone.coverage} for zone in placement.zones],
        "floors": [
            {
                "name": floor.name,
                "area": floor.plan.area,
                "cell": floor.plan.cell,
                "sites": sampling.n_sites,
                "site_spacing": round(min(sampling.site_spacings), 9),
                "sample_points": sampling.n_points,
                "sample_spacing": round(sampling.sample_spacing, 9),
            }
            for floor, sampling in zip(placement.floors, placement.sampling, strict=True)
        ],
    }


def _write_json(placement: Placement, path: Path) -> None:
    path.write_text(json.dumps(document(placement), indent=2) + "\n")


def _write_table(placement: Placement, path: Path) -> None:
    columns = {name: [getattr(sensor, name) for sensor in placement.sensors] for name in _COLUMNS}
    columns["existing"] = ["yes" if existing else "no" for existing in columns["existing"]]
    shares = {(room.floor, room.name): _rounded(room.coverage) for room in placement.rooms}
    columns["room_coverage"] = [shares.get((s.floor, s.room or "")) for s in placement.sensors]
    table_writers(columns)[path.suffix.lower()](path)


def _write_workbook(placement: Placement, path: Path) -> None:
    """The sensors on the first sheet, and the rooms on the second."""
    import openpyxl

    _write_table(placement, path)
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))
    book.worksheets[0].title = SENSOR_SHEET
    sheet = book.create_sheet("Rooms")
    sheet.append(["room", "floor", "area", "covered_area", "coverage", "sensors"])
    sheet.column_dimensions["A"].width, sheet.column_dimensions["D"].width = 30, 14
    for line, room in enumerate(placement.rooms, 2):
        figures = map(_rounded, (room.area, room.covered_area, room.coverage))
        sheet.append([one_line(room.name), one_line(room.floor), *figures, len(room.sensors)])
        sheet.cell(line, 1).data_type = sheet.cell(line, 2).data_type = "s"  # Never a formula.
        sheet.cell(line, 5).number_format = "0.0%"
    book.save(packed := io.BytesIO())
    path.write_bytes(packed.getvalue())


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 6)


def _lazily(module: str, name: str) -> Callable[[Placement, Path], None]:
    """A writer that is imported when it is first used, because its libraries are slow to load."""
    return lambda *given: getattr(import_module(f"{__package__}.{module}"), name)(*given)


WRITERS: dict[str, Callable[[Placement, Path], None]] = {
    **dict.fromkeys((".png", ".svg", ".pdf"), _lazily("picture", "write_picture")),
    ".html": _lazily("report.page", "write_report"),
    ".dxf": _lazily("dxf", "write_dxf"),
    ".csv": _write_table,
    ".xlsx": _write_workbook,
    ".json": _write_json,
}


def save(placement: Placement, paths: Sequence[Path]) -> None:
    """Write each file in the format that its extension names, or else none of them."""
    write_outputs(paths, {suffix: partial(write, placement) for suffix, write in WRITERS.items()})
