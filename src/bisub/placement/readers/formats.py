"""Picks the reader for a file."""

from pathlib import Path

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.reading import Reading


def read_plan(path: Path, reading: Reading) -> FloorPlan:
    """Each reader is imported here, because each brings a library that is slow to load."""
    try:
        if not path.is_file():
            cause = "it is not a file" if path.exists() else "there is no such file"
            raise InputError(f"cannot read {path}: {cause}")
        match path.suffix.lower():
            case ".yaml" | ".yml":
                from bisub.placement.readers.ros import read_ros as read
            case ".dxf":
                from bisub.placement.readers.dxf import read_dxf as read
            case ".pdf":
                from bisub.placement.readers.pdf import read_pdf as read
            case ".dwg" | ".svg" | ".ifc" | ".rvt":
                raise InputError(f"cannot read {path}: export the floor as DXF, PDF or PNG")
            case _:
                from bisub.placement.readers.picture import read_image as read
        return read(path, reading)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
