import json
import os
import socket
from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from typer.testing import CliRunner

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased
from bisub.cli.main import app
from bisub.scale import cluster, distributed

RNG = np.random.default_rng(0)
CLASS = np.sort(RNG.integers(12, size=2400))
X = np.abs(RNG.normal(size=(12, 8))[CLASS] + 0.5 * RNG.normal(size=(2400, 8))) ** 2
LAZY = da.from_array(X, chunks=(500, 5))
FRAME = pd.DataFrame(X, columns=list("abcdefgh"))


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    workers = {"n_workers": 2, "threads_per_worker": 1, "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(**workers, **loopback) as processes,
        Client(processes, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def run(client):
    return partial(distributed, scheduler=client)


def write_folder(frame, folder):
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), 12)):
        frame.iloc[rows].to_parquet(folder / f"part.{number}.parquet", row_group_size=150)
    (folder / "_SUCCESS").touch()
    return folder


def greedy(objective, *constraints, **named):
    return bisub.maximize(objective, *constraints, method="greedy", **named).value


@pytest.mark.parametrize("make", [FeatureBased, FacilityLocation, bisub.GraphCut])
def test_data_sorted_by_class_comes_near_greedy_and_is_valued_whole(run, make):
    found = run(make, LAZY, AtMost(15))
    assert "8 blocks, 2 rounds" in found.method
    assert found.value == pytest.approx(make(X)(found.items), rel=1e-9)
    assert found.gains.sum() == pytest.approx(found.value, rel=1e-5)
    assert found.value >= 0.99 * greedy(make(X), AtMost(15))
    assert np.array_equal(found.rows, X[found.items])
    if make is FeatureBased:
        assert found.upper_bound >= bisub.maximize(make(X), AtMost(15)).value
        assert found.guarantee.ratio == pytest.approx(0.316, abs=1e-3)
    else:
        assert found.upper_bound is found.guarantee is None


def test_every_form_of_data_gives_one_answer(run, tmp_path):
    forms = [
        LAZY,
        X,
        dd.from_pandas(FRAME, 7),
        write_folder(FRAME, tmp_path),
        LAZY[LAZY[:, 0] >= 0],
    ]
    found = [run(FeatureBased, form, AtMost(6), block_rows=800) for form in forms]
    assert len({tuple(each.items) for each in found}) == 1
    assert found[3].rows.equals(FRAME.iloc[found[3].items])


def test_types_costs_and_quotas_over_several_rounds(run):
    def make(rows):
        return FeatureBased({"rough": rows, "fine": 3 * rows})

    cost = {"rough": 1, "fine": np.random.default_rng(1).uniform(2, 4, len(X))}
    limits = bisub.Budget(30, cost), bisub.Quota(CLASS, 2), bisub.Matroid(lambda s: len(s) < 15)
    named = {"keep": {"rough": [2000]}, "exclude": range(100)}
    found = run(make, LAZY, *limits, block_rows=90, **named)
    assert "2 rounds" not in found.method
    assert found.cost == pytest.approx(
        len(found.sets["rough"]) + cost["fine"][found.sets["fine"]].sum()
    )
    assert found.cost <= 30
    assert np.bincount(CLASS[found.items]).max() <= 2
    assert 2000 in found.sets["rough"]
    assert found.items.min() >= 100
    assert found.value == pytest.approx(make(X).evaluate(found.options))
    assert found.value >= 0.97 * greedy(make(X), *limits, **named)


def test_rows_stay_on_the_workers_in_blocks(run):
    caller = os.getpid()

    def make(rows):
        assert os.getpid() != caller
        assert len(rows) <= 700
        return FacilityLocation(rows, "rbf", width=4)

    stages = []
    found = run(make, LAZY[:600], AtMost(5), block_rows=100, progress=stages.append)
    assert found.value == pytest.approx(FacilityLocation(X[:600], "rbf", width=4)(found.items))
    assert "round 2: 1 of 1" in map(str, stages)


@pytest.mark.parametrize(("k", "size"), [(0, 0), (5000, 2400)])
def test_counts_at_the_extremes(run, k, size):
    assert len(run(FeatureBased, LAZY, AtMost(k), block_rows=1200)) == size


def test_the_command_takes_a_folder_and_a_scheduler(client, tmp_path):
    frame = FRAME.assign(id=np.arange(len(X)), kind=[f"c{c}" for c in CLASS], price=1.0 + CLASS % 2)
    (folder := tmp_path / "rows").mkdir()
    arguments = f"subset {write_folder(frame, folder)} --budget 14 --cost price --group kind"
    arguments += f" --quota 1 --keep 7 --json --out {tmp_path / 'picked.csv'}"
    result = CliRunner().invoke(app, [*arguments.split(), "--scheduler", client.scheduler.address])
    assert result.exit_code == 0, result.exception
    report, picked = json.loads(result.stdout), pd.read_csv(tmp_path / "picked.csv")
    assert report["columns"] == list(FRAME)
    assert picked["id"].tolist() == picked["row"].tolist() == report["items"]
    assert picked["row"][0] == 7
    assert picked["kind"].is_unique
    assert 13 <= picked["price"].sum() == report["cost"] <= 14


@pytest.mark.parametrize(
    ("make", "data", "limit", "message"),
    [
        (FeatureBased, np.where(X[1234, 2] == X, np.nan, X), AtMost(3), r"X\[1234, 2\] is nan"),
        (FeatureBased, X, bisub.Budget(3, [1, 2]), "cost has 2 entries for 2,400 rows"),
        (FeatureBased, X[:0], AtMost(3), "no rows"),
        (FeatureBased, LAZY[:, 0], AtMost(3), "2-dimensional"),
        (FeatureBased, "no such folder", AtMost(3), "does not exist"),
        (FeatureBased, X, 3, "not a constraint"),
        (partial(FacilityLocation, metric="rbf"), X, AtMost(3), "width="),
    ],
)
def test_bad_input_is_named(run, make, data, limit, message):
    with pytest.raises(bisub.InputError, match=message):
        run(make, data, limit, block_rows=600)


def test_a_damaged_or_unlike_file_is_named(run, tmp_path):
    write_folder(FRAME, tmp_path)
    FRAME.drop(columns="c").to_parquet(tmp_path / "part.3.parquet")
    with pytest.raises(bisub.InputError, match=r"part\.3\.parquet has a column 'c'"):
        run(FeatureBased, tmp_path, AtMost(3))
    (tmp_path / "part.3.parquet").write_text("a,b")
    with pytest.raises(bisub.InputError, match=r"cannot read .*part\.3\.parquet"):
        run(FeatureBased, tmp_path, AtMost(3))


def test_a_file_that_is_skipped_is_named_in_the_notes(run, tmp_path):
    (write_folder(FRAME, tmp_path) / "more.csv").write_text("a,b\n1,2\n")
    notes = run(FeatureBased, tmp_path, AtMost(3)).notes
    assert sum("more.csv" in note.message for note in notes) == 1


def test_a_worker_killed_in_mid_run_changes_nothing(run, tmp_path):
    died = tmp_path / "died"

    def dying_once(rows):
        if len(rows) > 200 and (rows == X[1500]).all(axis=1).any() and not died.exists():
            died.touch()
            os._exit(1)
        return FeatureBased(rows)

    calm, troubled = (run(make, LAZY, AtMost(10)) for make in (FeatureBased, dying_once))
    assert died.exists()
    assert troubled.items.tolist() == calm.items.tolist()
    assert (troubled.value, troubled.upper_bound) == (calm.value, calm.upper_bound)


def test_the_current_client_is_used_or_else_this_machine(client):
    def owners():
        found = distributed(
            lambda rows: bisub.Modular(np.full(len(rows), os.getpid())), X[:9], AtMost(1)
        )
        return int(found.value)

    with client.as_current():
        assert owners() in client.run(os.getpid).values()
    assert owners() == os.getpid()


def test_a_scheduler_that_cannot_be_reached_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # Nothing listens on it.
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(bisub.InputError, match=f"cannot reach a Dask scheduler at {address}"):
            distributed(FeatureBased, LAZY, AtMost(3), scheduler=address)
