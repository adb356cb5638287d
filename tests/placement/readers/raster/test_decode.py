"""What an image file states about its transparency, its pixels' shape and its frames."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from bisub import InputError
from bisub.core import memory
from bisub.placement import FloorPlan
from bisub.placement.readers.raster.decode import open_image, read_grey

ROOM = np.pad(np.full((200, 400), 255, np.uint8), 20, constant_values=150)
ROOM[20:120, 100:108] = 0


def png(path, samples, depth, key):
    """Pillow writes neither 16-bit colour nor 2- and 4-bit grey."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    bits = np.unpackbits(np.array(samples, ">u2").reshape(-1, 1).view(np.uint8), axis=1)[:, -depth:]
    header = struct.pack(">2I5B", len(samples), 1, depth, 2 * (np.ndim(samples) == 2), 0, 0, 0)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"tRNS", np.array(key, ">u2").tobytes())
        + chunk(b"IDAT", zlib.compress(b"\0" + np.packbits(bits).tobytes()))
        + chunk(b"IEND", b"")
    )
    return path


@pytest.mark.parametrize(
    ("depth", "key", "other"),
    [
        (1, 0, 1), (1, 1, 0), (2, 2, 3), (4, 7, 15), (8, 254, 255), (16, 65534, 65535),
        (16, 0, 100), (8, (1, 2, 3), (1, 2, 4)), (16, (65534, 9, 300), (65535, 9, 300)),
    ],
)  # fmt: skip
def test_the_transparent_colour_at_every_depth(tmp_path, depth, key, other):
    image = open_image(png(tmp_path / "a.png", [key, other], depth, key)).image
    assert np.asarray(image.getchannel("A")).tolist() == [[0, 255]]


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "P"), ("a.gif", "P"), ("a.tif", "LA"), ("a.webp", "RGBA")]
)
def test_a_clear_outside_in_other_formats(tmp_path, name, mode):
    if mode == "P":
        image, saving = Image.fromarray(ROOM).convert("P"), {"transparency": 150}
    else:
        pixels = np.dstack([ROOM, np.where(ROOM == 150, 0, 255).astype(np.uint8)])
        image, saving = Image.fromarray(pixels).convert(mode), {"lossless": True}
    image.save(tmp_path / name, **saving)
    assert (read_grey(tmp_path / name) == np.where(ROOM == 150, 255, ROOM)).all()
    assert (FloorPlan.read(tmp_path / name, 0.05).floor == (ROOM == 255)).all()


def test_sixteen_bits_in_which_zero_is_white(tmp_path):
    Image.fromarray((255 - ROOM).astype(np.uint16) * 257).save(
        tmp_path / "a.tif", tiffinfo={262: 0}
    )
    assert (read_grey(tmp_path / "a.tif") == ROOM).all()


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
@pytest.mark.parametrize(
    "reading", [{"scale": 0.05}, {"between": (0, 0, 0, 100, 10)}, {"between": (0, 0, 80, 30, 5)}]
)
def test_a_fax_keeps_its_proportions(tmp_path, name, reading):
    Image.fromarray(ROOM[::2]).save(tmp_path / name, dpi=(200, 100), quality=100)
    plan = FloorPlan.read(tmp_path / name, **reading)
    assert plan.size == pytest.approx((22, 12), rel=0.001)
    assert plan.area == pytest.approx(198, rel=0.01)
    assert len(plan.doubts) == ("scale" in reading)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_oblong_pixels_turn_with_the_picture(tmp_path, name, orientation):
    square, exif = Image.fromarray(ROOM), Image.Exif()
    square.getexif()[0x0112] = exif[0x0112] = orientation
    Image.fromarray(ROOM[::2]).save(tmp_path / name, dpi=(200, 100), exif=exif)
    assert np.array_equal(read_grey(tmp_path / name), ImageOps.exif_transpose(square))
    assert np.array_equal(open_image(tmp_path / name, as_stored=True).image, ROOM[::2])


def test_a_resolution_that_only_exif_gives(tmp_path):
    exif = Image.Exif()
    exif.update({282: 200, 283: 100})
    Image.fromarray(ROOM[::2]).save(tmp_path / "a.jpg", exif=exif)
    assert read_grey(tmp_path / "a.jpg").shape == ROOM.shape


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png", "a.webp"])
def test_several_frames_need_a_choice(tmp_path, name):
    first, second = Image.fromarray(ROOM), Image.fromarray(ROOM[::-1])
    first.save(tmp_path / name, save_all=True, append_images=[second], lossless=True)
    with pytest.raises(InputError, match="2 pages"):
        FloorPlan.read(tmp_path / name, 0.05)
    assert (FloorPlan.read(tmp_path / name, 0.05, page=2).floor == (ROOM[::-1] == 255)).all()


def test_a_thumbnail_is_no_page(tmp_path):
    from PIL.TiffImagePlugin import AppendingTiffWriter

    with AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for step, kind in [(4, 1), (1, 0)]:
            Image.fromarray(ROOM[::step, ::step]).save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    assert FloorPlan.read(tmp_path / "a.tif", 0.05).shape == ROOM.shape


def test_a_picture_that_cannot_fit_in_memory_is_refused_from_its_header(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    (tmp_path / "a.pgm").write_bytes(b"P5 8000 8000 255 ")
    (tmp_path / "a.yaml").write_text("image: a.pgm\nresolution: 0.05\norigin: [0, 0, 0]")
    for name in ("a.pgm", "a.yaml"):
        with pytest.raises(InputError, match="GB of memory"):
            FloorPlan.read(tmp_path / name, 0.05)
