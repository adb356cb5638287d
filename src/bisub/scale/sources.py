"""Data as lazy blocks of numbered rows: from a Dask collection, or from Parquet files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.errors import InputError, import_extra
from bisub.scale.blocks import Block, sample_of
from bisub.scale.cluster import Cluster

_ROWS_A_PART = 100_000
_SUFFIXES = (".parquet", ".parq", ".pq")


class Source:
    """`parts` are read again on each use, so they must give the same rows in the same order."""

    def __init__(self, data: Any, cluster: Cluster, index_as_columns: bool = False) -> None:
        self._cluster = cluster
        if isinstance(data, str | os.PathLike):
            pieces, sizes = _parquet_parts(Path(data), cluster, index_as_columns)
        else:
            pieces, sizes = _collection_parts(data, cluster)
        self.n_rows = sum(sizes)
        if not self.n_rows:
            raise InputError("the data has no rows")
        groups: list[list[Any]] = []
        starts: list[int] = []
        for piece, start, size in zip(pieces, accumulate(sizes, initial=0), sizes, strict=False):
            if size and (not starts or start + size - starts[-1] > _ROWS_A_PART):
                groups.append([])
                starts.append(start)
            if size:
                groups[-1].append(piece)
        self.parts = [cluster.task(_read, *both) for both in zip(groups, starts, strict=True)]

    def sample(self, size: int, seed: int) -> Block:
        """A uniform sample, brought to the caller."""
        task = self._cluster.task
        samples = [task(sample_of, part, size, seed) for part in self.parts]
        merged = task(sample_of, task(Block.join, samples), size, seed)
        return self._cluster.compute("sampling", [merged])[0]  # type: ignore[no-any-return]

    def each(self, stage: str, function: Callable[[Any], object]) -> list[Any]:
        """A small result for the rows of each part."""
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
    if getattr(data, "ndim", None) != 2:
        raise InputError(
            "data must be a 2-dimensional Dask array or DataFrame, or a folder of Parquet files"
        )
    if not hasattr(data, "to_delayed"):
        whole = Block.numbered(data, 0)
        places = np.array_split(whole.numbers, whole.size // _ROWS_A_PART + 1)
        return [cluster.shared(whole.take(own).rows) for own in places], list(map(len, places))
    if hasattr(data, "chunks"):
        pieces = list((data.rechunk({1: -1}) if data.numblocks[1] > 1 else data).to_delayed().flat)
        if not np.isnan(data.shape[0]):
            return pieces, list(data.chunks[0])
    else:
        pieces = data.to_delayed()
    return pieces, cluster.compute("counting rows", [cluster.task(_height, p) for p in pieces])


def _height(rows: Any) -> int:
    return int(rows.shape[0])


def _parquet_parts(
    folder: Path, cluster: Cluster, index_as_columns: bool
) -> tuple[list[Any], list[int]]:
    """One piece a row group. Every worker must see the files at the same path."""
    from pyarrow.parquet import read_metadata

    pieces, sizes, first = [], [], None
    for path in parquet_files(folder):
        with _reading(path):
            metadata = read_metadata(path)
        names = {n for n in metadata.schema.to_arrow_schema().names if "__index_level_" not in n}
        first = first or (path, names)
        if odd := names ^ first[1]:
            raise InputError(f"only one of {first[0]} and {path} has a column {min(odd)!r}")
        for group in range(metadata.num_row_groups):
            pieces.append(cluster.task(_row_group, path.resolve(), group, index_as_columns))
            sizes.append(metadata.row_group(group).num_rows)
    return pieces, sizes


def parquet_files(folder: Path) -> list[Path]:
    """In the order of their names, with part.2 before part.10, and without hidden ones."""
    in_order = import_extra("dask.utils", "dask").natural_sort_key
    if not folder.exists():
        raise InputError(f"cannot read {folder}: it does not exist")
    found = [
        path
        for path in (folder.rglob("*") if folder.is_dir() else [folder])
        if path.suffix.lower() in _SUFFIXES
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"{folder} holds no file whose name ends in {', '.join(_SUFFIXES)}")
    return sorted(found, key=lambda path: in_order(str(path)))


def _row_group(path: Path, group: int, index_as_columns: bool) -> Any:
    from pyarrow.parquet import ParquetFile

    with _reading(path), ParquetFile(path) as file:
        rows = file.read_row_group(group, use_threads=False)
    # As floats, whole numbers beside an empty cell would lose their last digits.
    return rows.to_pandas(
        use_threads=False, integer_object_nulls=True, ignore_metadata=index_as_columns
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
