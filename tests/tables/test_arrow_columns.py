import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_matrix import matrix

from bisub import InputError
from bisub.core.outputs import write_outputs
from bisub.tables.read.formats import frame_table, read_table
from bisub.tables.write import TABLE_FORMATS, table_writers

LISTS, VECTORS = [[1, 2], None, [3, 4]], [[1, 2], [np.nan] * 2, [3, 4]]
WORDS, NUMBERS, MOMENT = ["a", None, "b"], [1.5, np.nan, 2], datetime(2020, 1, 2, 3, 4, 5)
GRID = np.arange(12.0).reshape(3, 2, 2)

# The column, its numbers or its text, and its first cell in JSON.
CASES = {
    "float16": (pa.array(np.array(NUMBERS, np.float16)), NUMBERS, 1.5),
    "decimal": (pa.array([Decimal("1.50"), None, Decimal(2)]), NUMBERS, 1.5),
    "bool": (pa.array([True, None, False]), [1, np.nan, 0], True),
    "duration": (
        pa.array([timedelta(seconds=90), None, timedelta(minutes=2)], pa.duration("ns")),
        NUMBERS,
        "0:01:30",
    ),
    "time": (pa.array([time(0, 1, 30), None, time(0, 2)], pa.time32("ms")), NUMBERS, "00:01:30"),
    "list": (pa.array(LISTS), VECTORS, [1, 2]),
    "empty list": (pa.array([[1, 2], [], [3, 4]]), VECTORS, [1, 2]),
    "large list": (pa.array(LISTS, pa.large_list(pa.float32())), VECTORS, [1, 2]),
    "list view": (pa.array(LISTS, pa.list_view(pa.int8())), VECTORS, [1, 2]),
    "fixed list": (pa.array(LISTS, pa.list_(pa.float64(), 2)), VECTORS, [1, 2]),
    "lists of lists": (pa.array(GRID.tolist()), GRID.reshape(3, 4), [[0, 1], [2, 3]]),
    "tensor": (pa.FixedShapeTensorArray.from_numpy_ndarray(GRID), GRID.reshape(3, 4), [0, 1, 2, 3]),
    "string view": (pa.array(WORDS, pa.string_view()), WORDS, "a"),
    "dictionary": (pa.array(WORDS).dictionary_encode(), WORDS, "a"),
    "binary view": (pa.array([b"a", None, b"b"], pa.binary_view()), WORDS, "a"),
    "binary": (pa.array([b"\xff\0", None, b"\1"]), ["ff00", None, "01"], "ff00"),
    "date": (pa.array([date(2020, 1, 2), None, None]), ["2020-01-02", None, None], "2020-01-02"),
    "timestamp": (pa.array([MOMENT] * 3, pa.timestamp("ns", "UTC")), None, f"{MOMENT}+00:00"),
    "null": (pa.nulls(3), [None] * 3, None),
    "struct": (pa.array([{"on": date(2020, 1, 2)}, None, None]), None, {"on": "2020-01-02"}),
    "map": (pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int8())), None, [["k", 1]]),
    "tags": (pa.array([["a"], None, []], pa.list_(pa.string_view())), None, ["a"]),
    "ragged": (pa.array([[1], [1, 2], [1, 2, 3]]), None, [1]),
}
# Versions that are known to convert these, and to save them as Parquet.
NEEDS_PYARROW = {"list view": "27", "fixed list": "27"}


@pytest.mark.parametrize("case", CASES)
def test_every_type_is_read_and_written(tmp_path, case):
    pytest.importorskip("pyarrow", NEEDS_PYARROW.get(case))
    column, expected, first = CASES[case]
    table = frame_table(pa.table({"n": [1, 2, 3], "c": pa.chunked_array([column[:1], column[1:]])}))
    is_text = expected is None or not np.issubdtype(np.array(expected).dtype, np.number)
    assert table.is_numeric("c") != is_text
    if not is_text:
        np.testing.assert_array_equal(table.numbers("c", allow_empty=True), expected)
    elif expected:
        assert table.text("c") == [cell or "" for cell in expected]
    paths = [tmp_path / f"t{suffix}" for suffix in TABLE_FORMATS]
    write_outputs(paths, table_writers(table.take([2, 0, 1])))
    assert json.loads(paths[-1].read_text())[1]["c"] == first
    assert [len(read_table(path)) for path in paths[:-1]] == [3] * 4
    saved = pq.read_table(paths[-2])["c"].to_pylist()
    np.testing.assert_equal(saved, [column.to_pylist()[row] for row in (2, 0, 1)])


def test_one_short_vector_is_an_error():
    table = frame_table(pa.table({"v": [[1.0]] + [[1.0, 2.0]] * 9}))
    assert table.is_numeric("v")
    with pytest.raises(InputError, match="record 1, column 'v': the lists differ"):
        table.numbers("v")


def test_frames_of_each_library_agree():
    polars = pytest.importorskip("polars")
    data = {"name": WORDS, "x": [1.5, None, 2.0], "v": LISTS}
    categories = polars.DataFrame(data).cast({"name": polars.Categorical})
    for frame in (pd.DataFrame(data), categories, categories.lazy(), pa.record_batch(data)):
        table = frame_table(frame)
        assert (table.text("name"), table.notes) == (["a", "", "b"], ())
        np.testing.assert_array_equal(matrix(table, allow_empty=True), np.c_[NUMBERS, VECTORS])


def test_untidy_pandas_columns():
    frame = pd.DataFrame({0: [7, "b", None], 1: pd.arrays.SparseArray(NUMBERS), 2: list(GRID)})
    table = frame_table(frame.set_axis([0, 1, 1], axis=1).rename_axis("key"))
    assert (table.text("0"), table.numbers("1_2").shape) == (["7", "b", ""], (3, 4))
    np.testing.assert_array_equal(table.numbers("1", allow_empty=True), NUMBERS)
    assert {note.column for note in table.notes} == {"key", "1_2"}


def test_bins_and_periods_are_text():
    bins, months = (
        pd.cut([1, 7, 99], [0.5, 5.5, 9.5]),
        pd.period_range("2020-01", periods=3, freq="M"),
    )
    table = frame_table(pd.DataFrame({"bin": bins, "month": months}))
    assert (table.text("bin"), table.text("month")[0]) == (
        ["(0.5, 5.5]", "(5.5, 9.5]", ""],
        "2020-01",
    )


def test_a_stored_index_and_numbers_stored_as_text_are_named(tmp_path):
    pd.DataFrame({"x": ["1", "2.5", "4"]}, index=[5, 3, 9]).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert matrix(table).tolist() == [[1], [2.5], [4]]
    assert [note.column for note in table.notes] == ["__index_level_0__", "x"]
