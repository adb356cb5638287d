import json
import shlex

import pytest
from typer.testing import CliRunner

from bisub.cli.flags import as_flags
from bisub.cli.main import app
from bisub.tables.notes import argument


def subset(*words):
    result = CliRunner().invoke(app, ["subset", "-k2", "--json", *words], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", ["share", "the `best` one", "it's $5"])
def test_a_note_gives_the_flag_that_undoes_it_whatever_the_heading(name, tmp_path):
    (path := tmp_path / "t.csv").write_text(f"x,{name}\n1.5,10%\n2.5,20%\n0.5,10%\n")
    (note,) = subset(str(path))["notes"]
    words = shlex.split(note["override"])
    assert words == ["--category", name] == shlex.split(as_flags(argument("categories", [name])))
    assert subset(str(path), *words)["notes"] == []
