"""`bisub inspect`: what a plan was read as."""

import json
from dataclasses import asdict
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.flags import as_flags
from bisub.cli.reading import ReadingFlags
from bisub.cli.terminal import AsJson, Out
from bisub.core.outputs import PICTURE_FORMATS, Writer, check_outputs, write_outputs

if TYPE_CHECKING:
    from bisub.placement import FloorPlan


def inspect(
    path: Annotated[
        Path, typer.Argument(metavar="PLAN", help="An image, a PDF, a DXF or a ROS map's YAML.")
    ],
    reading: ReadingFlags,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Show what a plan is read as: wall, floor and outside, with axes in metres.

    With neither --out nor --json, the picture goes to a new file, PLAN-reading.png.
    """
    from bisub.placement import FloorPlan

    outputs = out or ([] if as_json else [_unused(f"{path.stem}-reading")])
    formats = (*PICTURE_FORMATS, ".json")
    check_outputs(outputs, formats, [path])
    plan = FloorPlan.read(path, **reading.given)
    check_outputs(outputs, formats, plan.files)
    facts = _facts(plan)
    text = json.dumps(facts, indent=2)
    writers: dict[str, Writer] = dict.fromkeys(PICTURE_FORMATS, partial(_draw, plan))
    write_outputs(outputs, writers | {".json": lambda file: file.write_text(text + "\n")})
    print(text if as_json else "\n".join(_lines(path, facts) + [f"Wrote {o}" for o in outputs]))


def _draw(plan: "FloorPlan", path: Path) -> None:
    from bisub.placement.writers.reading_picture import write_reading

    write_reading(plan, path)


def _unused(stem: str) -> Path:
    """A name for a picture that replaces no file."""
    names = chain([f"{stem}.png"], (f"{stem}-{number}.png" for number in count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def _facts(plan: "FloorPlan") -> dict[str, Any]:
    height, width = ((part.stop - part.start) * plan.cell for part in plan.extent)
    return {
        "kind": plan.kind,
        "width": width,
        "height": height,
        "floor_area": plan.area,
        "cell": plan.cell,
        "rows": plan.shape[0],
        "columns": plan.shape[1],
        "origin": plan.origin,
        "yaw": plan.yaw,
        "layers": dict(plan.layers),
        "doubts": [asdict(doubt) | {"message": as_flags(doubt.message)} for doubt in plan.doubts],
    }


def _lines(path: Path, facts: dict[str, Any]) -> list[str]:
    lines = [
        f"Read {path} as a {facts['kind']}",
        "Building  {width:,.1f} × {height:,.1f} m".format_map(facts),
        "Floor     {floor_area:,.1f} m²".format_map(facts),
        "Grid      {columns:,} × {rows:,} cells of {cell:.4g} m".format_map(facts),
        "Origin    x {origin[0]:.2f} m, y {origin[1]:.2f} m, yaw {yaw:.1f}°".format_map(facts),
    ]
    if facts["layers"]:
        lines += ["Layers"] + [f"  {role:<8}{name}" for name, role in facts["layers"].items()]
    if facts["doubts"]:
        lines += ["Doubts"] + [f"  {doubt['message']}" for doubt in facts["doubts"]]
    return lines
