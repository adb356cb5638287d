"""Rows of data that travel with their numbers in the whole."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.errors import InputError
from bisub.core.selection import Selection
from bisub.core.vector_columns import TABLE_LIBRARIES, is_vector, library_of, unpacked_vectors
from bisub.linalg.inputs import is_sparse, stacked


class Block(NamedTuple):
    """Some rows of the data, which remember where they stand in the whole.

    A row's *number* is its index in the whole data, and its *position* is its index in a block.

    Attributes:
        numbers: The number of each row. They ascend in any block that is searched or joined.
        rows: An array, a CSR matrix or a pandas DataFrame.
    """

    numbers: Ints
    rows: Any

    @staticmethod
    def numbered(rows: Any, first: int) -> "Block":
        """A caller's rows as a block, numbered from `first` on."""
        if is_sparse(rows):
            rows = rows.tocsr()
        elif not _is_frame(rows):
            rows = unpacked_vectors(rows, f"in the batch that starts at row {first}, X")
            try:
                rows = np.asarray(rows)
            except ValueError as error:
                raise InputError(f"the rows from {first} on differ in length") from error
        if rows.ndim != 2:
            raise InputError(
                f"the rows from {first} on must be a matrix, not of shape {rows.shape}"
            )
        return Block(np.arange(first, first + rows.shape[0]), rows)

    @staticmethod
    def join(blocks: Iterable["Block"]) -> "Block":
        """One block with all the rows of these, in order and without repeats."""
        given = list(blocks)
        parts = [block for block in given if block.size] or given[:1]
        if len(parts) == 1:
            return parts[0]
        for part in parts[1:]:
            if _columns(part.rows) != _columns(parts[0].rows):
                rows = f"rows {parts[0].numbers[0]} and {part.numbers[0]}"
                raise InputError(f"{rows} do not have the same columns")
        if _is_frame(parts[0].rows):
            import pandas as pd

            rows = pd.concat([part.rows for part in parts], ignore_index=True)
        else:
            rows = stacked(*(part.rows for part in parts))
        joined = Block(np.concatenate([part.numbers for part in parts]), rows)
        if (np.diff(joined.numbers) > 0).all():
            return joined
        return joined.take(np.unique(joined.numbers, return_index=True)[1])

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        """The numbers in a row, counting each entry of a vector."""
        if not (_is_frame(self.rows) and self.size):
            return int(self.rows.shape[1])
        return sum(len(cell) if is_vector(cell) else 1 for cell in self.rows.iloc[0])

    def take(self, positions: Ints | Bools) -> "Block":
        """A copy of some rows, which does not keep the other rows in memory."""
        rows = self.rows.iloc[positions] if _is_frame(self.rows) else self.rows[positions]
        return Block(self.numbers[positions], rows)

    def is_among(self, numbers: Ints) -> Bools:
        """For each row, whether its number is one of these."""
        return np.isin(self.numbers, numbers)

    def positions(self, numbers: Ints) -> Ints:
        """Where the rows with these numbers stand. All of them must be in the block."""
        return np.searchsorted(self.numbers, numbers)

    def options_of(self, selection: Selection) -> Ints:
        """A selection from the whole data, as options of the objective made from this block."""
        n_types = len(selection.type_names)
        return self.positions(selection.items) * n_types + selection.options % n_types

    def data(self) -> Any:
        """The rows as a caller sees them: a DataFrame's index is the row numbers."""
        return self.rows.set_axis(self.numbers) if _is_frame(self.rows) else self.rows


def row_hashes(numbers: Ints, seed: int) -> Ints:
    """A random number for each row that depends on nothing else, such as how the data is cut up.

    This is the output function of SplitMix64.
    """
    start = np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + start
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * np.uint64(factor)
    return np.asarray((mixed ^ mixed >> 31) >> 1, np.int64)


def sample_of(block: Block, size: int, seed: int) -> Block:
    """A uniform sample. The sample of several such samples is that of all their rows."""
    if block.size <= size:
        return block
    return block.take(np.sort(np.argpartition(row_hashes(block.numbers, seed + 1), size)[:size]))


def is_table(data: object) -> bool:
    """Whether this is a table or a column, and not a series of them."""
    if library_of(data) in TABLE_LIBRARIES:
        return hasattr(data, "__len__")
    if isinstance(data, np.ndarray) and data.ndim == 1 and len(data):
        return np.ndim(data[0]) == 1
    return getattr(data, "ndim", None) == 2


def _is_frame(rows: object) -> bool:
    return hasattr(rows, "iloc") and hasattr(rows, "columns")


def _columns(rows: Any) -> object:
    return set(rows.columns) if _is_frame(rows) else rows.shape[1]
