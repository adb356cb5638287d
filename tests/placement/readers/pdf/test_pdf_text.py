"""What a PDF's text gives. The flat is 8 by 5 m within its walls, and is drawn at 1:50."""

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from bisub import InputError
from bisub.placement import FloorPlan

pdfium = pytest.importorskip("pypdfium2")

from bisub.placement.readers.pdf.printed_scale import printed_scales  # noqa: E402

A3 = (1190.55, 841.89)


@pytest.fixture
def sheet(tmp_path):
    def sheet(*notes, turn=0, right="Kitchen"):
        figure = Figure(figsize=(12 / 1.27, 9 / 1.27))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-2, 10), ylim=(-2, 7))
        axes.set_axis_off()
        axes.add_patch(Rectangle((-0.3, -0.3), 8.6, 5.6, color="black", lw=0))
        for left, width in (0, 3), (3.2, 4.8):
            axes.add_patch(Rectangle((left, 0), width, 5, color="white", lw=0))
        axes.text(1.5, 3, "MEN'S\nTOILET", ha="center")
        axes.text(1.5, 1, "3000", ha="center")
        axes.text(5, 2, f"{right} 24.0 m²", rotation=90)
        for row, note in enumerate(notes):
            axes.text(0, -1 - row / 2, note)
        with rc_context({"pdf.fonttype": 42}):
            figure.savefig(tmp_path / "drawn.pdf")
        with pdfium.PdfDocument(tmp_path / "drawn.pdf") as document:
            document[0].set_rotation(turn)
            document.save(tmp_path / "plan.pdf")
        return tmp_path / "plan.pdf"

    return sheet


@pytest.mark.parametrize(
    ("turn", "reading"),
    [(0, {}), (90, {"scale": "1:50"}), (180, {"width": 8.6}), (270, {"crop": (1, 1, 8, 11)})],
)
def test_rooms_take_their_names_and_size_from_the_text(sheet, turn, reading):
    plan = FloorPlan.read(sheet("Scale 1 : 50", turn=turn), **reading)
    areas = {room.name: room.area for room in plan.rooms}
    assert areas == pytest.approx({"MEN'S TOILET": 15, "Kitchen": 24}, rel=0.04)
    assert plan.doubts == ()


def test_a_room_that_is_named_as_outdoors_is_no_floor(sheet):
    plan = FloorPlan.read(sheet("1:50", right="Patio"))
    assert [room.name for room in plan.rooms] == ["MEN'S TOILET"]
    assert "taken for outdoors" in plan.doubts[0].message


@pytest.mark.parametrize(
    ("notes", "message"), [((), "states none"), (("1:50", "Detail 1:20"), "1:50 and 1:20")]
)
def test_no_scale_or_several_is_refused(sheet, notes, message):
    with pytest.raises(InputError, match=message):
        FloorPlan.read(sheet(*notes))


def test_a_scale_that_contradicts_the_sheet_is_doubted(sheet):
    plan = FloorPlan.read(sheet("M 1:100"), "1:50")
    assert [doubt.message for doubt in plan.doubts] == [
        "the page is read at 1:50, but its text states M 1:100"
    ]


@pytest.mark.parametrize(
    ("text", "ratios"),
    [
        ("1:100", [100]), ("Scale 1 : 50", [50]), ("M 1:100", [100]), ("Échelle 1/200", [200]),
        ("SCALE 1:1,250", [1250]), ("1/4\" = 1'-0\"", [48]), ("1” = 10’", [120]),
        ("SCALE: 3/32'' = 1' - 0''", [128]), ("1½\" = 1'", [8]), ("¼ in = 1 ft", [48]),
        ("1:100 @ A1", [200]), ("1:100 at A3", [100]), ("1:50 @ A1, 1:100 @ A3", [100]),
        ("1:50 and 1:100", [50, 100]), ("Ramp 1:20", []), ("11:50", []), ("1:50:07 PM", []),
        ("Scale 1/8 in = 1 ft", [96]), ("Sheet 1/20", []), ("printed 1:25 pm", []),
        ("1:100 200 mm", [100]), ("SCALE: 1/4\" = 1'", [48]),
    ],
)  # fmt: skip
def test_printed_scales(text, ratios):
    assert [scale.ratio for scale in printed_scales([text], A3)] == pytest.approx(ratios, rel=0.005)


def test_a_page_must_be_chosen(tmp_path):
    blank = Image.new("L", (50, 50), 255)
    blank.save(tmp_path / "plan.pdf", save_all=True, append_images=[blank])
    with pytest.raises(InputError, match="2 pages: choose one with `page`"):
        FloorPlan.read(tmp_path / "plan.pdf", 0.04)
    with pytest.raises(InputError, match="needs a scale"):
        FloorPlan.read(tmp_path / "plan.pdf", page=2)


def test_a_huge_or_broken_page_is_refused(tmp_path):
    document = pdfium.PdfDocument.new()
    document.new_page(50_000, 50_000)
    document.save(tmp_path / "plan.pdf")
    with pytest.raises(InputError, match="200 inches"):
        FloorPlan.read(tmp_path / "plan.pdf", "1:100")
    (tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7 and no more")
    with pytest.raises(InputError, match="cannot read"):
        FloorPlan.read(tmp_path / "plan.pdf", "1:100")
