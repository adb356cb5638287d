"""The columns from which a selector picks, as the numbers that the objectives take."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.errors import InputError, unknown
from bisub.core.memory import require_memory
from bisub.core.validation import refuse
from bisub.linalg.inputs import RealMatrix

if TYPE_CHECKING:
    from bisub.tables.encode.column_encoding import ColumnEncoding
    from bisub.tables.notes import Note
    from bisub.tables.table import Table

_FEWEST_LEVELS, _MOST_LEVELS = 8, 100


@dataclass(frozen=True)
class Columns:
    """A table in which a category is a whole number and an empty cell is NaN.

    Attributes:
        values: A matrix with one column for each name, or several for a column of vectors.
        categorical: For each column of `values`, whether it holds categories.
        names: The columns that can be picked.
        owner: For each column of `values`, its place in `names`. `None` if they are the same.
        notes: What was left out, retyped or filled.
    """

    values: RealMatrix
    categorical: Bools
    names: list[Hashable]
    owner: Ints | None = None
    notes: Sequence["Note"] = ()

    @classmethod
    def encoded(
        cls, table: "Table", encodings: Sequence["ColumnEncoding"], names: Sequence[Hashable]
    ) -> Self:
        """`names` has an entry for each encoding."""
        from bisub.tables.encode.encoder import cells_of

        widths = [own.profile.width for own in encodings]
        _require_room(len(table), sum(widths))
        values = np.concatenate([cells_of(own, table) for own in encodings]).T
        categorical = np.repeat([own.categories is not None for own in encodings], widths)
        owner = None if len(names) == sum(widths) else np.repeat(np.arange(len(names)), widths)
        return cls(values, categorical, list(names), owner)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def source(self) -> Ints:
        """For each column of `values`, its place in `names`."""
        return np.arange(len(self)) if self.owner is None else self.owner

    def flattened(self) -> Self:
        """With a name for each component of a vector: `name[0]`, `name[1]` and so on."""
        if self.owner is None:
            return self
        widths = zip(self.names, np.bincount(self.owner).tolist(), strict=True)
        names = [f"{name}[{n}]" if size > 1 else name for name, size in widths for n in range(size)]
        return replace(self, names=names, owner=None)

    def position(self, column: object) -> int:
        """From a name, or a position counted from 0."""
        if isinstance(column, int | np.integer) and not isinstance(column, bool):
            if not 0 <= column < len(self):
                raise InputError(f"there is no column {column}; they run from 0 to {len(self) - 1}")
            return int(column)
        if isinstance(column, bool | np.bool_) or column not in self.names:
            raise unknown("column", column, self.names[:30])
        return self.names.index(column)

    def numeric(self) -> tuple[RealMatrix, Ints]:
        """A matrix for a linear model, and the column that each of its columns comes from.

        A category becomes an indicator for each common level. An empty cell gets the mean.
        """
        complete = self.values.dtype.kind != "f" or np.isfinite(np.einsum("ij->", self.values))
        if complete and not self.categorical.any():
            return self.values, self.source
        refuse(np.isinf(self.values), self.values, "X", "must be finite")
        levels = {
            n: _common_levels(self.values[:, n]) for n in self.categorical.nonzero()[0].tolist()
        }
        widths = [len(levels[n]) if n in levels else 1 for n in range(len(self.categorical))]
        _require_room(len(self.values), sum(widths))
        blocks = [
            _codes(column) == levels[n][:, None] if n in levels else _filled(column)[None]
            for n, column in enumerate(self.values.T)
        ]
        return np.vstack(blocks, dtype=float).T, np.repeat(self.source, widths)


def _require_room(n_rows: int, width: int) -> None:
    """For the matrix, and for the centred copy that an objective makes of it."""
    job = f"a table of {n_rows:,} rows and {width:,} numbers and categories"
    require_memory(2 * 8 * n_rows * width, job, "use fewer rows or columns")


def _filled(column: Floats) -> Floats:
    empty = np.isnan(column)
    return np.where(empty, 0.0 if empty.all() else column[~empty].mean(dtype=float), column)


def _codes(column: Floats) -> Ints:
    return np.nan_to_num(column, nan=-1).astype(np.int64) + 1


def _common_levels(column: Floats) -> Ints:
    """Rare levels get no indicator, or a column of names would fit any target."""
    counts = np.bincount(_codes(column))
    most = min(max(2 * math.isqrt(len(column)), _FEWEST_LEVELS), _MOST_LEVELS)
    common = np.argsort(-counts, kind="stable")[:most]
    common = common[counts[common] > 1]
    return common if len(common) else np.array([-1])
