import pytest
import typer

from bisub.cli.saving import saved

WRITERS = {".csv": lambda path: path.write_text("new")}


def save(paths, status, empty=False):
    """The exit status."""
    try:
        with saved(paths, WRITERS, status=status, empty=empty):
            return_code = 0
    except typer.Exit as stop:
        return_code = stop.exit_code
    return return_code


@pytest.fixture
def good(tmp_path):
    (tmp_path / "good.csv").write_text("old")
    return tmp_path / "good.csv"


def test_a_result_at_its_time_limit_replaces_the_file(good):
    assert (save([good], "time limit"), good.read_text()) == (0, "new")


def test_an_empty_result_is_not_written(good, capsys):
    assert save([good, good.with_stem("other")], "time limit", empty=True) == 1
    assert [path.read_text() for path in good.parent.iterdir()] == ["old"]
    assert "good.csv" in capsys.readouterr().err


def test_an_interrupted_result_goes_beside_every_earlier_one(good, capsys):
    assert [save([good], "interrupted") for _ in range(2)] == [130, 130]
    assert save([good.with_stem("fresh")], "interrupted") == 0
    assert {path.stem: path.read_text() for path in good.parent.iterdir()} == {
        "good": "old",
        "good.interrupted": "new",
        "good.interrupted2": "new",
        "fresh": "new",
    }
    assert "good.interrupted2.csv" in capsys.readouterr().err
