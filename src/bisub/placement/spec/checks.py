"""Checks on the values that describe a job."""

import math
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any, TypeVar

from bisub.core.errors import InputError
from bisub.core.validation import real_array, whole_number

T = TypeVar("T")
Point = tuple[float, float]


def settle(frozen: object, **values: object) -> None:
    """Store the checked form of a frozen dataclass's fields."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


def signed(value: object, name: str) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise InputError(f"{name} must be a finite number, not {value!r}")


def positive(value: object, name: str) -> float:
    if (number := signed(value, name)) <= 0:
        raise InputError(f"{name} must be above 0, not {number:g}")
    return number


def counted(value: object, name: str, least: int = 0, most: int = 10**9) -> int:
    if (number := whole_number(value, name, least=least)) > most:
        raise InputError(f"{name} must be at most {most:,}")
    return number


def checked_name(name: object, of: str) -> str:
    if not isinstance(name, str) or not name.strip() or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise InputError(f"the name of {of} must be one line of text, not {name!r}")
    return name


def points(given: Any, name: str, least: int = 0) -> tuple[Point, ...]:
    """No points, or at least `least` of them."""
    if hasattr(given, "__len__") and len(given) == 0:
        return ()
    array = real_array(given, name, ndim=2)
    if array.shape[1] != 2 or len(array) < least:
        raise InputError(f"{name} must list {least or 1} or more points, each as [x, y]")
    return tuple((x, y) for x, y in array.tolist())


def all_of(kind: type[T], given: T | Iterable[T], name: str) -> tuple[T, ...]:
    """One thing of a kind, or a collection of them."""
    things = tuple(given) if isinstance(given, Iterable) else (given,)
    for thing in things:
        if not isinstance(thing, kind):
            raise InputError(f"{name} must be a list of {kind.__name__}, not {given!r:.60}")
    return things
