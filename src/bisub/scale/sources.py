"""Data as lazy blocks of numbered rows: from a Dask collection, or from Parquet files."""

import os
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.errors import InputError
from bisub.scale.blocks import Block, is_table, sample_of
from bisub.scale.cluster import Cluster
from bisub.tables.notes import Note
from bisub.tables.read.frames import is_foreign_to_pandas, is_stored_index
from bisub.tables.read.parquet_folders import Part, list_parquet

_ROWS_PER_PART = 100_000


class Source:
    """Data on a cluster, cut into parts that the workers read whenever a task needs them.

    The data is read several times, so it must give the same rows in the same order each time.

    Args:
        data: A Dask collection, a matrix or table in memory, or the path of a Parquet folder.
        cluster: Where it is read.
        index_as_columns: Read Parquet files as a command does, with a named index as a column.

    Attributes:
        parts: A lazy `Block` for each run of about 100,000 rows.
        n_rows: The number of rows in all.
        notes: The files and columns of a folder that are left out.
    """

    def __init__(self, data: Any, cluster: Cluster, index_as_columns: bool = False) -> None:
        self._cluster = cluster
        self.notes: list[Note] = []
        if isinstance(data, str | os.PathLike):
            # One piece a row group. Every worker must see the files at the same path.
            files, self.notes = list_parquet(Path(data))
            groups_at = [(file, n) for file in files for n in range(len(file.group_sizes))]
            pieces = [cluster.task(_row_group, *at, index_as_columns) for at in groups_at]
            sizes = [size for file in files for size in file.group_sizes]
        else:
            pieces, sizes = _collection_parts(data, cluster)
        self.n_rows = sum(sizes)
        if not self.n_rows:
            raise InputError("the data has no rows")
        groups: dict[int, list[Any]] = {}
        first = 0
        for piece, start, size in zip(pieces, accumulate(sizes, initial=0), sizes, strict=False):
            if size:
                if start + size - first > _ROWS_PER_PART:
                    first = start
                groups.setdefault(first, []).append(piece)
        self.parts = [cluster.task(_read, own, start) for start, own in groups.items()]

    def sample(self, size: int, seed: int) -> Block:
        """A uniform sample, brought to the caller."""
        task = self._cluster.task
        samples = [task(sample_of, part, size, seed) for part in self.parts]
        merged = task(sample_of, task(Block.join, samples), size, seed)
        return self._cluster.compute("sampling", [merged])[0]  # type: ignore[no-any-return]

    def each(self, stage: str, function: Callable[[Any], object]) -> list[Any]:
        """Call `function` on the rows of each part, and return its results, which must be small."""
        tasks = [self._cluster.task(_apply, function, part) for part in self.parts]
        return self._cluster.compute(stage, tasks)


def _apply(function: Callable[[Any], object], block: Block) -> object:
    return function(block.data())


def _read(pieces: list[Any], first: int) -> Block:
    blocks = []
    for piece in pieces:
        blocks.append(Block.numbered(piece, first))
        first += blocks[-1].size
    return Block.join(blocks)


def _collection_parts(data: Any, cluster: Cluster) -> tuple[list[Any], list[int]]:
    """Lazy pieces of a Dask collection or of data in memory, and the number of rows in each."""
    if hasattr(data, "to_delayed"):
        data = data.to_frame() if data.ndim == 1 and hasattr(data, "to_frame") else data
    elif is_table(data):
        data = Block.numbered(data, 0).rows
    if getattr(data, "ndim", None) != 2:
        raise InputError(
            "data must be a 2-dimensional Dask array or DataFrame, or a folder of Parquet files"
        )
    if not hasattr(data, "to_delayed"):
        whole = Block.numbered(data, 0)
        positions = np.array_split(whole.numbers, whole.size // _ROWS_PER_PART + 1)
        return [cluster.shared(whole.take(own).rows) for own in positions], list(
            map(len, positions)
        )
    if hasattr(data, "chunks"):
        pieces = list((data.rechunk({1: -1}) if data.numblocks[1] > 1 else data).to_delayed().flat)
        if not np.isnan(data.shape[0]):
            return pieces, list(data.chunks[0])
    else:
        pieces = data.to_delayed()
    return pieces, cluster.compute("counting rows", [cluster.task(_height, p) for p in pieces])


def _height(rows: Any) -> int:
    return int(rows.shape[0])


def _row_group(part: Part, group: int, index_as_columns: bool) -> Any:
    import pandas as pd

    def kept_as_arrow(kind: Any) -> Any:
        """pandas has no type that would give these back as they were."""
        return pd.ArrowDtype(kind) if index_as_columns and is_foreign_to_pandas(kind) else None

    rows = part.read(group)
    if index_as_columns:
        rows = rows.drop_columns(list(filter(is_stored_index, rows.column_names)))
    # As floats, whole numbers beside an empty cell would lose their last digits.
    return rows.to_pandas(
        use_threads=False,
        integer_object_nulls=True,
        ignore_metadata=index_as_columns,
        types_mapper=kept_as_arrow,
    )
