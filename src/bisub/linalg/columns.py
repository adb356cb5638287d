"""A caller's table of numbers, read in pieces without a copy, and its columns in groups."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Floats, Ints
from bisub.core.blas import one_blas_thread
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.runtime import overtime, parallel_for
from bisub.core.validation import real_array, refuse
from bisub.core.vector_columns import unpacked_vectors

RealMatrix = NDArray[Any]
T = TypeVar("T")

LARGEST = 1e150

_PIECE = 1 << 17
_MOST_DENSE_CELLS = 1 << 29
_NO_LABEL = ("nan", "inf", "-inf", "<NA>", "NaT")


def regular_array(values: Any, name: str) -> RealMatrix:
    values = unpacked_vectors(values, name)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must have rows of one length") from error


def real_matrix(values: Any, name: str) -> RealMatrix:
    """A view where the caller's array allows one, so it must not be kept or changed."""
    if hasattr(values, "toarray"):
        if values.shape[0] * values.shape[-1] > _MOST_DENSE_CELLS:
            raise InputError(f"{name} is {values.shape}, too large to be held as a dense table")
        job = f"a dense copy of {name}"
        require_memory(8 * values.shape[0] * values.shape[-1], job, "use fewer rows or columns")
        values = values.toarray()
    matrix = regular_array(values, name)
    if matrix.dtype.kind not in "fiub":
        try:
            matrix = matrix.astype(float, casting="safe" if matrix.dtype.kind == "c" else "unsafe")
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must hold real numbers: {error}") from error
    if matrix.ndim != 2:
        raise InputError(f"{name} must be 2-dimensional, but its shape is {matrix.shape}")
    return matrix


def by_row(values: Any, name: str, n_rows: int) -> Floats:
    """A finite copy of one number, or one row of numbers, for each row of X."""
    values = regular_array(values, name)
    table: Floats = real_array(values, name, ndim=1 if values.ndim == 1 else 2)
    refuse(np.abs(table) > LARGEST, table, name, "is too large to square")
    if len(table) != n_rows:
        raise InputError(f"{name} has {len(table)} rows, but X has {n_rows}")
    return table[:, None] if table.ndim == 1 else table


def column_means(matrix: RealMatrix, name: str) -> Floats:
    """Also refuses cells that are not finite, at no cost when there are none."""
    if not len(matrix):
        raise InputError(f"{name} has no rows")

    def share_of_mean(rows: slice) -> Floats:
        return np.asarray(
            np.einsum("ij->j", matrix[rows], dtype=float, casting="same_kind") / len(matrix)
        )

    with np.errstate(invalid="ignore"):
        means: Floats = np.sum(each_piece(share_of_mean, shares(len(matrix)), matrix.size / 2), 0)
    if not np.isfinite(means).all():
        refuse(~np.isfinite(matrix), matrix, name, "must be finite")
        raise InputError(f"{name} holds numbers too large to add up")
    return means


def pieces(n_rows: int, width: int, least: int = 1) -> Iterator[slice]:
    """Runs of rows small enough to stay in the processor's cache."""
    step = max(_PIECE // max(width, 1), least)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def each_piece(task: Callable[[slice], T], parts: Iterable[slice], work: float) -> list[T]:
    """The results in order, the same for any thread count. `work` is nanoseconds in all."""
    listed = list(parts)
    results: dict[int, T] = {}

    def run(begin: int, end: int) -> None:
        results.update((place, task(listed[place])) for place in range(begin, end))

    with one_blas_thread, overtime():
        parallel_for(run, len(listed), work / max(len(listed), 1))
    return [results[place] for place in range(len(listed))]


def shares(size: int, count: int = 8) -> list[slice]:
    """A few long runs, for work whose result a run is large."""
    return [slice(size * part // count, size * (part + 1) // count) for part in range(count)]


class ColumnGroups(NamedTuple):
    """Columns that are chosen together: group `g` has `columns[start[g]:start[g + 1]]`."""

    start: Ints
    columns: Ints

    @classmethod
    def single(cls, columns: Ints) -> Self:
        return cls(np.arange(len(columns) + 1), columns)

    @classmethod
    def labelled(cls, labels: Iterable[Hashable] | None, n_columns: int) -> Self:
        """From one label a column. Groups are numbered in order of first appearance."""
        if labels is None:
            return cls.single(np.arange(n_columns))
        group = label_numbers(labels, "groups")
        if len(group) != n_columns:
            raise InputError(f"groups has {len(group)} labels for {n_columns} columns")
        return cls(np.append(0, np.bincount(group).cumsum()), np.argsort(group, kind="stable"))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.start)

    def members(self, group: int) -> Ints:
        return self.columns[self.start[group] : self.start[group + 1]]

    def of(self, groups: Ints) -> Ints:
        """The columns of several groups, in order."""
        return np.concatenate([self.columns[:0], *map(self.members, groups.tolist())])


def label_numbers(labels: Any, name: str) -> Ints:
    """Labels as 0, 1, 2 and so on, in order of first appearance."""
    if isinstance(labels, np.ndarray) and labels.ndim == 1 and labels.dtype.kind in "iub":
        _, first, place = np.unique(labels, return_index=True, return_inverse=True)
        return first.argsort().argsort()[place]
    numbers: dict[Hashable, int] = {}
    try:
        listed = labels.tolist() if hasattr(labels, "tolist") else labels
        found = np.array([numbers.setdefault(label, len(numbers)) for label in listed], np.int64)
    except TypeError as error:
        raise InputError(f"{name} must be a flat list of labels, such as names") from error
    for label, number in numbers.items():
        if label is None or (not isinstance(label, str) and str(label) in _NO_LABEL):
            raise InputError(f"{name}[{np.argmax(found == number)}] is {label}, not a label")
    return found
