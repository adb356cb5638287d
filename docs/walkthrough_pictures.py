"""Makes the walk-through's drawing, runs its steps and the demo, and saves their pictures."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
IMAGES = DOCS / "images"

# Rectangles are x1, y1, x2, y2, in metres from the sheet's lower left.
WALLS = [
    (3, 3, 20, 3.3), (19.7, 3, 20, 8.3), (19.7, 8, 27, 8.3), (26.7, 8, 27, 17), (3, 16.7, 27, 17),
    (3, 3, 3.3, 17), (3, 11, 27, 11.15), (7, 11, 7.15, 17), (11, 11, 11.15, 17),
    (19, 11, 19.15, 17), (23, 11, 23.15, 17), (14, 3, 14.15, 8.15), (14, 8, 20, 8.15),
]  # fmt: skip
WINDOWS = [(x, 16.7, x + 2, 17) for x in (4.2, 8.1, 12.4, 15.8, 20.1)]
WINDOWS += [(10, 3, 13, 3.3), (15.5, 3, 18.5, 3.3)]
# The hinge, the wall's far face, and which way the leaf runs.
DOORS = [(x, 11.15, 11, 1) for x in (3.7, 7.6, 11.7, 19.6, 23.6)]
DOORS += [(14.6, 8, 8.15, 1), (6.1, 3.3, 3, 1), (7.9, 3.3, 3, -1)]
TABLES = [(4.4, 14.9, 6, 15.7), (8.3, 14.9, 9.9, 15.7), (13.2, 14, 17, 15.2), (16, 4.5, 18, 5.4)]
NAMES = {
    "Office 1": (5.2, 13), "Office 2": (9.1, 13), "Meeting room": (15.1, 12.5),
    "Workshop": (21.1, 14), "Store": (24.9, 14), "Lobby": (8.5, 7.5), "Kitchen": (17.3, 6.7),
}  # fmt: skip


def drawing():
    """A small office, as an architect draws it at 1:100."""
    sheet = Figure(figsize=(30 / 2.54, 20 / 2.54))
    axes = sheet.add_axes((0, 0, 1, 1), xlim=(0, 30), ylim=(0, 20))
    axes.set_axis_off()

    def box(x1, y1, x2, y2, **style):
        axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, **{"lw": 0.5} | style))

    for wall in WALLS:
        box(*wall, fc="0.15")
    for x1, y1, x2, y2 in WINDOWS:
        box(x1, y1, x2, y2, fc="white", ec="black")
        box(x1, y1 + 0.12, x2, y2 - 0.12, fc="white", ec="black")
    quarter = np.linspace(0, np.pi / 2, 20)
    for x, y, far, way in DOORS:
        box(x, y, x + 0.9 * way, far, color="white")
        xs, ys = x + 0.9 * way * np.cos(quarter), y + 0.9 * np.sign(y - far) * np.sin(quarter)
        axes.plot([*xs, x], [*ys, y], color="black", lw=0.5)
    for x1, y1, x2, y2 in TABLES:
        box(x1, y1, x2, y2, fill=False, ec="0.3")
        for x in np.linspace(x1, x2, 2 * round(x2 - x1) + 1)[1::2]:
            for y in (y1 - 0.35, y2 + 0.35):
                axes.add_patch(Circle((x, y), 0.22, fill=False, ec="0.3", lw=0.5))
    for name, place in NAMES.items():
        axes.text(*place, name, size=11, ha="center", va="center")
    axes.plot([3, 27], [1.5, 1.5], color="black", lw=0.5, marker="|", ms=10, mew=0.5)
    axes.text(15, 1.7, "24000", size=9, ha="center")
    axes.text(3, 18.3, "GROUND FLOOR", size=18)
    axes.text(27, 18.3, "Scale 1:100", size=11, ha="right")
    return sheet


def bisub(*arguments):
    subprocess.run([sys.executable, "-m", "bisub", *arguments], cwd=DOCS, check=True)


def shrink(path, width):
    image = Image.open(path).convert("RGB")
    image.thumbnail((width, 10 * width), Image.Resampling.LANCZOS)
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(path)


def main():
    drawing().savefig(IMAGES / "drawing.pdf", metadata={"CreationDate": None})
    drawing().savefig(IMAGES / "drawing.png", dpi=80)
    bisub("inspect", "images/drawing.pdf", "--out", "images/reading.png")
    bisub("demo", "--out", "images/demo.png")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        bisub("place", "walkthrough.toml", "--out", report)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1240, "height": 900})
        page.goto(report.as_uri())
        page.locator(".sensor .number").nth(-2).hover()
        page.screenshot(path=IMAGES / "report.png", full_page=True)
    for name, width in {"drawing": 950, "reading": 1000, "report": 1240, "demo": 1500}.items():
        shrink(IMAGES / f"{name}.png", width)


if __name__ == "__main__":
    main()
