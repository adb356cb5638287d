"""Reads a column that holds a vector in each row, from pandas, polars or Arrow, as a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bisub.core.errors import InputError

TABLE_LIBRARIES = ("pandas", "polars", "pyarrow")


def library_of(values: object) -> str:
    """The name of the package that defines the value's type. No package is imported to ask."""
    return type(values).__module__.partition(".")[0]


def unpacked_vectors(values: Any, name: str) -> Any:
    """A column of vectors, or a table with such columns, as a matrix. Anything else as it came.

    In a table, each vector becomes as many columns as it has entries.
    """
    columns = _columns_of(values)
    if not any(map(_holds_vectors, columns)):
        return values
    blocks = [_stacked(c, name) if _holds_vectors(c) else c[:, None] for c in columns]
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def _columns_of(values: Any) -> list[NDArray[Any]]:
    """Empty where no column can hold a vector. A polars column of arrays comes as a matrix."""
    if isinstance(values, np.ndarray):
        if values.dtype != object or values.ndim not in (1, 2):
            return []
        return list(values.T) if values.ndim == 2 else [values]
    if (library := library_of(values)) not in TABLE_LIBRARIES:
        return []
    if not hasattr(values, "columns"):
        return [np.asarray(values)]
    if library == "pandas":
        if all(dtype.kind in "fiub" for dtype in values.dtypes):
            return []
        return [np.asarray(column) for _, column in values.items()]
    return list(map(np.asarray, values.columns if library == "pyarrow" else values.iter_columns()))


def _holds_vectors(column: NDArray[Any]) -> bool:
    if column.dtype != object:
        return column.ndim == 2
    return any(map(is_vector, column))


def is_vector(cell: object) -> bool:
    """Whether a cell of a table holds several numbers."""
    return isinstance(cell, list | tuple | np.ndarray)


def _stacked(column: NDArray[Any], name: str) -> NDArray[Any]:
    if column.ndim == 2:
        return column
    width = len(next(filter(is_vector, column)))
    for row, cell in enumerate(column):
        if not is_vector(cell):
            raise InputError(f"{name}[{row}] is {cell!r:.40}, but must be a vector as others are")
        if len(cell) != width:
            raise InputError(f"{name}[{row}] has {len(cell)} entries, but the first has {width}")
    try:
        return np.array(column.tolist())
    except ValueError as error:
        raise InputError(f"{name} must hold flat vectors of numbers: {error}") from error
