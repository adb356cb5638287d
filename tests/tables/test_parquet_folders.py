import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bisub import InputError
from bisub.tables.read.formats import read_table


@pytest.fixture
def write(tmp_path):
    def write(name, /, **columns):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name)

    return write


@pytest.fixture
def commit(tmp_path):
    def commit(version, *actions):
        (tmp_path / "_delta_log").mkdir(exist_ok=True)
        text = "\n".join(map(json.dumps, actions))
        (tmp_path / "_delta_log" / f"{version:020}.json").write_text(text)

    return commit


def test_partition_columns_appear(tmp_path):
    rows = {"x": [1, 2, 3], "shop": ["a/b c", None, "z"], "year": [9, 10, 9], "zip": ["01"] * 3}
    pq.write_to_dataset(pa.table(rows), tmp_path, partition_cols=["shop", "year", "zip"])
    table = read_table(tmp_path)
    assert pa.table(table.columns).sort_by("x").to_pydict() == rows
    assert table.notes == ()


def test_files_come_in_order_and_those_left_out_are_named(tmp_path, write):
    for number, name in enumerate(["p.2.parquet", "p.10.parquet", "q", "_temporary/0.parquet"]):
        write(name, x=[number])
    for name in ("_SUCCESS", ".p.2.parquet.crc", "more.csv"):
        (tmp_path / name).touch()
    table = read_table(tmp_path)
    assert table.numbers("x").tolist() == [0, 1, 2]
    assert [note.message.split(": ")[1] for note in table.notes] == ["_temporary, more.csv"]


def test_files_share_a_type_that_holds_all_values(tmp_path, write):
    write("0.parquet", x=[1], name=pa.nulls(1))
    write("1.parquet", name=pa.array(["a"]).dictionary_encode(), x=[2.5])
    write("2.parquet", name=pa.array(["b"], pa.large_string()), x=pa.array([3], pa.int8()))
    table = read_table(tmp_path)
    assert (table.numbers("x").tolist(), table.text("name")) == ([1, 2.5, 3], ["", "a", "b"])
    write("3.parquet", x=["four"], name=["c"])
    with pytest.raises(InputError, match=r"column 'x' holds .* but string in .*3\.parquet"):
        read_table(tmp_path)
    write("3.parquet", x=[4])
    with pytest.raises(InputError, match=r"3\.parquet has a column 'name'"):
        read_table(tmp_path)


def test_a_delta_table_is_its_latest_version(tmp_path, write, commit):
    def add(name, shop):
        return {"add": {"path": name, "partitionValues": {"shop": shop}}}

    for number, name in enumerate(["old", "a b", "new", "uncommitted"]):
        write(f"{name}.parquet", x=[number])
    commit(0, add("old.parquet", "A"), add("a%20b.parquet", "B"))
    commit(1, add("new.parquet", "C"), {"remove": {"path": "old.parquet"}})
    latest = {"x": [1, 2], "shop": ["B", "C"]}
    assert pa.table(read_table(tmp_path).columns).to_pydict() == latest

    (tmp_path / "_delta_log" / f"{0:020}.json").unlink()
    with pytest.raises(InputError, match="versions missing"):
        read_table(tmp_path)
    kind = pa.struct({"path": pa.string(), "partitionValues": pa.map_(pa.string(), pa.string())})
    added = pa.array([("old.parquet", [("shop", "A")]), ("a%20b.parquet", [("shop", "B")])], kind)
    write(f"_delta_log/{0:020}.checkpoint.parquet", add=added)
    assert pa.table(read_table(tmp_path).columns).to_pydict() == latest


@pytest.mark.parametrize(
    "action",
    [
        {"add": {"path": "0.parquet", "deletionVector": {"cardinality": 1}}},
        {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}},
        {"protocol": {"readerFeatures": ["v2Checkpoint"]}},
    ],
)
def test_a_delta_table_that_needs_more_is_refused(tmp_path, write, commit, action):
    write("0.parquet", x=[1, 2])
    commit(0, {"add": {"path": "0.parquet"}}, action)
    with pytest.raises(InputError, match="is a Delta table that uses"):
        read_table(tmp_path)


@pytest.mark.parametrize("sign", ["metadata/v1.metadata.json", ".hoodie/x", "_delta_log/x"])
@pytest.mark.parametrize("given", [".", "t/data", "t/data/shop=A"])
def test_files_that_a_log_governs_are_not_read_without_it(tmp_path, write, sign, given):
    write("t/data/shop=A/0.parquet", x=[1])
    write(f"t/{sign}", x=[1])
    with pytest.raises(InputError, match="deleted rows"):
        read_table(tmp_path / given)
