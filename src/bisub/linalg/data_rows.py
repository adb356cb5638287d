"""Reads a caller's matrix, dense or sparse, plain or by type, as one row an option."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats
from bisub.core.errors import InputError
from bisub.core.options import ONLY_TYPE, Options, by_type
from bisub.core.validation import real_array, refuse
from bisub.core.vector_columns import unpacked_vectors

DataMatrix = Any
"""A C-ordered float array, or a SciPy CSR array of float64 with sorted, distinct entries."""


def is_sparse(rows: object) -> bool:
    return hasattr(rows, "tocsr")


def stored_values(rows: DataMatrix) -> NDArray[Any]:
    return np.asarray(rows.data) if is_sparse(rows) else np.asarray(rows)


def option_rows(data: object, name: str, most: float | None = None) -> tuple[Options, DataMatrix]:
    parts = {
        kind: checked_rows(part, name if kind == ONLY_TYPE else f"{name}[{kind!r}]", most)
        for kind, part in by_type(data).items()
    }
    options = Options.for_rows({kind: part.shape[0] for kind, part in parts.items()}, name)
    if len(parts) == 1:
        return options, next(iter(parts.values()))
    widths = {kind: part.shape[1] for kind, part in parts.items()}
    if len(set(widths.values())) > 1:
        raise InputError(f"{name} must have the same columns in every type, but has {widths}")
    return options, stacked(*parts.values())[options.type * options.n_items + options.item]


def checked_rows(data: Any, name: str, most: float | None = None, width: int = -1) -> DataMatrix:
    """A finite copy, from 0 to `most` if that is given. Dense float32 stays float32."""
    if is_sparse(data):
        rows = _csr(data, name)
    else:
        data = unpacked_vectors(data, name)
        dtype = np.float32 if getattr(data, "dtype", None) == np.float32 else np.float64
        rows = real_array(data, name, ndim=2, dtype=dtype)
    values = stored_values(rows)
    if is_sparse(rows):
        _refuse(~np.isfinite(values), rows, name, "must be finite")
    if most is not None and values.min(initial=0) < 0:
        _refuse(values < 0, rows, name, "must not be negative")
    if most is not None and most < np.inf:
        _refuse(values > most, rows, name, f"must be at most {most:g}")
    if width not in (-1, rows.shape[1]):
        raise InputError(f"{name} has {rows.shape[1]} columns, but the data has {width}")
    return rows


def stacked(*parts: DataMatrix) -> DataMatrix:
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part, dtype=float) for part in parts], format="csr")


def column_weights(weights: object, count: int, what: str) -> Floats:
    if weights is None:
        return np.ones(count)
    checked = real_array(weights, "weights", ndim=1, non_negative=True)
    if len(checked) != count:
        raise InputError(f"weights has {len(checked)} entries for {count} {what}")
    return checked


def check_size(largest: float, name: str) -> None:
    """Refuse numbers whose sums could overflow."""
    if not largest < 1e290:
        raise InputError(f"{name} and weights are too large: their sums must be finite")


def _csr(data: Any, name: str) -> DataMatrix:
    from scipy import sparse

    if data.ndim != 2 or data.dtype.kind == "c":
        raise InputError(f"{name} must be a 2-dimensional matrix of real numbers")
    rows = sparse.csr_array(data, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _refuse(bad: Bools, rows: DataMatrix, name: str, rule: str) -> None:
    if not is_sparse(rows):
        refuse(bad, rows, name, rule)
    elif bad.any():
        entry = bad.argmax()
        row = np.searchsorted(rows.indptr, entry, side="right") - 1
        raise InputError(f"{name}[{row}, {rows.indices[entry]}] is {rows.data[entry]}, but {rule}")
