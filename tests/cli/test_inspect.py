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
