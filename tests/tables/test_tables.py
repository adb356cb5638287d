import subprocess
import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_matrix import matrix

from bisub import InputError
from bisub.core.outputs import write_outputs
from bisub.tables.read.formats import read_table
from bisub.tables.write import TABLE_FORMATS, table_writers

ROWS = "060750479.01,Zoë,1.5,1200\n060750479.10,Bo,-2.25,\n7,Al,3,4\n"
CLEAN = "id,name,x,y\n" + ROWS
SEMICOLONS = "id;name;x;y\n060750479.01;Zoë;1,5;1.200\n060750479.10;Bo;-2,25;\n7;Al;3;4\n"
NUMBERS = [[1.5, 1200], [-2.25, np.nan], [3, 4]]


def assert_clean(table):
    assert table.names == ["id", "name", "x", "y"]
    assert table.text("id") == ["060750479.01", "060750479.10", "7"]
    assert table.text("name") == ["Zoë", "Bo", "Al"]
    np.testing.assert_array_equal(matrix(table, allow_empty=True), NUMBERS)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",Bo", ', "Bo"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
        "Survey, spring 2020\n\n" + CLEAN,
        "Survey,,,\nMade:,2020-01-01,,\n,,,\n" + CLEAN,
        CLEAN + "\nTotal,,2.25,1204\nSource: a survey\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("25,\n", "25\n"),
        CLEAN.replace("25,\n", "25,NA\n"),
        CLEAN.replace("1200", '"$1,200"').replace("-2.25", "−2.25").replace(",3,", ",300%,"),
        CLEAN.replace("1200", "1200 km").replace(",4\n", ",4 km\n").replace("ë", "e\u0308"),
        CLEAN.replace("7,Al", "id,name,x,y\n7,Al"),
    ],
)
def test_files_as_people_save_them(read, text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_read(read, encoding):
    with pytest.raises(InputError, match="`encoding="):
        read(CLEAN, encoding)
    assert_clean(read(CLEAN, encoding, encoding=encoding))


def test_no_header(read):
    table = read(ROWS)
    assert not table.has_header
    np.testing.assert_array_equal(matrix(table, allow_empty=True), NUMBERS)
    assert matrix(read("1,5;2,5\n3,5;4,5\n")).tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_a_header_of_numbers(read):
    assert read("0,1,2\n.5,.6,.7\n").names == ["0", "1", "2"]
    with pytest.raises(InputError, match="`header=True` or `header=False`"):
        read("0,1,2\n5,6,7\n")
    assert len(read("0,1,2\n5,6,7\n", header=False)) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4: 3 cells"),
        ("a,b\n1,2\n\n3,4\n5,6\n7,oops\n", "line 6, column 'b': 'oops' is not a number"),
        ("a,b\n1,2\n3,\n", "line 3, column 'b': the cell is empty"),
        ("a,b\n1,2\n1,2\n1,2\n1,3 km\n", "'3 km' is not a number"),
        ("a,b\n1,inf\n", "line 2, column 'b': the number must be finite"),
        ("a;b\n1.234;2\n", "`decimal="),
        ('a,b\n"1,234",2\n', "`decimal="),
    ],
)
def test_messages_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        matrix(read(text))


def test_a_given_decimal_mark_settles_it(read):
    assert read("a;b\n1.234;2\n", decimal=",").numbers("a") == 1234
    assert read("a;b\n1.234;2\n", decimal=".").numbers("a") == 1.234


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npy", ".csv"])
def test_damaged_and_missing_files(tmp_path, suffix):
    path = tmp_path / f"t{suffix}"
    with pytest.raises(InputError, match=r"No such file|does not exist"):
        read_table(path)
    path.write_bytes(b"\xff\0 not a table")
    with pytest.raises(InputError, match=path.name):
        read_table(path)


@pytest.mark.parametrize("suffix", TABLE_FORMATS[:-1])
@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS])
def test_rows_survive_each_format(read, tmp_path, suffix, text):
    table, path = read(text), tmp_path / f"out{suffix}"
    write_outputs([path], table_writers(table.take([0, 1, 2]), table.delimiter))
    assert_clean(read_table(path))
    if suffix == ".csv":
        assert path.read_text("utf-8-sig") == text


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@A1", "-2+3", "-2"]
    paths = [tmp_path / "t.csv", tmp_path / "t.xlsx"]
    write_outputs(paths, table_writers({"=a": cells, "b": np.arange(4)}))
    assert paths[0].read_text().split() == ["'=a,b", "'=1+1,0", "'@A1,1", "'-2+3,2", "-2,3"]
    assert [c.data_type for c in openpyxl.load_workbook(paths[1]).active["A"]] == ["s"] * 5
    assert read_table(paths[0]).text("a") == cells


def test_a_workbook_with_several_tables_needs_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for title in "AB":
        sheet = book.create_sheet(title)
        for row in [["A title"], [], ["x", "y"], [1, ord(title)]]:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="`sheet`"):
        read_table(tmp_path / "t.xlsx")
    assert matrix(read_table(tmp_path / "t.xlsx", sheet="B")).tolist() == [[1, 66]]


def test_arrays_and_columns_of_lists(tmp_path):
    array = np.arange(6, dtype=">f4").reshape(3, 2)
    np.save(tmp_path / "t.npy", array)
    pq.write_table(pa.table({"name": list("abc"), "v": array.tolist()}), tmp_path / "t.parquet")
    for name in ("t.npy", "t.parquet"):
        np.testing.assert_array_equal(matrix(read_table(tmp_path / name)), array)


def test_a_csv_file_needs_no_pandas(read, tmp_path):
    read(SEMICOLONS + "\n\n")
    script = (
        "import sys, pathlib, bisub.tables.read.formats as r, bisub.tables.write as w;"
        "t = r.read_table('t.csv'); [t.judged(n) for n in t.names]; t.text('id');"
        "w.table_writers(t.take([1]))['.csv'](pathlib.Path('o.csv'));"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_name_that_recurs_is_no_total(read):
    assert len(read("site,x\nEsso,1\nTotal,2\nTotal,3\n")) == 3


def test_one_column_keeps_its_decimal_commas(read):
    table = read("depth\n1,5\n-2,25\n3\n")
    assert (table.names, matrix(table).tolist()) == (["depth"], [[1.5], [-2.25], [3]])


@pytest.mark.parametrize("marks", ["-,-,-,-", "NA, NA,,n/a"])
def test_a_row_of_nothing_but_missing_marks_is_blank(read, marks):
    assert_clean(read(f"id,name,x,y\n{marks}\n{ROWS}"))


@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS, ROWS, CLEAN.replace("\n", "\n\n,,,\n")])
def test_a_clean_file_has_no_notes(read, text):
    assert read(text).notes == ()


def test_a_heading_that_recurs_is_numbered_without_taking_another(read):
    table = read("x,x,x_2\n1,2,3\n")
    assert (table.names, table.numbers("x_2")[0]) == (["x", "x_3", "x_2"], 3)
    assert [note.column for note in table.notes] == ["x_3"]


def test_lines_far_longer_than_a_field_of_the_csv_module(read):
    values = np.random.default_rng(0).normal(size=(3, 7000))
    rows = [[f"gene_number_{n:07}" for n in range(7000)], *values.astype(str)]
    table = read("".join(",".join(row) + "\n" for row in rows))
    np.testing.assert_array_equal(matrix(table), values)
    assert len(read(f"a,b\n1,{'x' * 200_000}\n2\n").text("b")[0]) == 200_000


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".parquet", ".xlsx"])
def test_a_table_too_large_for_memory_is_refused(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"t{suffix}"
    if suffix == ".npy":
        np.save(path, np.zeros((5000, 1)))
    elif suffix == ".parquet":  # A few hundred bytes on disk.
        pq.write_table(pa.table({"x": np.zeros(5000)}), path)
    else:
        write_outputs([path], table_writers({"x": ["some text" * 100] * 50}))
    assert len(read_table(path)) in (50, 5000)
    monkeypatch.setattr("bisub.core.memory._TOO_SMALL_TO_CHECK", 0)
    monkeypatch.setattr("bisub.core.memory.free_memory", lambda: 30_000)
    with pytest.raises(InputError, match="GB of memory"):
        read_table(path)
