"""Makes the walk-through's drawing, runs its steps, and saves what they show in images/."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from bisub.placement import FloorPlan, Project
from bisub.placement.writers.reading_picture import write_reading

DOCS = Path(__file__).resolve().parent
IMAGES = DOCS / "images"
sys.path.insert(0, str(DOCS.parent / "tests"))


def shrink(path, width):
    image = Image.open(path).convert("RGB")
    image.thumbnail((width, 10 * width), Image.Resampling.LANCZOS)
    image.quantize(256, dither=Image.Dither.NONE).save(path)


def main():
    from sample_building import picture

    picture(0.03, style="double")[0].convert("L").save(IMAGES / "drawing.png", optimize=True)
    write_reading(FloorPlan.read(IMAGES / "drawing.png", width=24), IMAGES / "reading.png")
    shrink(IMAGES / "reading.png", 900)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        plan = Project.read(DOCS / "walkthrough.toml").place()
        plan.save(report)
        print(plan)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1240, "height": 900})
        page.goto(report.as_uri())
        page.locator(".sensor .number").nth(-2).hover()
        page.screenshot(path=IMAGES / "report.png", full_page=True)
    shrink(IMAGES / "report.png", 1240)


if __name__ == "__main__":
    main()
