"""Tables from pandas, polars and Arrow."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from bisub.core.errors import InputError
from bisub.tables.arrow_columns import is_list, is_real, whole
from bisub.tables.notes import Note, columns_note
from bisub.tables.table import Table, distinct_names

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")


def frame_table(frame: Any) -> Table:
    """A pandas or polars DataFrame, or an Arrow table, as a table."""
    notes = []
    try:
        if hasattr(frame, "iloc"):
            named = [str(name) for name in frame.index.names if name is not None]
            notes = columns_note(named, "left out, being the index; reset_index() keeps it")
            table = _from_pandas(frame)
        else:
            frame = frame.collect() if hasattr(frame, "collect") else frame
            table = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
        return arrow_table(table, "the DataFrame", notes)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise InputError(f"cannot read the DataFrame: {error}") from error


def arrow_table(table: Any, source: str, notes: Iterable[Note] = ()) -> Table:
    """An Arrow table as a table, without any index that pandas stored in it."""
    names, renamed = distinct_names(table.column_names)
    columns = {
        name: whole(column)
        for name, column in zip(names, table.columns, strict=True)
        if not is_stored_index(name)
    }
    said = tuple(dict.fromkeys([*notes, *renamed, *index_note(names)]))
    return Table(source, columns, np.arange(1, len(table) + 1), place="record", file_notes=said)


def is_stored_index(name: str) -> bool:
    """Whether pandas or Dask made up this column, to save an index that has no name."""
    return name.startswith("__index_level_") or name == "__null_dask_index__"


def is_foreign_to_pandas(kind: Any) -> bool:
    """Whether a column of this Arrow type would change, or fail, on its way through pandas."""
    if pa.types.is_time(kind) or pa.types.is_map(kind) or pa.types.is_struct(kind):
        return True
    return is_list(kind) and not is_real(kind.value_type)


def index_note(names: Iterable[str]) -> list[Note]:
    return columns_note(list(filter(is_stored_index, names)), "left out as a stored pandas index")


def _from_pandas(frame: Any) -> Any:
    names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in frame]
    return pa.Table.from_arrays([_pandas_column(cells) for _, cells in frame.items()], names)


def _pandas_column(cells: Any) -> Any:
    kind = cells.cat.categories.dtype if cells.dtype.name == "category" else cells.dtype
    if kind.name.startswith(("interval", "period")):  # Arrow keeps their numbers, not their names.
        cells = cells.astype(str).where(cells.notna())
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # Sparse, mixed, or arrays of arrays.
        gaps = zip(cells.tolist(), cells.isna().tolist(), strict=True)
        values = [
            None if gap else getattr(cell, "tolist", lambda c=cell: c)() for cell, gap in gaps
        ]
    try:
        return pa.array(values)
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.array([None if value is None else str(value) for value in values])
