"""The file that `place` and `inspect` are given, which is a plan or a project."""

from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bisub.cli.flags import as_flags
from bisub.core.errors import InputError

if TYPE_CHECKING:
    from bisub.placement import FloorPlan, Project

PLAN_HELP = "An image, PDF, SVG, DXF, DWG, IFC, GeoJSON or ROS map, or a project in TOML."


def is_project(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def project_of(path: Path, reading: dict[str, Any], table: dict[str, Any]) -> "Project":
    """A project file, or a project of one plan. Its doubts name flags."""
    from bisub.placement import FloorPlan, Project

    if not is_project(path):
        plan = FloorPlan.read(path, **reading)
        project = Project({"plan": {"1": plan}}, list(plan.files))
    elif reading:
        raise InputError(f"with a project file, give {next(iter(reading))} under [[floor]]")
    else:
        project = Project.read(path, **table)
    plans = {name: _with_flags(plan) for name, plan in project.arguments["plan"].items()}
    return replace(project, arguments=project.arguments | {"plan": plans})


def _with_flags(plan: "FloorPlan") -> "FloorPlan":
    doubts = tuple(replace(doubt, message=as_flags(doubt.message)) for doubt in plan.doubts)
    return replace(plan, doubts=doubts) if doubts else plan


def unused(path: Path) -> Path:
    """The path or, if a file is there, the same with a number."""
    names = chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2)))
    return next(name for name in names if not name.exists())
