"""Columns of numbers, text and empty cells, as the numbers that the objectives take."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints, refuse
from bisub.core.errors import InputError, unknown
from bisub.objectives.information.columns import Matrix, real_matrix, regular_array

_FEWEST_LEVELS, _MOST_LEVELS = 8, 100


@dataclass(frozen=True)
class Columns:
    """A table in which a category is a whole number and an empty cell is NaN."""

    values: Matrix
    categorical: Bools
    names: list[Hashable]

    @classmethod
    def read(cls, table: Any, name: str) -> Self:
        """From a DataFrame, an array, a sparse matrix or a list of rows."""
        names = list(table.columns) if hasattr(table, "columns") else None
        if hasattr(table, "iloc"):
            plain = all(isinstance(t, np.dtype) and t.kind in "fiub" for t in set(table.dtypes))
        else:
            table = table if hasattr(table, "toarray") else regular_array(table, name)
            plain = table.dtype.kind in "fiubc" or table.ndim != 2
        if plain:
            values = real_matrix(table.to_numpy(float) if hasattr(table, "iloc") else table, name)
            categorical = np.zeros(values.shape[1], dtype=bool)
        else:
            values, categorical = _mixed(table)
        return cls(values, categorical, names or list(range(len(categorical))))

    def __len__(self) -> int:
        return len(self.names)

    def position(self, column: object) -> int:
        """From a name, or a position counted from 0."""
        if isinstance(column, int | np.integer) and not isinstance(column, bool):
            if not 0 <= column < len(self):
                raise InputError(f"there is no column {column}; they run from 0 to {len(self) - 1}")
            return int(column)
        if isinstance(column, bool | np.bool_) or column not in self.names:
            raise unknown("column", column, self.names[:30])
        return self.names.index(column)

    def numeric(self) -> tuple[Matrix, Ints]:
        """A matrix for a linear model, and the column that each of its columns comes from.

        A category becomes an indicator for each common level. An empty cell gets the mean.
        """
        complete = self.values.dtype.kind != "f" or np.isfinite(np.einsum("ij->", self.values))
        if complete and not self.categorical.any():
            return self.values, np.arange(len(self))
        refuse(np.isinf(self.values), self.values, "X", "must be finite")
        blocks = [
            _indicators(column) if is_category else _filled(column)[None]
            for column, is_category in zip(self.values.T, self.categorical, strict=True)
        ]
        return np.vstack(blocks).T, np.repeat(np.arange(len(self)), list(map(len, blocks)))


def _mixed(table: Any) -> tuple[Floats, Bools]:
    import pandas as pd

    frame = table if hasattr(table, "iloc") else pd.DataFrame(table, dtype=object)
    values, categorical = np.empty(frame.shape, order="F"), np.zeros(frame.shape[1], dtype=bool)
    for place, (title, column) in enumerate(frame.items()):
        if column.dtype.kind in "mM":
            column = (column - column.min()).dt.total_seconds()
        if column.dtype == object:
            try:
                column = pd.to_numeric(column)
            except (TypeError, ValueError):
                column = column.astype(str).where(column.notna())
        if column.dtype.kind == "c":
            raise InputError(f"column {title!r} holds complex numbers")
        categorical[place] = column.dtype.kind not in "fiub"
        if categorical[place]:
            codes = pd.factorize(column)[0]
            values[:, place] = np.where(codes < 0, np.nan, codes)
        else:
            values[:, place] = column.to_numpy(float, na_value=np.nan)
    return values, categorical


def _filled(column: Floats) -> Floats:
    empty = np.isnan(column)
    return np.where(empty, 0.0 if empty.all() else column[~empty].mean(dtype=float), column)


def _indicators(column: Floats) -> Floats:
    """Rare levels get none, or a column of names would fit any target."""
    codes = np.nan_to_num(column, nan=-1).astype(np.int64) + 1
    counts = np.bincount(codes)
    most = min(max(2 * math.isqrt(len(codes)), _FEWEST_LEVELS), _MOST_LEVELS)
    common = np.argsort(-counts, kind="stable")[:most]
    common = common[counts[common] > 1]
    return (codes == common[:, None]).astype(float) if len(common) else np.zeros((1, len(codes)))
