import csv
import io

import numpy as np
import pandas as pd
import pytest

from bisub import InputError

HEADER = "shop,town,sales,staff\n"
BODY = "Ash,Ely,12.5,3\nBirch,Ely,20,4\nCedar,Hove,7.25,9\nDeal,Hove,31,2\nElm,Hove,4,5\n"
SHOPS = HEADER + BODY


def left_out(table):
    return [
        line for note in table.notes if note.override == "`all_rows=True`" for line in note.lines
    ]


@pytest.mark.parametrize(
    "foot",
    [
        "Total,,74.75,23\n",
        "Total,,74.75,23\nAverage,,14.9,4.6\n",
        "Mean,,15,5\nGrand total:,,75,23\nMin,,4,2\nMax,,31,9\nMedian,,12.5,4\nCount,,5,5\n",
        ",TOTAL,74.75,\n",
        "All,All,74.75,4.6\n",
        ",,74.75,23\n",
        "Yhteensä,,74.75,23\n",
        "Total,,74.75,23\nSource: the till rolls\n",
        "* Provisional,,,\n",
        "Exported:,2020-01-01,,\n",
        "These figures have not yet been seen by the auditors\n",
        "-,NA,,?\n",
        ",,,Source: the tills\n",
        "Source: Ash, Birch, Cedar, and Deal\n",
        HEADER,
    ],
)
def test_what_is_no_data_is_named_and_can_be_kept(read, foot):
    table, n_lines = read(SHOPS + foot), foot.count("\n")
    assert table.numbers("staff").tolist() == [3, 4, 9, 2, 5]
    assert sorted(left_out(table)) == list(range(7, 7 + n_lines))
    assert len(read(SHOPS + foot, all_rows=True)) == 5 + n_lines


@pytest.mark.parametrize(
    "foot",
    [
        "Total,Rye,8,2\n",
        "Total,,8,2\n",
        "Total,Rye,74.75,1\nTotal,Ely,1,1\nTotal,Hove,2,2\n",
        "Max,Ely,31,9\n",
        "Average Joe,Ely,3,3\n",
        "Fir,,,\n",
        "Fir\nGreat Oak\n",
        "\nFir,,,\n",
        ",Rye,,\n",
        "Fir,Rye,74.75,1\n",
    ],
)
def test_a_row_that_could_be_data_is_data(read, foot):
    table = read(SHOPS + foot)
    assert (len(table), left_out(table)) == (5 + len(foot.strip().split("\n")), [])


@pytest.mark.parametrize(
    "text",
    [
        "site,client\nA,x\nB,y\nTotal,z\n",
        "site,client,km\nA,x,1\nB,x,2\nTotal,x,3\n",
        "site,client,km\nA,x,1\nA,y,2\nB,x,4\nB,y,5\nTotal,x,5\nTotal,y,1\n",
        "a,b\n1,2\n2,3\n3,5\n",
        "number,site,cost\n1,A,5\n2,B,7\n3,Total,9\n",
        "text,label\ngood,a\nbad,b\nWow: great,\nthe very worst film that I ever saw,\n",
        "site,client,\nA,x,a remark\nB,y,\n",
    ],
)
def test_small_tables_keep_every_row(read, text):
    assert len(read(text)) == text.count("\n") - 1


def test_summaries_anywhere(read):
    rows = BODY.splitlines(keepends=True)
    ely, hove = "Ely total,,32.5,7\n", "Subtotal,Hove,42.25,16\n"
    total = "Total,,74.75,23\n"
    for lines, expected in [
        ([total, *rows], [2]),
        (["Britain,any,74.75,23\n", *rows, "Mean,,14.95,4.6\n"], [2, 8]),
        ([*rows[:2], ",Ely,32.5,7\n", *rows[2:], ",Hove,42.25,16\n"], [4, 8]),
        ([*rows[:2], ely, *rows[2:], hove, total], [4, 8, 9]),
        ([ely, *rows[:2], hove, *rows[2:]], [2, 5]),
        ([*rows, "Total,Ely,32.5,7\n", "Total,Hove,42.25,16\n"], [7, 8]),
    ]:
        table = read(HEADER + "".join(lines))
        assert (left_out(table), table.numbers("sales").sum()) == (expected, 74.75)


def test_a_total_counts_the_shop_named_total(read):
    table = read(SHOPS + "Total,Rye,8,2\nTotal,,82.75,25\n")
    assert (left_out(table), table.text("shop")[-1]) == ([8], "Total")


def test_the_margins_of_a_pivot_table(read):
    frame = pd.read_csv(io.StringIO(SHOPS))
    pivot = frame.pivot_table("sales", "shop", "town", aggfunc="sum", margins=True)
    assert read(pivot.to_csv()).text("shop") == list(frame.shop)


def test_the_description_that_pandas_gives(read):
    frame = pd.read_csv(io.StringIO(SHOPS), index_col=0)
    assert len(read(pd.concat([frame, frame.describe().round(2)]).to_csv())) == 5


def test_random_rows_are_never_summaries(read):
    random = np.random.default_rng(0)
    for _ in range(60):
        values = random.integers(0, 6, (random.integers(3, 9), random.integers(1, 4)))
        frame = pd.DataFrame(values).add_prefix("c").assign(name="a", town="b")
        frame.loc[random.integers(len(frame)), "name"] = random.choice(["Total", "", "Max"])
        assert len(read(frame.to_csv(index=False))) == len(values)


def test_titles_are_named_and_can_be_overridden(read):
    (note,) = read("Shops\nSpring\n\n" + SHOPS).notes
    assert (note.lines, note.override) == ((1, 2), "`header_line=1`")
    table = read("a,b,c,d\n" + SHOPS, header_line=2)
    assert (table.names[0], table.lines[0], table.notes[0].lines) == ("shop", 3, (1,))
    assert len(read("Ash,,,\n" + BODY, header_line=1, header=False)) == 6
    with pytest.raises(InputError, match="`header_line`"):
        read(SHOPS, header_line=30)


def test_a_header_one_cell_short_is_not_guessed(read):
    with pytest.raises(InputError, match="line 1: 3 headings, but the rows have 4 cells"):
        read("town,sales,staff\n" + BODY)


def test_a_short_row_is_named(read):
    assert [note.lines for note in read(SHOPS + "Fir,Rye,3\n\n").notes] == [(7,)]


@pytest.mark.parametrize("n_rows", [12, 300])
@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize("closing", ["plain", '"again', 'six inches"', '"whole, cell"'])
def test_a_stray_quote_is_an_error_that_names_its_line(read, n_rows, column, closing):
    rows = [["a", "b", "c", str(n)] for n in range(n_rows)]
    rows[-6][column], rows[-3][2] = '"stray', closing
    with pytest.raises(InputError, match=f"line {n_rows - 4}: a cell opens a quote"):
        read("p,q,r,s\n" + "".join(",".join(row) + "\n" for row in rows))


@pytest.mark.parametrize("end", ['1,"open', '1,"open\n', '5" nail,"open\n'])
def test_a_quote_left_open_on_the_last_line(read, end):
    with pytest.raises(InputError, match="line 52: a cell opens a quote"):
        read("a,b\n" + "1,x\n" * 50 + end)


@pytest.mark.parametrize("above", [0, 60])
def test_true_cells_of_several_lines_keep_the_line_numbers(read, above):
    cells = ["plain"] * above + ['1 High St, Ely\nCambs, "UK"', '5" nail', "a\n\nb", "end"]
    text = io.StringIO()
    rows = [["n", "address", "x"], *([n, cell, 0.5] for n, cell in enumerate(cells))]
    csv.writer(text).writerows(rows)
    table = read(text.getvalue())
    assert table.text("address") == cells
    assert (table.lines[above:] - above).tolist() == [2, 4, 5, 8]


def test_a_stray_quote_among_true_cells_of_several_lines(read):
    with pytest.raises(InputError, match="line 12: a cell opens a quote"):
        read("n,remark\n" + '1,"two\nlines"\n' * 5 + '2,"big\n3,six inches"\n')
