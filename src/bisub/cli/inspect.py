"""`bisub inspect`: what a plan was read as."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bisub.cli.plan_files import PLAN_HELP, is_project, project_of, unused
from bisub.cli.reading import ReadingFlags
from bisub.cli.terminal import AsJson, Out
from bisub.core.outputs import PICTURE_FORMATS, Writer, check_outputs, write_outputs

if TYPE_CHECKING:
    from bisub.placement import FloorPlan


def inspect(
    path: Annotated[Path, typer.Argument(metavar="PLAN", help=PLAN_HELP)],
    reading: ReadingFlags,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Show what a plan is read as: its rooms, doors, windows and doubts, with axes in metres.

    A project file is shown with its corrections made.
    With neither --out nor --json, the picture goes to a new file, PLAN-reading.png.
    """
    from bisub.placement.writers.reading_facts import reading_document, reading_lines

    outputs = out or ([] if as_json else [unused(Path(f"{path.stem}-reading.png"))])
    formats = (*PICTURE_FORMATS, ".json")
    check_outputs(outputs, formats, [path])
    project = project_of(path, reading.given, {})
    check_outputs(outputs, formats, project.files)
    shown = project.corrected_plans()
    # A plan by itself is measured as it was read, with its doorways as floor.
    plans = shown if is_project(path) else project.arguments["plan"]
    text = json.dumps(reading_document(plans), indent=2)
    writers: dict[str, Writer] = dict.fromkeys(PICTURE_FORMATS, partial(_draw, shown))
    write_outputs(outputs, writers | {".json": lambda file: file.write_text(text + "\n")})
    print(text if as_json else "\n".join(reading_lines(plans) + [f"Wrote {o}" for o in outputs]))


def _draw(plans: dict[str, "FloorPlan"], path: Path) -> None:
    from bisub.placement.writers.reading_picture import write_reading

    write_reading(plans, path)
