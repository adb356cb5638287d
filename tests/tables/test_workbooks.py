from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from table_matrix import matrix

from bisub import InputError
from bisub.core.outputs import write_outputs
from bisub.tables.read.formats import read_table
from bisub.tables.write import table_writers


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.xlsx"


@pytest.fixture
def sheet(path):
    def sheet(rows, merged=(), formats=None, other=None, **options):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for area in merged:
            book.active.merge_cells(area)
        for cell, shown in (formats or {}).items():
            book.active[cell].number_format = shown
        if other:
            book.create_sheet("About").append(other)
        book.save(path)
        return read_table(path, **options)

    return sheet


def test_merged_cells_are_filled_but_a_title_is_not(sheet):
    rows = [["Links"], ["site", "client", "out", "back"], ["A", "x", 1, 2], [None, "y", 3]]
    table = sheet(
        [*rows, ["B", "x", 5, 6], ["Source: a map"]], ["A1:D1", "A3:A4", "C4:D4", "A6:D6"]
    )
    assert table.text("site") == ["A", "A", "B"]
    assert matrix(table).tolist() == [[1, 2], [3, 3], [5, 6]]
    assert sorted(note.lines for note in table.notes) == [(1,), (4,), (6,)]


@pytest.mark.parametrize("lower", ["wxyz", "xyxy"])
def test_the_two_indexes_that_pandas_merges(path, lower):
    rows = pd.MultiIndex.from_product([["A", "B"], ["p", "q"]], names=["site", "client"])
    columns = pd.MultiIndex.from_arrays([list("aabb"), list(lower)])
    values = np.arange(16.0).reshape(4, 4)
    pd.DataFrame(values, rows, columns).to_excel(path)
    table = read_table(path)
    names = list(lower) if lower == "wxyz" else ["a x", "a y", "b x", "b y"]
    assert (table.names, table.text("site")) == (["site", "client", *names], list("AABB"))
    np.testing.assert_array_equal(matrix(table), values)


def test_a_merged_heading_does_not_take_a_row_of_data(sheet):
    assert (
        len(sheet([["name", None, "town"], ["Al", "B", "Ely"], ["Cy", "D", "Rye"]], ["A1:B1"])) == 2
    )


def test_times_are_minutes_and_dates_are_text(sheet):
    rows = [
        ["drive", "day"],
        [time(0, 45), date(2020, 1, 2)],
        [timedelta(hours=25, seconds=30), datetime(2020, 1, 2, 3, 4)],
        [1.5, date(2020, 1, 3)],
    ]
    table = sheet(rows, formats={"A4": "h:mm"})
    assert table.numbers("drive").tolist() == [45, 1500.5, 2160]
    assert table.text("day") == ["2020-01-02", "2020-01-02 03:04:00", "2020-01-03"]
    assert [note.column for note in table.notes] == ["drive"]


def test_a_formula_without_a_value_is_refused(sheet):
    with pytest.raises(InputError, match="cell B3 holds a formula"):
        sheet([["a", "b"], [1, 2], [3, "=A3*2"]])


@pytest.mark.parametrize("saved", ["6", "0"])
def test_a_formula_is_its_saved_value_unless_that_is_a_placeholder(sheet, path, saved):
    sheet([["a", "b"], [1, 2], [3, 77]])
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.replace("<v>77</v>", f"<f>A3*2</f><v>{saved}</v>"))
    if saved == "0":
        with pytest.raises(InputError, match="cell B3 holds a formula"):
            read_table(path)
    else:
        assert read_table(path).numbers("b").tolist() == [2, 6]


def test_other_sheets_are_named(sheet):
    (note,) = sheet([["a", "b"], [1, 2]], other=["Made by hand"]).notes
    assert note.override == "`sheet='About'`"


def test_rows_keep_their_numbers_below_a_cell_of_several_lines(sheet):
    with pytest.raises(InputError, match="row 3, column 'b'"):
        sheet([["a", "b"], ['"one\ntwo', 1], ["three"]]).numbers("b")


def test_only_numbers_stored_as_text_can_be_ambiguous(sheet):
    assert sheet([["a", "b"], ["x", 1.234], ["y", 340]]).numbers("b")[0] == 1.234
    with pytest.raises(InputError, match="`decimal="):
        sheet([["a", "b"], ["x", "1.200"], ["y", 340]]).numbers("b")


@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["x" * 32_768]},
        {"text": ["😀" * 16_384]},
        {"vector": [[0.123456789] * 3000]},
        {"x" * 32_768: [1]},
        {"n": range(1_048_576)},
        {str(n): [1] for n in range(16_385)},
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(path, columns):
    with pytest.raises(InputError, match="Excel holds at most"):
        write_outputs([path], table_writers(columns))
    assert not list(path.parent.iterdir())


def test_cells_are_written_whole(read, path):
    cells = ["12345678901234567890", "-1234567890123456789", "1 234 567 890 123 456 789", "inf"]
    texts = ["x" * 32_767, "a\x0bb", "#N/A", "=1"]
    columns = read("n;t\n" + "".join(f"{cell};t\n" for cell in cells)).take(range(4))
    write_outputs([path], table_writers(columns | {"t": texts}))
    assert (read_table(path).text("n"), read_table(path).text("t")) == (cells, texts)
