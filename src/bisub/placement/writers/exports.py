"""The files that a plan is saved as."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from bisub.core.outputs import write_outputs
from bisub.placement.result import Placement
from bisub.tables.write import table_writers

FORMAT_VERSION = 1
"""Every later release reads this version. New keys may appear without raising it."""

_COLUMNS = ("number", "type", "x", "y", "heading", "floor", "cost", "existing")


def document(plan: Placement) -> dict[str, Any]:
    """The plan as it is written in JSON."""
    surveys = plan.model.surveys
    return {
        "format": "bisub-plan",
        "version": FORMAT_VERSION,
        "floor_area": round(plan.floor_area, 9),
        "covered_area": round(plan.covered_area, 9),
        "coverage": plan.coverage,
        "upper_bound": plan.upper_bound,
        "gap": plan.gap,
        "recount": plan.recount,
        "cost": plan.cost,
        "lower_bound": plan.lower_bound,
        "cost_gap": plan.cost_gap,
        "budget": plan.budget,
        "target": plan.target,
        "status": plan.selection.status,
        "coarsened": plan.model.detail.coarseness > 1,
        "notes": [note.to_dict() for note in plan.notes],
        "doubts": [asdict(d) | {"floor": f.name} for f in plan.floors for d in f.plan.doubts],
        "sensors": list(map(asdict, plan.sensors)),
        "types": [
            {"name": kind.name, "range": kind.range, "min_range": kind.min_range, "fov": kind.fov}
            | {"cost": kind.cost, "new": new, "existing": existing}
            for kind, new, existing, _ in plan.bill
        ],
        "zones": [zone._asdict() | {"coverage": zone.coverage} for zone in plan.zones],
        "floors": [
            {
                "name": survey.floor.name,
                "area": survey.floor.plan.area,
                "cell": survey.floor.plan.cell,
                "sites": survey.n_sites,
                "site_spacing": round(min(survey.site_spacings), 9),
                "sample_points": survey.samples.targets.size,
                "sample_spacing": round(survey.sample_spacing, 9),
            }
            for survey in surveys
        ],
    }


def _write_json(plan: Placement, path: Path) -> None:
    path.write_text(json.dumps(document(plan), indent=2) + "\n")


def _write_table(plan: Placement, path: Path) -> None:
    columns = {name: [getattr(sensor, name) for sensor in plan.sensors] for name in _COLUMNS}
    columns["existing"] = ["yes" if existing else "no" for existing in columns["existing"]]
    table_writers(columns)[path.suffix.lower()](path)


def _write_picture(plan: Placement, path: Path) -> None:
    from bisub.placement.writers.picture import write_picture

    write_picture(plan, path)


def _write_report(plan: Placement, path: Path) -> None:
    from bisub.placement.writers.report.page import write_report

    write_report(plan, path)


def _write_dxf(plan: Placement, path: Path) -> None:
    from bisub.placement.writers.dxf import write_dxf

    write_dxf(plan, path)


WRITERS: dict[str, Callable[[Placement, Path], None]] = {
    ".png": _write_picture,
    ".svg": _write_picture,
    ".pdf": _write_picture,
    ".html": _write_report,
    ".dxf": _write_dxf,
    ".csv": _write_table,
    ".xlsx": _write_table,
    ".json": _write_json,
}


def save(plan: Placement, paths: Sequence[Path]) -> None:
    write_outputs(paths, {suffix: partial(write, plan) for suffix, write in WRITERS.items()})
