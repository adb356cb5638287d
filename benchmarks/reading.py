"""The time to read each real plan beside the time of one solve on it, and the areas found.

The case `sizes` needs no files. It draws a house and two larger floors, and reads each in a
process of its own, for its peak memory.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

from PIL import Image, ImageDraw
from timing import data_folder, header, peak_megabytes, row, run_cases, timed

from bisub.placement import FloorPlan, Sensor, place

SENSORS = [Sensor("dome", range=8, cost=300), Sensor("pir", range=4, cost=100)]
SPEND = 5000 / 1530  # A square metre, as in the README's example.

# Square metres: pixels of grey 250 or more, free pixels, or the authors' traced floors.
KNOWN = {
    "office_a.png": 1530,
    "NLB.png": 1247,
    "lab_intel.png": 772,
    "Freiburg52_scan.png": 356,
    "depot.yaml": 426,
    "office.png": 173,
    "hotel_L1.png": 680,
}


def measure(folder, readings):
    header(folder, "Read as", "Floor, m²", "Known, m²", "Read, s", "Solve, s", "Read / solve")
    for name, reading in readings.items():
        measure_one(data_folder() / folder / name, reading)


def measure_one(path, reading):
    read, plan = timed(lambda: FloorPlan.read(path, **reading), repeats=2)
    solve, _ = timed(lambda: place(plan, SENSORS, max(SPEND * plan.area, 300)), repeats=1)
    row(path.name, plan.kind, plan.area, KNOWN.get(path.name, ""), read, solve, read / solve)


def every(folder, pattern, **reading):
    return {path.name: reading for path in sorted((data_folder() / folder).glob(pattern))}


def scans():
    measure("scans", every("scans", "*.png", scale=0.05))


def ros():
    measure("ros", every("ros", "*.yaml"))


def drawings():
    scales = {"office.png": 0.00846, "hotel_L1.png": 0.0557, "clinic.png": 0.0269}
    measure("drawings", {name: {"scale": scale} for name, scale in scales.items()})


def cad():
    measure("cad", {"office.dxf": {}, "house.dxf": {"units": "in"}})


def draw_offices(path, across, down):
    """Rooms of 5 by 4 m with a door and a name each, at 0.025 m per pixel."""
    sheet = Image.new("L", (200 * across + 200, 160 * down + 200), "white")
    pen = ImageDraw.Draw(sheet)
    corners = list(product(range(100, 200 * across, 200), range(100, 160 * down, 160)))
    for x, y in corners:
        pen.rectangle((x - 3, y - 3, x + 203, y + 163), outline="black", width=7)
    for x, y in corners:
        pen.rectangle((x + 20, y - 3, x + 56, y + 3), fill="white")
        pen.pieslice((x - 16, y - 36, x + 56, y + 36), 0, 90, outline="black")
        pen.text((x + 80, y + 70), "Office", font_size=14)
    sheet.save(path)


def read_once(path):
    seconds, plan = timed(lambda: FloorPlan.read(path, 0.025), repeats=1, warm=False)
    return len(plan.rooms), plan.area, seconds, peak_megabytes()


def sizes():
    header("Rooms drawn", "Rooms read", "Floor, m²", "First read, s", "Peak memory, MB")
    for across, down in (3, 2), (10, 11), (33, 33):
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            draw_offices(path := Path(folder) / "offices.png", across, down)
            row(across * down, *process.submit(read_once, path).result())


if __name__ == "__main__":
    run_cases({case.__name__: case for case in (scans, ros, drawings, cad, sizes)})
