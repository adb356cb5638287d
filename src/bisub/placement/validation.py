"""Checks what users write in files and flags, with errors that name the key."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from bisub.core.errors import InputError

T = TypeVar("T")

_UNKNOWN = {"extra_forbidden", "unexpected_keyword_argument"}


def validated(kind: type[T], data: object, source: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the more useful news.
        first = min(error.errors(), key=lambda problem: problem["type"] not in _UNKNOWN)
        if first["type"] in _UNKNOWN:
            problem = "unknown key"
        elif first["type"] == "missing":
            problem = "this key is required"
        elif first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        else:
            problem = f"{first['msg'].removeprefix('Input ')}, not {first['input']!r:.60}"
        raise InputError(
            ": ".join(filter(None, [str(source), _key(first["loc"]), problem]))
        ) from error


def _key(location: tuple[int | str, ...]) -> str:
    """Such as `sensor[2].range`, counting from 1. The names of a union's members are left out."""
    parts = (f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in location if "[" not in str(p))
    return "".join(parts).removeprefix(".")


def check_version(document: Mapping[str, Any], newest: int, source: object) -> None:
    """A file without a version is of the first."""
    version = document.get("version", 1)
    if str(version).removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise InputError(
            f"{source}: version: this release reads formats up to {newest}, not {version!r}; "
            "upgrade bisub"
        )
