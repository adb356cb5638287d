import math

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bisub import InputError
from bisub.placement import FloorPlan

KEYS = {
    "image": "map.png",
    "resolution": 0.5,
    "origin": [0, 0, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.25,
}
GREYS = np.array([[254, 205, 0, 128, 220, 20]], np.uint8)


def read(folder, pixels=GREYS, **changes):
    Image.fromarray(pixels).save(folder / "map.png")
    (folder / "map.yaml").write_text(yaml.safe_dump(KEYS | changes))
    return FloorPlan.read(folder / "map.yaml")


def kinds(plan):
    return "".join(np.select([plan.floor, plan.wall], [".", "#"], "?")[0])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [({}, ".?#?.#"), ({"mode": "scale"}, "..##.#"), ({"mode": "raw", "negate": 1}, "??.??.")],
)
def test_modes(tmp_path, changes, expected):
    assert kinds(read(tmp_path, **changes)) == expected


@pytest.mark.parametrize("negate", [1, True])
def test_a_negated_map_is_the_same_map(tmp_path, negate):
    assert kinds(read(tmp_path, 255 - GREYS, negate=negate)) == ".?#?.#"


def test_a_clear_pixel_is_unknown(tmp_path):
    pixels = np.array([[(255, 255, 255, 255), (255, 255, 255, 254), (0, 255, 0, 255)]], np.uint8)
    assert kinds(read(tmp_path, pixels, mode="scale")) == ".?#"


def test_colours_count_by_their_luma(tmp_path):
    # Yellow is grey 226, and magenta 105. The mean of either's channels is 170.
    pixels = np.array([[(255, 255, 0), (255, 0, 255), (0, 255, 0)]], np.uint8)
    assert kinds(read(tmp_path, pixels, occupied_thresh=0.5)) == ".#?"


def test_the_image_is_neither_turned_nor_stretched(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(GREYS).save(tmp_path / "turned.png", exif=exif, dpi=(200, 100))
    plan = read(tmp_path, image="turned.png")
    assert (plan.shape, kinds(plan)) == ((1, 6), ".?#?.#")


def test_positions_are_in_the_map_frame(tmp_path):
    plan = read(tmp_path, origin=[2, 3, math.pi / 2], image=str(tmp_path / "map.png"))
    assert plan.to_metres(0, 4) == pytest.approx((1.75, 5.25))
    assert plan.files == (tmp_path / "map.yaml", tmp_path / "map.png")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_typed_in_notepad(tmp_path, encoding):
    read(tmp_path)
    text = "# Süd\r\nimage: ./map.png\r\nresolution: 5e-1\r\norigin: [0, 0, 0]\r\nmode: Trinary\r\n"
    (tmp_path / "map.yml").write_bytes(text.encode(encoding))
    assert FloorPlan.read(tmp_path / "map.yml").area == 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resolution": 0}, "resolution"),
        ({"resolution": "0,05"}, "resolution"),
        ({"origin": [0, math.nan, 0]}, "origin"),
        ({"origin": [0, 0]}, "origin"),
        ({"mode": "binary"}, "'trinary', 'scale' or 'raw'"),
        ({"image": "other.pgm"}, "other.pgm"),
        ({"free_thresh": 0.9}, "free_thresh"),
        ({"free_thresh": 0}, "no free space"),
        ({"again": KEYS["origin"]}, "aliases"),
    ],
)
def test_faults_are_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, **changes)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
CHANGED = st.dictionaries(st.sampled_from([*KEYS, "mode"]), VALUES, max_size=2).map(
    lambda changes: yaml.safe_dump(KEYS | changes).encode()
)
SCRAPS = [b"[" * 2000, b"!!python/name:a ", b"&a ", b"*a", b"\t", b"\xff", b"\0", b"? ", b"\n---\n",
          b'"\\UFFFFFFFF"', b'"\\ud800"', b"%YAML 9", b": "]  # fmt: skip
SPLICED = st.builds(
    lambda text, at, scrap: text[:at] + scrap + text[at:],
    CHANGED,
    st.integers(0, 110),
    st.sampled_from(SCRAPS) | st.binary(max_size=6),
)
ESCAPES = st.sampled_from(SCRAPS).map(lambda scrap: b"resolution: 1\nimage: " + scrap)


@settings(max_examples=200)
@given(text=CHANGED | SPLICED | ESCAPES)
def test_any_text_gives_a_plan_or_one_line(tmp_path, text):
    Image.fromarray(GREYS).save(tmp_path / "map.png")
    (tmp_path / "map.yaml").write_bytes(text)
    try:
        plan = FloorPlan.read(tmp_path / "map.yaml")
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert plan.area > 0
        assert np.isfinite(plan.to_metres(0, 0)).all()


def test_the_depot(data):
    plan = FloorPlan.read(data / "ros/depot.yaml")
    assert (plan.floor.sum(), plan.outside.sum()) == (170_587, 8_894)
