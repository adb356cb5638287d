"""Settles how many metres one unit of a drawing stands for."""

import math
from pathlib import Path

from bisub.core.arrays import Floats
from bisub.core.errors import InputError
from bisub.placement.readers.limits import LONGEST_PLAN, SHORTEST_PLAN
from bisub.placement.readers.reading import UNITS, Reading


def metres_per_unit(path: Path, reading: Reading, size: Floats, stated: float | None) -> float:
    """The scale that the reading gives, or else the one `stated` in the file.

    `size` is the drawing's width and height in its own units. A scale that makes it an implausible
    building is refused, with the units that would not.
    """
    given = reading.width / size[0] if reading.width else reading.measured()
    given = given or UNITS.get(reading.units or "")
    unit = given or stated
    longest = math.inf if reading.crop else LONGEST_PLAN
    if unit and SHORTEST_PLAN <= unit * size.max() <= longest:
        return float(unit)

    def across(unit: float) -> str:
        return "{:,.1f} × {:,.1f} m".format(*size * unit)

    likely = [
        f"`units={name!r}` ({across(metres)})"
        for name, metres in UNITS.items()
        if SHORTEST_PLAN <= metres * size.max() <= LONGEST_PLAN / 4
    ]
    remedy = f"give {' or '.join(likely) or '`width`'}"
    if unit and unit * size.max() > LONGEST_PLAN:
        remedy += ", or `crop` to read a part of it"
    if path.suffix.lower() == ".svg":
        raise InputError(f"at that scale {path} is an implausible {across(unit or 0)}")
    if unit is None:
        raise InputError(f"{path} does not state its units: {remedy}")
    name = next((name for name, metres in UNITS.items() if metres == unit), f"{unit:.3g} m")
    cause = "the scale given" if given else f"its stated units, {name},"
    raise InputError(f"by {cause} {path} is an implausible {across(unit)}: {remedy}")
