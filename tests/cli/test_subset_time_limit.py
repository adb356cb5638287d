import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bisub import Status, maximize
from bisub.cli.main import app
from bisub.subset.objectives import OBJECTIVES

N = 900


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bisub.subset.search._FIRST_SAMPLE", 100)
    frame = pd.DataFrame(np.random.default_rng(0).random((N, 3)), columns=["a", "b", "c"])
    frame["kind"] = np.where(np.arange(N) == 500, "rare", "usual")
    frame["price"] = np.where(np.arange(N) == 600, 1, 50)
    frame.to_csv("t.csv", index=False)


def run(flags):
    return CliRunner().invoke(app, f"subset t.csv --json {flags}".split(), catch_exceptions=False)


def document(flags):
    return json.loads(run(flags).stdout)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_with_no_time_there_are_k_rows_and_no_bound(objective):
    found = document(f"-k 8 --keep 899 --objective {objective} --time-limit 0")
    assert (len(set(found["items"])), found["items"][0]) == (8, 899)
    assert (found["status"], found["upper_bound"]) == ("time limit", None)
    assert "of the rows" in found["caveat"]


def test_with_no_time_the_rare_group_and_the_affordable_row_are_found():
    assert 500 in document("--group kind --quota 1 --time-limit 0")["items"]
    assert document("--budget 2 --cost price --time-limit 0")["items"] == [600]


def test_a_search_that_gets_nowhere_gives_way_to_greedy_on_a_sample(monkeypatch):
    def starved(objective, *constraints, **settings):
        if settings.get("method") != "auto":
            return maximize(objective, *constraints, **settings)
        first_rows = maximize(objective, *constraints, keep=range(8))
        return first_rows.with_status(Status.TIME_LIMIT)

    sampled = document("-k 8 --time-limit 0")["items"]
    monkeypatch.setattr("bisub.subset.search.maximize", starved)
    assert document("-k 8 --time-limit 1e6")["items"] == sampled


@pytest.mark.parametrize("flags", ["-k 8", "-k 8 --objective log-determinant"])
def test_a_long_limit_changes_nothing(flags):
    assert document(f"{flags} --time-limit 1e6") == document(flags)


def test_ctrl_c_keeps_both_the_earlier_file_and_the_answer_so_far(tmp_path, monkeypatch):
    def interrupted(*arguments, **settings):
        return maximize(*arguments, **settings).with_status(Status.INTERRUPTED)

    monkeypatch.setattr("bisub.subset.search.maximize", interrupted)
    (tmp_path / "o.csv").write_text("earlier")
    assert run("-k 8 --time-limit 1e6 --out o.csv").exit_code == 130
    assert (tmp_path / "o.csv").read_text() == "earlier"
    assert len(pd.read_csv("o.interrupted.csv")) == 8


def test_an_empty_result_leaves_the_earlier_file(tmp_path):
    (tmp_path / "o.csv").write_text("earlier")
    result = run("--budget 0.5 --cost price --out o.csv")
    assert (result.exit_code, json.loads(result.stdout)["items"]) == (1, [])
    assert (tmp_path / "o.csv").read_text() == "earlier"
