"""What `bisub sites` prints and writes, and what a time limit leaves of it."""

import json
import threading
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from bisub import InputError
from bisub.cli.main import app
from bisub.siting import Network, choose_sites


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("site,client,distance,owner\nA,x,1,Jo\nB,x,4,Al\nB,y,4,Al\n")


def run(flags):
    return CliRunner().invoke(app, ["sites", "t.csv", *flags.split()], catch_exceptions=False)


def test_missing_pairs_and_notes_are_printed_and_in_the_json():
    text, document = run("-k 1").stdout, json.loads(run("-k 1 --json").stdout)
    assert "Missing pairs: 1 of 4" in text and "'owner' is not used" in text
    assert document["missing_pairs"] == 1 and document["notes"][0]["column"] == "owner"


def test_notes_name_flags_that_the_command_has():
    Path("t.csv").write_text("site,client,distance,homes\nA,B,1,5\nB,A,1,7\n")
    notes = json.loads(run("-k 1 --json").stdout)["notes"]
    assert [note["override"] for note in notes] == ["--weight homes", "--different-places"]
    assert json.loads(run("-k 1 --json --weight homes --type none").stdout)["value"] == 5


def test_a_cancelled_search_says_so():
    cancel, distances = threading.Event(), np.random.default_rng(0).random((60, 80))
    best = choose_sites(
        Network.from_matrix(distances), 6, cancel=cancel, progress=lambda _: cancel.set()
    )
    assert best.selection.status == "interrupted"


def test_progress_is_in_the_terms_of_the_result():
    told, distances = [], 1 + np.random.default_rng(0).random((20, 30))
    best = choose_sites(Network.from_matrix(distances), 3, progress=told.append)
    values = [progress.value for progress in told if progress.value is not None]
    assert values and best.value - 1e-9 <= min(values) <= distances.max(axis=0).sum()


def test_each_table_goes_to_its_own_file():
    Path("clients").mkdir()
    run("-k 1 --out o.csv --out o.json --assignments clients/o.csv")
    assert Path("o.csv").read_text().startswith("rank,site")
    assert json.loads(Path("o.json").read_text())["value"] == 8
    assert Path("clients/o.csv").read_text().startswith("client,site")
    with pytest.raises(InputError, match=r"o\.csv"):
        run("-k 1 --out o.csv --assignments ./o.csv")


def test_no_file_changes_if_one_cannot_be_written(monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pyarrow.parquet.write_table", full_disk)
    Path("o.csv").write_text("earlier")
    with pytest.raises(InputError, match="No space"):
        run("-k 1 --out o.csv --assignments a.parquet")
    assert Path("o.csv").read_text() == "earlier"


def test_an_empty_result_replaces_no_file():
    Path("o.csv").write_text("earlier")
    assert run("-k 0 --out o.csv").exit_code == 1 and Path("o.csv").read_text() == "earlier"


@pytest.mark.parametrize("job", ["-k 1", "-k 1 --radius 5", "--radius 5"])
def test_a_time_limit_that_reading_uses_up_still_gives_an_answer(job):
    assert json.loads(run(f"{job} --time-limit 0 --json").stdout)["sites"][0]["site"] == "B"


@pytest.mark.parametrize("job", [{"k": 12}, {"k": 12, "radius": 0.02}, {"radius": 0.1}])
def test_no_time_at_all_gives_a_whole_answer(job):
    network = Network.from_matrix(np.random.default_rng(0).random((150, 200)))
    hurried = choose_sites(network, time_limit=0, **job)
    assert hurried.complete and hurried.selection.status == "time limit"
    assert len(hurried.sites) == 12 if "k" in job else hurried.covered == 200


def test_the_gap_of_a_cheapest_cover_is_about_cost():
    rng = np.random.default_rng(0)
    network = Network.from_matrix(rng.random((30, 60)), costs=rng.integers(5, 20, 30))
    best = choose_sites(network, radius=0.25, method="greedy")
    assert best.gap == pytest.approx(1 - best.bound / best.cost) and best.gap > 0
