"""The project file: a whole job in TOML."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.projects.saved import read_sensors
from bisub.placement.readers.formats import read_plan
from bisub.placement.readers.reading import Length, Number, Reading
from bisub.placement.spec.regions import Correction, Zone
from bisub.placement.spec.sensor import Existing, Sensor
from bisub.placement.validation import check_version, validated
from bisub.tables.notes import Note
from bisub.tables.read.formats import read_text

PROJECT_VERSION = 1

_BACKSLASHES = "put a path with backslashes in 'single quotes'"


def _printable(name: object) -> object:
    if isinstance(name, str) and re.search(r"[\x00-\x1f]", name):
        raise ValueError(f"{name!r} is no file name; {_BACKSLASHES}")
    return name


Amount = Annotated[Number, Field(ge=0)]
FileName = Annotated[Path, BeforeValidator(_printable)]


class _Floor(Reading):
    plan: FileName
    name: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    version: int = 1
    budget: Amount | None = None
    coverage: Annotated[Amount, Field(le=1)] | None = None
    min_spacing: Amount = 0.0
    site_spacing: Length | None = None
    sample_spacing: Length | None = None
    existing_from: FileName | None = None
    keep_from: FileName | None = None
    floor: Annotated[list[_Floor], Field(min_length=1)]
    sensor: list[Sensor] = []
    zone: list[Zone] = []
    correction: list[Correction] = []
    existing: list[Existing] = []


def read_project(
    path: Path, **table_options: Any
) -> tuple[dict[str, Any], list[Path], tuple[Note, ...]]:
    """The arguments for `place`, every file that they come from, and the notes on its tables."""
    text = read_text(path, None)
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = f"; {_BACKSLASHES}" if re.search(r'"[^"\n]*\\', text) else ""
        raise InputError(f"cannot read {path} as TOML: {error}{hint}") from error
    check_version(data, PROJECT_VERSION, path)
    for key in ("floor", "sensor", "zone", "correction", "existing"):
        if isinstance(data.get(key), dict):  # [floor] was written for [[floor]].
            data[key] = [data[key]]
    _refuse_private_keys(data, path)
    document = validated(_Document, data, path)
    _refuse_booleans(data, path)
    if document.budget is not None and document.coverage is not None:
        raise InputError(f"{path}: give either budget or coverage, not both")
    zones = list(_zones(document.zone, path))
    plans = _plans(document.floor, path)
    files = [path, *(file for plan in plans.values() for file in plan.files)]
    files += [zone.mask for zone in zones if zone.mask]
    existing = document.existing
    notes: list[Note] = []
    for listed, to_buy in [(document.existing_from, False), (document.keep_from, True)]:
        if listed:
            files.append(path.parent / listed)
            existing += read_sensors(
                files[-1], to_buy=to_buy, on_note=notes.append, **table_options
            )
    plain = {"budget", "coverage", "min_spacing", "site_spacing", "sample_spacing"}
    parts: dict[str, Any] = {"plan": plans, "sensors": document.sensor, "zones": zones}
    parts |= {"corrections": document.correction, "existing": existing}
    return document.model_dump(include=plain) | parts, files, tuple(notes)


def _refuse_private_keys(data: dict[str, Any], path: Path) -> None:
    """Pydantic would fill in the field in which a `Sensor` remembers what it worked out."""
    tables = data.get("sensor")
    for number, table in enumerate(tables if isinstance(tables, list) else [], 1):
        if isinstance(table, dict) and "_derived" in table:
            raise InputError(f"{path}: sensor[{number}]._derived: unknown key")


def _refuse_booleans(data: dict[str, Any], path: Path) -> None:
    """Pydantic would take `cost = true` for a cost of 1."""
    for name in ("sensor", "zone", "correction", "existing"):
        for number, table in enumerate(data.get(name, []), 1):
            for key, value in table.items():
                if isinstance(value, bool) and key not in ("mount", "to_buy"):
                    raise InputError(f"{path}: {name}[{number}].{key}: cannot be true or false")


def _zones(zones: list[Zone], path: Path) -> Iterator[Zone]:
    for number, zone in enumerate(zones, 1):
        if zone.mask is None:
            yield zone
        else:
            name = validated(FileName, zone.mask, f"{path}: zone[{number}].mask")
            yield replace(zone, mask=path.parent / name)


def _plans(floors: list[_Floor], path: Path) -> dict[str, FloorPlan]:
    plans = {}
    for number, floor in enumerate(floors, 1):
        name = floor.name or str(number)
        try:
            if name in plans:
                raise InputError(f"two floors are named {name!r}")
            plans[name] = read_plan(path.parent / floor.plan, floor)
        except InputError as error:
            raise InputError(f"{path}: floor[{number}]: {error}") from error
    return plans
