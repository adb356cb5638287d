"""A table as one matrix of numbers, with the names by which a caller knows its columns."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.errors import InputError, unknown
from bisub.core.memory import require_memory
from bisub.linalg.inputs import RealMatrix
from bisub.tables.notes import Note

FEW_CLASSES = 20
"""So many distinct numbers in a target may still be classes."""

ColumnNames = Hashable | Iterable[Hashable] | Mapping[Any, Any]
"""One column or several, each by name or position, or a dict of them by type or target."""


@dataclass(frozen=True)
class EncodedColumns:
    """A table as a matrix, in which a category is a whole number and an empty cell is NaN.

    Attributes:
        values: The matrix. It has one column per name, or several for a column of vectors.
        names: The table's columns, which are what can be picked.
        source: For each column of `values`, its position in `names`.
        levels: For each column of `values` that holds categories, their names in order.
        notes: What was left out, retyped or filled.
    """

    values: RealMatrix
    names: list[Hashable]
    source: Ints
    levels: Mapping[int, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[Note] = ()

    def __len__(self) -> int:
        return len(self.names)

    def flattened(self) -> Self:
        """The same table with a name for each component of a vector: `name[0]`, `name[1]`..."""
        widths = zip(self.names, np.bincount(self.source).tolist(), strict=True)
        names = [f"{name}[{n}]" if size > 1 else name for name, size in widths for n in range(size)]
        return replace(self, names=names, source=np.arange(len(names)))

    def position(self, column: object) -> int:
        """The position of a column that is given by its name or, counted from 0, its position."""
        if isinstance(column, int | np.integer) and not isinstance(column, bool):
            if not 0 <= column < len(self):
                raise InputError(f"there is no column {column}; they run from 0 to {len(self) - 1}")
            return int(column)
        if isinstance(column, bool | np.bool_) or column not in self.names:
            raise unknown("column", column, self.names[:30])
        return self.names.index(column)

    def positions(self, columns: ColumnNames) -> Any:
        """The positions of some columns as a list or, for a dict by type, as a dict of lists."""
        if isinstance(columns, Mapping):
            return {kind: self.positions(own) for kind, own in columns.items()}
        return list(map(self.position, as_list(columns)))

    def numbers(self, name: str) -> RealMatrix:
        """The matrix, for a job that takes no text. `name` is what an error calls the table."""
        if self.levels:
            title = self.names[self.source[min(self.levels)]]
            raise InputError(f"{name} has text in column {title!r}")
        return self.values


def as_list(columns: Any) -> list[Any]:
    """An argument that may name no column, one or several, as a list."""
    return [] if columns is None else [columns] if np.isscalar(columns) else list(columns)


def require_room(n_rows: int, width: int) -> None:
    """Refuse a matrix that would not fit in memory beside an objective's centred copy of it."""
    job = f"a table of {n_rows:,} rows and {width:,} numbers and categories"
    require_memory(2 * 8 * n_rows * width, job, "use fewer rows or columns")
