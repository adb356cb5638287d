"""Arrow columns of every ordinary type, as numbers, as text, and by row.

Most of Arrow's conversions to and from Python import pandas, which takes longer than reading a
small file, so this module keeps to those that do not.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.runtime import thread_count

PER_MINUTE = {"s": 60.0, "ms": 6e4, "us": 6e7, "ns": 6e10}
"""The ticks in a minute, by the unit of a duration or a time."""

_REAL = {pa.from_numpy_dtype(np.dtype(letter)).id for letter in "?bhiqBHIQefd"}
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_LIST_VIEWS = (pa.ListViewType, pa.LargeListViewType)


def may_use_threads() -> bool:
    """Whether `threads` allows Arrow's pool, whose size one call cannot set for itself."""
    return bool(thread_count() >= pa.cpu_count())


def arrow_array(values: np.ndarray[Any, Any]) -> Any:
    """An Arrow array that shares the memory of a NumPy array of numbers."""
    values = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def where(mask: Any) -> Ints:
    """The positions of the true cells."""
    return np.from_dlpack(pc.indices_nonzero(mask)).astype(np.int64)


def matches(cells: Any, pattern: str) -> Bools:
    """Whether a regular expression is found in each cell of a text column. Null does not match."""
    found = np.zeros(len(cells), dtype=bool)
    found[where(pc.match_substring_regex(cells, pattern))] = True
    return found


def floats(column: Any) -> Floats:
    """With NaN for null. Text that is no plain number raises `ArrowInvalid`."""
    column = column.cast(pa.float64(), safe=False)
    if not len(column):
        return np.empty(0)
    values = np.frombuffer(column.buffers()[1], np.float64, len(column), 8 * column.offset).copy()
    if column.null_count:
        values[where(column.is_null())] = np.nan
    return values


def plain_type(kind: Any) -> Any:
    """The type without a dictionary or views, which few of Arrow's functions take."""
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return plain_type(kind.value_type)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def whole(column: Any) -> Any:
    """One array of the plain type."""
    kind = plain_type(column.type)
    if pa.types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    if pa.types.is_dictionary(column.type):
        chunks = getattr(column, "chunks", [column])
        column = pa.chunked_array([whole(own.dictionary).take(own.indices) for own in chunks], kind)
    if pa.types.is_string(kind) and column.nbytes >= 2**31:  # Too long for one array.
        kind = pa.large_string()
    if column.type != kind:
        column = column.cast(kind)
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def stored(column: Any) -> Any:
    """The values under an extension type, such as the lists of a tensor."""
    return whole(column.storage) if isinstance(column.type, pa.BaseExtensionType) else column


def holds_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_list(kind: Any) -> bool:
    return isinstance(kind, _LISTS + _LIST_VIEWS)


def is_real(kind: Any) -> bool:
    return kind.id in _REAL or bool(pa.types.is_decimal(kind))


def letters(column: Any) -> tuple[np.ndarray[Any, Any], np.ndarray[Any, Any]]:
    """The bytes of a text column, and where each cell starts in them, with the end last."""
    _, offsets, data = column.buffers()
    kind = np.dtype(np.int32 if pa.types.is_string(column.type) else np.int64)
    starts = np.frombuffer(offsets, kind, len(column) + 1, column.offset * kind.itemsize)
    return np.frombuffer(data or b"", np.uint8, starts[-1]), starts


def distinct(column: Any) -> tuple[Ints, Any]:
    """Each cell's position among the distinct cells, and those as text. One may be null."""
    kind = column.type
    if pa.types.is_floating(kind):
        column = column.cast(pa.float32()) if pa.types.is_float16(kind) else column
        column = pc.if_else(pc.is_nan(column), pa.nulls(len(column), column.type), column)
    try:
        text = column if holds_text(column) else column.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Such as bytes that are no text.
        cells = [cell.hex() if isinstance(cell, bytes) else cell for cell in column.to_pylist()]
        text = pa.array([None if cell is None else str(cell) for cell in cells], pa.large_string())
    encoded = text.dictionary_encode(null_encoding="encode")
    return np.from_dlpack(encoded.indices).astype(np.int64), encoded.dictionary


def rows_of(column: Any, positions: Any) -> Any:
    """The cells at these positions, which are an Arrow array."""
    try:
        return column.take(positions)
    except pa.ArrowNotImplementedError:  # Lists and structs of views.
        return pa.concat_arrays([column[:0], *(column[n : n + 1] for n in positions.to_pylist())])
