"""The time to read each real plan beside the time of one solve on it, and the areas found."""

from timing import data_folder, header, row, run_cases, timed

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


if __name__ == "__main__":
    run_cases({case.__name__: case for case in (scans, ros, drawings, cad)})
