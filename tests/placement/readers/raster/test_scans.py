import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from bisub import InputError
from bisub.placement import FloorPlan


def scan(outside=180):
    """Two rooms, a light wall one pixel thick, and a table leg."""
    grey = np.full((160, 240), outside, np.uint8)
    grey[18:142, 18:222] = 40
    grey[21:139, 21:219] = 255
    grey[21:110, 100] = 211
    grey[60:63, 150:153] = 170
    return grey


FLOOR = scan() == 255


def read(tmp_path, image, name="plan.png", reading=None, **saving):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(tmp_path / name, **saving)
    return FloorPlan.read(tmp_path / name, **reading or {"scale": 0.05})


@pytest.mark.parametrize("outside", [0, 180, 205, 230])
def test_light_walls_block_and_the_outside_is_not_floor(tmp_path, outside):
    plan = read(tmp_path, scan(outside))
    assert (plan.floor == FLOOR).all()
    assert plan.wall[21:110, 100].all()
    assert plan.wall[20, 50]
    assert plan.outside[:18].all()


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "P"), ("a.png", "LA"), ("a.PNG", "RGBA"), ("a.pgm", "L"), ("a.tif", "CMYK"),
     ("a.tiff", "F"), ("a.bmp", "RGB")],
)  # fmt: skip
def test_every_format_and_mode_gives_the_same_floor(tmp_path, name, mode):
    assert (read(tmp_path, Image.fromarray(scan()).convert(mode), name).floor == FLOOR).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_sixteen_bits(tmp_path, name):
    assert (read(tmp_path, scan().astype(np.uint16) * 257, name).floor == FLOOR).all()


@pytest.mark.parametrize("clear", [180, 255], ids=["outside", "floor"])
@pytest.mark.parametrize("hidden", [0, 255])
def test_transparency(tmp_path, clear, hidden):
    grey = scan()
    alpha = np.where(grey == clear, 0, 255).astype(np.uint8)
    pixels = np.dstack([np.where(alpha, grey, hidden), alpha])
    assert (read(tmp_path, pixels).floor == FLOOR).all()


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_exif_rotation(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert (read(tmp_path, np.rot90(scan()), name, exif=exif).floor == FLOOR).all()


@pytest.mark.parametrize("quality", [60, 75, 95])
@pytest.mark.parametrize("name", ["a.jpg", "saved-again.png"])
def test_jpeg_noise_adds_no_specks_and_opens_no_wall(tmp_path, quality, name):
    file = io.BytesIO()
    Image.fromarray(scan()).save(file, "JPEG", quality=quality)
    plan = read(tmp_path, Image.open(file), name, quality=100)
    assert plan.opaque[21:110, 99:102].any(axis=1).all()
    assert plan.area == pytest.approx(FLOOR.sum() * 0.05**2, rel=0.005)
    assert ndimage.label(~plan.floor, np.ones((3, 3)))[1] == 2  # The walls and the table leg.


@pytest.mark.parametrize(
    "reading",
    [{"width": 10.2}, {"between": (0, 0, 30, 40, 2.5)}, {"between": "0, 0, 30, 40, 2.5"},
     {"scale": "0.05"}, {"scale": np.float32(0.05)}],
)  # fmt: skip
def test_ways_to_give_the_scale(tmp_path, reading):
    assert read(tmp_path, scan(), reading=reading).cell == pytest.approx(0.05)


def test_white_paper_round_a_scan_is_not_floor(tmp_path):
    plan = read(tmp_path, np.pad(scan(), 15, constant_values=255))
    assert (plan.floor == np.pad(FLOOR, 15)).all()


def test_a_picture_with_no_outer_walls_is_all_floor(tmp_path):
    grey = np.full((100, 160), 255, np.uint8)
    grey[:, 80] = 0
    assert (read(tmp_path, grey).floor == (grey == 255)).all()


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"scale": None}, "needs a scale"),
        ({"scale": 0}, "scale: should be metres per pixel"),
        ({"scale": float("nan")}, "scale"),
        ({"scale": True}, "scale"),
        ({"scale": "0,05"}, "such as 0.05"),
        ({"scale": "1:100"}, "no paper size"),
        ({"scale": 100}, "past the limit"),
        ({"scale": 0.05, "width": 3}, "only one"),
        ({"width": -3}, "width"),
        ({"between": "1,2,3"}, "x1,y1,x2,y2,metres"),
        ({"between": (1, 2, 1, 2, 5)}, "different points"),
        ({"units": "mm"}, "`units` does not apply"),
        ({"scale": 0.05, "page": 2}, "ends at page 1"),
        ({"scale": 0.05, "colour": 2}, "colour"),
    ],
)
def test_bad_arguments_are_named(tmp_path, reading, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, scan(), reading=reading)


@pytest.mark.parametrize("level", [0, 100, 205])
def test_all_wall(tmp_path, level):
    with pytest.raises(InputError, match="no floor"):
        read(tmp_path, np.full((50, 50), level, np.uint8))


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.pgm", "a.tif"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5])
def test_broken_files(tmp_path, name, kept):
    read(tmp_path, scan(), name)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match=name):
        FloorPlan.read(tmp_path / name, 0.05)


@pytest.mark.parametrize("side", [10_000, 60_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    read(tmp_path, scan())
    data = bytearray((tmp_path / "plan.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "plan.png").write_bytes(data)
    with pytest.raises(InputError, match="80 million pixels"):
        FloorPlan.read(tmp_path / "plan.png", 0.05)


def test_real_scans_keep_their_own_pixels(data):
    paths = sorted(data.glob("scans/*.png"))
    assert paths
    for path in paths:
        white = np.asarray(Image.open(path).convert("L")) >= 250
        assert (FloorPlan.read(path, 0.05).floor == white).all(), path.name
