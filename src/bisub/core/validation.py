"""The checks that turn a caller's numbers and labels into the forms that the code works with."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.vector_columns import unpacked_vectors


def real_number(
    value: object, name: str, *, allow_infinite: bool = False, signed: bool = False
) -> float:
    """A number of at least zero, unless it may be `signed`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        # Through its text, a float32 0.1 stays 0.1.
        number = float(str(value) if isinstance(value, np.floating) else value)
        if (signed or number >= 0) and (allow_infinite or math.isfinite(number)):
            return number
    rule = "a finite number" if signed else "a finite number of at least 0"
    raise InputError(f"{name} must be {rule}, not {value!r}")


def whole_number(value: object, name: str, *, least: int = 0) -> int:
    if isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0:
        number = int(value)  # type: ignore[call-overload]
        if number >= least:
            return int(number)
    raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def real_array(
    values: object,
    name: str,
    *,
    ndim: int,
    non_negative: bool = False,
    dtype: type[np.floating[Any]] = np.float64,
) -> NDArray[Any]:
    """A finite, C-ordered, writable copy, which is the one layout that kernels compile for."""
    if ndim == 2:
        values = unpacked_vectors(values, name)
    if isinstance(values, np.ndarray):
        job = f"a copy of {name}, of shape {values.shape},"
        require_memory(values.size * (np.dtype(dtype).itemsize + 1), job, "use fewer rows")
    try:
        if np.iscomplexobj(values):  # type: ignore[arg-type]
            raise TypeError("they are complex")
        array = np.array(values, dtype=dtype, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers in a regular shape: {error}") from error
    if array.ndim != ndim:
        raise InputError(f"{name} must be {ndim}-dimensional, but its shape is {array.shape}")
    refuse(~np.isfinite(array), array, name, "must be finite")
    if non_negative:
        refuse(array < 0, array, name, "must not be negative")
    return array


def refuse(bad: Bools, array: NDArray[Any], name: str, rule: str) -> None:
    """Raise at the first place where `bad` holds."""
    if bad.any():
        position = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(
            f"{name}[{', '.join(map(str, position))}] is {array[position]}, but {rule}"
        )


def indices(values: object, name: str, size: int) -> Ints:
    """Distinct whole numbers below `size`, in the order given."""
    listed = np.ravel(list(values) if isinstance(values, Iterable) else [values])
    if listed.size and (listed.dtype.kind not in "iuf" or (listed % 1 != 0).any()):
        raise InputError(f"{name} must list items by their whole numbers, not {values!r:.60}")
    refuse((listed < 0) | (listed >= size), listed, name, f"items run from 0 to {size - 1}")
    return np.array(list(dict.fromkeys(listed.tolist())), dtype=np.int64)


def plain_labels(labels: Iterable[Any]) -> list[Any]:
    """The labels as Python values. The scalars of an array library may hash by identity."""
    listed: list[Any] = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    boxed = {kind for kind in set(map(type, listed)) if callable(getattr(kind, "item", None))}
    return (
        [label.item() if type(label) in boxed else label for label in listed] if boxed else listed
    )
