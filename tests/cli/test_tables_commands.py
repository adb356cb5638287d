import csv
import json

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from typer.testing import CliRunner

from bisub import InputError
from bisub.cli.main import app

SHOPS = """Shops
id;x;y;kind;price
007;0,0;0,0;=a;1
008;0,1;0,0;=a;1
009;0,2;0,0;=a;1
010;9,0;9,0;b;5
011;9,10;9,0;b;7
012;9,2;;b;2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.csv").write_text(SHOPS)
    (tmp_path / "d.csv").write_text("site,client,distance\na,01,1\na,1,9\nb,01,4\nb,1,4\n")
    return tmp_path


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in line else result.stdout


def test_subset_writes_rows_unchanged_and_draws(folder):
    run("subset shops.csv -k 2 --column x --out o.csv --out o.png")
    with (folder / "o.csv").open() as file:
        header, *rows = csv.reader(file, delimiter=";")
    assert header == ["rank", "gain", "row", "id", "x", "y", "kind", "price"]
    assert sorted(row[2:] for row in rows) == [
        ["1", "008", "0,1", "0,0", "'=a", "1"],
        ["4", "011", "9,10", "9,0", "b", "7"],
    ]
    assert np.ptp(np.asarray(Image.open(folder / "o.png").convert("L"))) > 200


def test_subset_keeps_to_costs_quotas_and_kept_rows():
    best = run("subset shops.csv --budget 3 --cost price --group kind --quota 1 --json")
    assert sorted(row["id"] for row in best["rows"]) == ["008", "012"]
    assert (best["columns"], best["skipped_columns"], best["filled_cells"]) == (
        ["x", "y"],
        ["id"],
        1,
    )
    assert run("subset shops.csv -k 3 --group kind --quota b=0 --keep 2 --json")["items"][0] == 2


def test_subset_has_the_value_of_its_definition():
    rows = np.random.default_rng(0).normal(size=(60, 3)) * [1, 10, 100]
    np.save("t.npy", rows)
    best, scaled = run("subset t.npy -k 4 --json"), rows / rows.std(axis=0)
    distance = cdist(scaled, scaled)
    assert best["value"] == pytest.approx(
        (distance.max() - distance[best["items"]].min(axis=0)).sum()
    )
    assert "sample of 20 rows" in run("subset t.npy -k 4 --sample 20")


@pytest.mark.parametrize("name", ["feature-based", "graph-cut", "log-determinant", "saturated"])
def test_subset_gives_k_distinct_rows(name):
    assert len(set(run(f"subset shops.csv -k 5 --objective {name} --json")["items"])) == 5


def test_sites_reports_in_the_users_terms(folder):
    assert "the total distance is 8.\nThat is proved" in run("sites d.csv -k 1 --assignments a.csv")
    assert (folder / "a.csv").read_text().split() == ["client,site,distance", "01,b,4.0", "1,b,4.0"]
    assert run("sites d.csv -k 1 --radius 1 --json")["sites"][0]["site"] == "a"
    assert run("sites d.csv --radius 4 --json")["lower_bound"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("subset shops.csv", "`k=100`"),
        ("subset shops.csv -k -1", "whole number"),
        ("subset shops.csv -k 1 --budget 3", "go together"),
        ("subset shops.csv --budget 3 --cost y", "line 8, column 'y'"),
        ("subset shops.csv -k 1 --ignore z", "unknown column 'z'"),
        ("subset shops.csv -k 1 --metric taxi", "'euclidean'"),
        ("subset shops.csv -k 1 --out shops.csv", "also an input"),
        ("sites d.csv", "give a number of sites"),
        ("sites d.csv -k 2.5", "whole number"),
        ("sites d.csv --budget 2", "column of costs"),
        ("sites d.csv --radius 2", "leave out 1 of 2 clients, such as '1'"),
        ("sites d.csv -k 1 --keep c", "unknown site 'c'"),
    ],
)
def test_bad_input_names_its_cause(line, message):
    with pytest.raises(InputError, match=message):
        run(line)
