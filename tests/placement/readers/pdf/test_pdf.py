"""What a PDF page states. The room is 20 by 10 m, and a metre is 20 points of paper."""

import zlib

import numpy as np
import pytest

from bisub import InputError
from bisub.core import memory
from bisub.placement import FloorPlan

pytest.importorskip("pypdfium2")

RATIO = f"1:{72 / 0.0254 / 20}"
OUTLINE = "0 g 16 16 408 208 re 20 20 400 200 re f* "
PARTITION = "0 g 119 20 2 150 re f "  # 5 m from the left, and 0.1 m thick.
WHOLE_PAGE = "q 440 0 0 240 0 0 cm /X0 Do Q "


def scan(per_metre=20):
    room = np.full((10 * per_metre, 20 * per_metre), 255, np.uint8)
    room[: 5 * per_metre, 15 * per_metre : int(15.4 * per_metre)] = 0
    return np.pad(room, per_metre, constant_values=150)


def stream(keys, data):
    data = zlib.compress(data)
    return (
        f"<<{keys}/Filter/FlateDecode/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"
    )


def image(grey, keys=""):
    size = f"/Width {grey.shape[1]}/Height {grey.shape[0]}"
    return stream(
        f"/Subtype/Image{size}/ColorSpace/DeviceGray/BitsPerComponent 8{keys}", grey.tobytes()
    )


def form(content, matrix):
    keys = f"/Subtype/Form/BBox[0 0 9999 9999]/Matrix[{matrix}]/Resources 5 0 R"
    return stream(keys, content.encode())


@pytest.fixture
def read(tmp_path):
    def read(content, *parts, page="", box="0 0 440 240", **reading):
        """Part n is /Xn, and object 7 + n. Object 6 is /Hidden, a layer that is off."""
        page += f"/MediaBox[{box}]"
        names = "".join(f"/X{n} {7 + n} 0 R" for n in range(len(parts)))
        objects = [
            b"<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[6 0 R]/D<</OFF[6 0 R]>>>>>>",
            b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources 5 0 R{page}>>".encode(),
            stream("", content.encode()),
            f"<</XObject<<{names}>>/Properties<</Hidden 6 0 R>>>>".encode(),
            b"<</Type/OCG/Name(Old)>>",
            *parts,
        ]
        body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
        (tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF")
        return FloorPlan.read(tmp_path / "plan.pdf", **reading or {"scale": RATIO})

    return read


def walls_at(plan, *points):
    return [bool(plan.opaque[plan.to_cell(*point)]) for point in points]


@pytest.mark.parametrize("reading", [{"scale": 0.025}, {"scale": RATIO}])
def test_a_scan_in_nested_forms_keeps_its_pixels(read, reading):
    inner = form("q 110 0 0 240 0 0 cm /X0 Do Q", "2 0 0 1 0 0")
    outer = form("q .5 0 0 .25 0 0 cm /X1 Do Q", "8 0 0 8 0 0")
    plan = read(".5 0 0 .5 0 0 cm /X2 Do", image(scan(40)), inner, outer, **reading)
    assert plan.cell == pytest.approx(0.025)
    assert (plan.floor == (scan(40) == 255)).all()


@pytest.mark.parametrize("tiles", [(1, 2), (2, 2), (12, 1)])
def test_a_scan_in_tiles(read, tiles):
    rows, columns = tiles
    parts = [tile for strip in np.vsplit(scan(40), rows) for tile in np.hsplit(strip, columns)]
    width, height = 440 / columns, 240 / rows
    content = "".join(
        f"q {width} 0 0 {height} {column * width} {240 - (row + 1) * height} cm /X{n} Do Q "
        for n, (row, column) in enumerate(np.ndindex(tiles))
    )
    assert (read(content, *map(image, parts), scale=0.025).floor == (scan(40) == 255)).all()


@pytest.mark.parametrize("reading", [{"scale": 0.025}, {"between": (0, 0, 0, 200, 10)}])
def test_a_fax_with_oblong_pixels(read, reading):
    assert (read(WHOLE_PAGE, image(scan(40)[::2]), **reading).floor == (scan(40) == 255)).all()


@pytest.mark.parametrize("unit", ["4", "4.0", "7 0 R"])
@pytest.mark.parametrize("reading", [{"scale": RATIO}, {"scale": 0.05}])
def test_user_unit(read, unit, reading):
    content = ".25 0 0 .25 0 0 cm " + OUTLINE
    plan = read(content, b"4", page=f"/UserUnit {unit}", box="0 0 110 60", **reading)
    assert plan.area == pytest.approx(200, rel=0.01)


def test_a_turned_and_cropped_page(read):
    shown = {"page": "/Rotate 90/CropBox[100 300 540 540]", "box": "0 0 2000 2000", "scale": 0.025}
    plan = read("1 0 0 1 100 300 cm " + WHOLE_PAGE, image(scan(40)), **shown)
    assert (plan.floor == np.rot90(scan(40) == 255, -1)).all()


@pytest.mark.parametrize("hiding", ["/OC /Hidden BDC {} EMC ", "q 0 0 9 9 re W n {} Q "])
def test_what_is_hidden_or_clipped_away_is_no_wall_and_sets_no_scale(read, hiding):
    plan = read(hiding.format(WHOLE_PAGE + PARTITION) + OUTLINE, image(scan(40)), scale=0.05)
    assert plan.area == pytest.approx(200, rel=0.01)
    assert walls_at(plan, (6, 5), (16.2, 8)) == [False, False]


@pytest.mark.parametrize("reading", [{"scale": RATIO}, {"scale": 0.05}])
@pytest.mark.parametrize(("grey", "side"), [(240, 1), (200, 4), (225, 150)])
def test_a_tint_under_vector_walls_is_paper(read, grey, side, reading):
    tint = image(np.full((side, side), grey, np.uint8))
    plan = read("q 420 0 0 220 10 10 cm /X0 Do Q " + OUTLINE + PARTITION, tint, **reading)
    assert plan.area == pytest.approx(199.25, rel=0.01)
    assert walls_at(plan, (6, 5)) == [True]


@pytest.mark.parametrize("reading", [{"scale": RATIO}, {"scale": 0.1}])
def test_a_coarse_scan_and_fine_vector_walls_are_both_seen(read, reading):
    plan = read(WHOLE_PAGE + PARTITION, image(scan(10)), **reading)
    assert plan.area == pytest.approx(200 - 2 - 0.75, abs=0.2)
    assert walls_at(plan, (6, 5), (6.1, 5), (16.2, 8)) == [True, False, True]


def test_a_faded_scan_is_no_tint(read):
    plan = read(WHOLE_PAGE + PARTITION, image(np.maximum(scan(), 225)))
    assert walls_at(plan, (6, 5), (16.2, 8), (3, 3)) == [True, True, False]


def test_a_stencil_under_vector_walls(read):
    bits = np.packbits(scan() == 255).tobytes()
    stencil = stream("/Subtype/Image/Width 440/Height 240/ImageMask true", bits)
    plan = read(".6 g " + WHOLE_PAGE + PARTITION, stencil, scale=0.05)
    assert walls_at(plan, (6, 5), (16.2, 8), (3, 3)) == [True, True, False]


def test_ink_that_a_soft_mask_cuts_from_a_flat_image_is_no_tint(read):
    ink = image(np.full((240, 440), 140, np.uint8), "/SMask 8 0 R")
    plan = read(WHOLE_PAGE + PARTITION, ink, image(np.where(scan() < 255, 255, 0).astype(np.uint8)))
    assert walls_at(plan, (6, 5), (16.2, 8), (3, 3)) == [True, True, False]


def test_a_scan_that_cannot_fit_in_memory(read, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    with pytest.raises(InputError, match="GB of memory"):
        read(WHOLE_PAGE, stream("/Subtype/Image/Width 8000/Height 8000", b""))
