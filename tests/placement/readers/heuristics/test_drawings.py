import numpy as np
import pytest
from PIL import Image
from sample_building import AREA, CENTRE_LINE_AREA, faults, figure, picture, turned

from bisub import InputError
from bisub.placement import FloorPlan
from bisub.placement.readers.outline import footprint

SHEETS = {
    "plain": (0.05, {}),
    "turned, in a frame": (0.03, {"degrees": 27, "frame": 1}),
    "tinted": (0.04, {"degrees": -8, "frame": 3, "rooms": "#cfe3f5", "paper": "#f2eee2"}),
}


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("style", ["solid", "grey", "double", "hatched", "mixed", "single"])
def test_only_the_walls_block_sight(tmp_path, style, sheet):
    pixel, drawing = SHEETS[sheet]
    image, low = picture(pixel, style=style, **drawing)
    image.save(tmp_path / "plan.png", compress_level=1)
    plan = FloorPlan.read(tmp_path / "plan.png", pixel)
    area = CENTRE_LINE_AREA if style == "single" else AREA
    assert faults(plan, lambda p: turned(p, drawing.get("degrees", 0)) - low, area) == []


def test_a_fine_jpeg_with_only_its_width(tmp_path):
    image, low = picture(0.012, style="double")
    image.save(tmp_path / "plan.jpg")
    assert faults(FloorPlan.read(tmp_path / "plan.jpg", width=24), lambda p: p - low) == []


def test_ink_on_a_transparent_sheet(tmp_path):
    image, low = picture(0.04)
    ink = 255 - np.asarray(image.convert("L"))
    Image.fromarray(np.dstack([np.zeros_like(ink), ink])).save(tmp_path / "plan.png")
    assert faults(FloorPlan.read(tmp_path / "plan.png", 0.04), lambda p: p - low) == []


def test_a_drawing_cropped_to_its_walls(tmp_path):
    image, _ = picture(0.04)
    image.crop((75, 75, 675, 425)).save(tmp_path / "plan.png")
    assert faults(FloorPlan.read(tmp_path / "plan.png", 0.04), np.asarray) == []


def test_a_sketch_with_no_lettering_keeps_its_thinnest_wall(tmp_path):
    grey = np.pad(np.pad(np.full((160, 240), 255, np.uint8), 6), 30, constant_values=255)
    grey[36:170, 150] = 0
    Image.fromarray(grey).save(tmp_path / "plan.png")
    plan = FloorPlan.read(tmp_path / "plan.png", 0.05)
    assert (plan.wall == (grey == 0)).all()
    assert plan.floor.sum() == 160 * 240 - 134


def test_walls_that_enclose_nothing_name_the_way_out(tmp_path):
    grey = np.full((200, 300), 255, np.uint8)
    grey[100:104, 50:250] = 0
    Image.fromarray(grey).save(tmp_path / "plan.png")
    with pytest.raises(InputError, match="style='scan'"):
        FloorPlan.read(tmp_path / "plan.png", 0.05)
    assert (FloorPlan.read(tmp_path / "plan.png", 0.05, style="scan").floor == (grey > 0)).all()


def test_a_wide_doorway_is_closed_and_a_recess_stays_outside():
    barrier = np.zeros((200, 300), bool)
    barrier[20:180, 20:280] = True
    barrier[22:178, 22:278] = barrier[178:180, 50:100] = False
    barrier[20:100, 200:230] = True
    barrier[20:98, 202:228] = False
    building = footprint(barrier, 0.1)
    assert building[22:177, 22:198].all()
    assert not building[20:90, 205:225].any()
    assert not building[180:].any()


class TestPdf:
    @pytest.fixture(autouse=True)
    def pdfium(self):
        return pytest.importorskip("pypdfium2")

    @pytest.mark.parametrize(
        "reading", [{"scale": "1:100"}, {"width": 24}, {"between": (0, 0, 720, 0, 25.4)}]
    )
    def test_vectors(self, tmp_path, reading):
        sheet, low = figure("double")
        sheet.savefig(tmp_path / "plan.pdf")
        assert faults(FloorPlan.read(tmp_path / "plan.pdf", **reading), lambda p: p - low) == []

    def test_a_scanned_page_keeps_its_pixels(self, tmp_path):
        image, _ = picture(0.04)
        path = tmp_path / "plan.pdf"
        Image.new("L", (50, 50), 255).save(
            path, save_all=True, append_images=[image], resolution=150
        )
        with pytest.raises(InputError, match="2 pages: choose one with `page`"):
            FloorPlan.read(path, 0.04)
        with pytest.raises(InputError, match="needs a scale"):
            FloorPlan.read(path, page=2)
        assert FloorPlan.read(path, 0.04, page=2).area == pytest.approx(AREA, rel=0.03)

    def test_a_huge_or_broken_page_is_refused(self, tmp_path, pdfium):
        document = pdfium.PdfDocument.new()
        document.new_page(50_000, 50_000)
        document.save(tmp_path / "plan.pdf")
        with pytest.raises(InputError, match="200 inches"):
            FloorPlan.read(tmp_path / "plan.pdf", "1:100")
        (tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7 and no more")
        with pytest.raises(InputError, match="cannot read"):
            FloorPlan.read(tmp_path / "plan.pdf", "1:100")


@pytest.mark.parametrize(
    ("name", "scale", "area"), [("office", 0.00846, 173), ("hotel_L1", 0.0557, 680)]
)
def test_real_drawings_match_their_traced_areas(data, name, scale, area):
    assert FloorPlan.read(data / f"drawings/{name}.png", scale).area == pytest.approx(
        area, rel=0.15
    )
