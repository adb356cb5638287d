import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from bisub import InputError
from bisub.cli.main import app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grey = np.pad(np.pad(np.full((60, 100), 254, np.uint8), 2), 20, constant_values=205)
    Image.fromarray(grey).save("map.png")
    (tmp_path / "map.yaml").write_text("image: map.png\nresolution: 0.1\norigin: [5, 6, 0.5]")
    return tmp_path


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *arguments], catch_exceptions=False).stdout


def test_json_has_the_size_and_area(folder):
    facts = json.loads(inspect("map.png", "--scale", "0.05", "--json", "--out", "facts.json"))
    assert [facts[key] for key in ("width", "height", "floor_area")] == pytest.approx(
        [5.2, 3.2, 15]
    )
    assert json.loads((folder / "facts.json").read_text()) == facts


def test_the_default_picture_replaces_no_file(folder):
    (folder / "map-reading.png").write_text("mine")
    assert "60.0 m²" in inspect("map.yaml")
    assert (folder / "map-reading.png").read_text() == "mine"
    walls = (np.asarray(Image.open("map-reading-2.png").convert("L")) < 70).mean()
    assert 0.01 < walls < 0.1


def test_a_maps_image_is_not_overwritten():
    with pytest.raises(InputError, match="also an input"):
        inspect("map.yaml", "--out", "map.png")


def test_a_doubt_names_the_flag():
    Image.open("map.png").save("fax.png", dpi=(200, 100))
    assert "--scale is taken as their width" in inspect("fax.png", "--scale", "0.05")


SITE = """
[[floor]]
name = "ground"
plan = "map.png"
scale = 0.1
[[floor]]
name = "first"
plan = "map.png"
scale = 0.1
crop = [0, 0, 7.2, 20]
[[correction]]
kind = "door"
floor = "ground"
line = [[6.25, 2.2], [6.25, 8.2]]
[[correction]]
kind = "room"
point = [3, 3]
name = "Shop"
"""


def test_a_project_is_shown_with_its_corrections(folder):
    (folder / "site.toml").write_text(SITE)
    facts = json.loads(inspect("site.toml", "--json", "--out", "site.png"))
    rooms = [(room["floor"], room["name"], round(room["area"], 1)) for room in facts["rooms"]]
    assert rooms == [("ground", "Shop", 24), ("ground", "2", 35.4), ("first", "Shop", 30)]
    assert [floor["doors"] for floor in facts["floors"]] == [1, 0]
    assert np.ptp(facts["rooms"][0]["polygon"], axis=0) == pytest.approx([4, 6], abs=0.1)
    assert "24.0 m²  Shop" in inspect("site.toml")
    with pytest.raises(InputError, match="also an input"):
        inspect("site.toml", "--out", "map.png")


def test_a_correction_for_no_floor_is_refused(folder):
    (folder / "site.toml").write_text(SITE.replace('floor = "ground"', 'floor = "attic"'))
    with pytest.raises(InputError, match="unknown floor 'attic'"):
        inspect("site.toml")
