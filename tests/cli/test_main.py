import os
import subprocess
import sys

import pytest


def bisub(*words, python=(), **environment):
    command = [sys.executable, *python, "-m", "bisub", *words]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("words", [["--help"], [], ["place", "--help"], ["subset", "--help"]])
def test_help_loads_nothing_heavy(words):
    done = bisub(*words, python=["-X", "importtime"], PYTHONIOENCODING="ascii")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "Usage: bisub" in done.stdout) == (0, True)
    assert "typer" in loaded
    assert not loaded & {"numba", "pandas", "numpy", "matplotlib", "sklearn"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["plaec"], "plaec"), (["place"], "plan"), (["place", "a.png", "--seed", "x"], "--seed")],
)
def test_a_slip_in_the_command_gets_one_line(words, cause):
    done = bisub(*words)
    [line] = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.startswith("error: ") and cause in line.lower()
