import numpy as np
import pytest

from bisub import InputError
from bisub.tables.table import folded


@pytest.fixture
def column(read):
    def column(cells, delimiter="\t", **options):
        rows = "".join(f'p{delimiter}"{cell}"\n' for cell in cells)
        return read(f"name{delimiter}x\n{rows}", **options)

    return column


@pytest.mark.parametrize("mark", ["NA", "None", "null", "nan", "#N/A", "<NA>", "#DIV/0!", "."])
def test_marks_among_numbers_are_empty_wherever_they_stand(column, mark):
    table = column([mark] * 1500 + ["1.5", "2"])
    assert table.is_numeric("x")
    np.testing.assert_array_equal(table.numbers("x", allow_empty=True)[-3:], [np.nan, 1.5, 2])


def test_a_column_is_judged_by_all_of_its_cells(column):
    assert not column(["1"] * 1100 + ["red"] * 1100).is_numeric("x")
    assert not column(["10115"] * 1100 + ["01067"]).is_numeric("x")
    assert not column(["nan", "NA"]).is_numeric("x")
    words = column(["None", "Mild", "NA"])
    assert (words.is_numeric("x"), words.text("x")) == (False, ["None", "Mild", "NA"])


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("cells", [["340", "1.200"], ["7", "1.200"], ["340 m", "1.234 m", "NA"]])
def test_thousands_or_decimals_must_be_said(column, delimiter, mark, cells):
    cells = [cell.replace(".", mark) for cell in cells]
    with pytest.raises(InputError, match=r"line 3, column 'x'.*`decimal="):
        column(cells, delimiter).numbers("x", allow_empty=True)
    as_decimal, as_thousands = (
        column(cells, delimiter, decimal=own).numbers("x", allow_empty=True)[1]
        for own in (mark, ".,".replace(mark, ""))
    )
    assert (round(as_decimal, 1), round(as_thousands, -2)) == (1.2, 1200)


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "cells",
    [
        ["1.200", "0.350", "2.125"],
        ["1.200", "2.125"],
        ["1.125", "3"],
        ["1.200", "3400"],
        ["1.200", "340"] * 50 + ["2.5"],
    ],
)
def test_three_decimals_are_ordinary(column, delimiter, cells):
    assert column(cells, delimiter).numbers("x").tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "values", "said"),
    [
        (["3 km", "4.5km"], [3, 4.5], "km"),
        (["$3", "$4.50"], [3, 4.5], "$"),
        (["50%", "2.5%"], [0.5, 0.025], "fractions"),
        (["0:45", "01:30", "26:00"], [45, 90, 1560], "minutes"),
        (["0:00:30", "1 day, 2:00:00", "0 days 00:15:00"], [0.5, 1560, 15], "minutes"),
        (["1", "None"], [1, np.nan], "'None'"),
    ],
)
def test_what_is_retyped_is_named(column, cells, values, said):
    table = column(cells)
    np.testing.assert_allclose(table.numbers("x", allow_empty=True), values)
    assert [(note.column, said in note.message) for note in table.notes] == [("x", True)]
    assert table.take(range(len(cells)))["x"] == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1:02:03", "45:10"], "h:mm or m:ss"),
        (["1:02", "0:10", "0:20", "45"], "'45' is not a time"),
        (["3 km", "400 m"], "not a number"),
        (["$3", "€4"], "one currency"),
    ],
)
def test_mixed_units_are_refused(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).numbers("x")


def test_labels_fold_by_case_and_spacing_alone():
    for same in [
        ["New York", "new  york", " NEW\u00a0YORK.", "Ｎｅｗ York\u200b"],
        ["Site 1", "site1"],
        ["A - B", "a-b"],
        ["Zoë", "ZOE\u0308"],
    ]:
        assert len(set(map(folded, same))) == 1
    different = ["1 23", "12 3", "123", "now here", "nowhere", "A+", "A-", "A", "m²", "m2", ".", ""]
    assert len(set(map(folded, different))) == len(different)


def test_the_columns_of_a_wide_table_are_each_judged(read):
    rows = [[f"c{n}" for n in range(1200)], ["7"] * 1200, ["340"] * 1200]
    rows[1][300], rows[1][500], rows[1][700], rows[2][700] = "007", "1.200", "", ""
    table = read("".join(",".join(row) + "\n" for row in rows))
    assert [name for name in table.names if not table.is_numeric(name)] == ["c300", "c700"]
    assert table.numbers("c1199").tolist() == [7, 340]
    with pytest.raises(InputError, match="`decimal="):
        table.numbers("c500")
