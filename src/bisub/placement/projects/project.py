"""A whole job, as a project file or a command line gives it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from bisub.placement.planner import place
from bisub.placement.result import Placement
from bisub.placement.spec.regions import Zone
from bisub.placement.spec.sensor import Existing, Sensor
from bisub.tables.notes import Note


@dataclass(frozen=True)
class Project:
    arguments: dict[str, Any]
    """For `place`."""
    files: list[Path]
    """Every file that it reads."""
    notes: tuple[Note, ...] = ()
    """What was left out or changed in reading its tables of sensors."""

    @staticmethod
    def read(path: str | PathLike[str], **table_options: Any) -> "Project":
        """Read a project file. Paths in it are relative to its folder.

        `table_options` are those of `read_sensors`, for the tables of sensors that it names.
        """
        from bisub.placement.projects.project_file import read_project

        return Project(*read_project(Path(path), **table_options))

    def adding(
        self,
        sensors: Sequence[Sensor] = (),
        zones: Sequence[Zone] = (),
        existing: Sequence[Existing] = (),
        notes: Sequence[Note] = (),
    ) -> "Project":
        more: dict[str, Any] = {"sensors": sensors, "zones": zones, "existing": existing}
        joined = {key: [*self.arguments.get(key, ()), *more[key]] for key in more}
        return Project(self.arguments | joined, self.files, (*self.notes, *notes))

    def place(self, **changes: Any) -> Placement:
        """`changes` are arguments of `place`. A budget or a coverage replaces the file's goal."""
        if "budget" in changes or "coverage" in changes:
            changes = {"budget": None, "coverage": None} | changes
        plan = place(**(self.arguments | changes))
        return replace(plan, notes=self.notes) if self.notes else plan
