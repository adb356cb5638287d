"""This checkout beside another, case by case: python benchmarks/compare.py OTHER_CHECKOUT [WORD]

Each checkout runs in a process of its own, and they take turns, so that a drift in the machine's
speed touches both alike. WORD picks the cases whose name holds it.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from timing import data_folder, header, row

TURNS = 3


def placement_cases():
    from bisub.placement import FloorPlan, Sensor, place

    dome = Sensor("dome", range=8, cost=300)
    camera = Sensor("wide", range=10, cost=250, fov=110, mount="wall")
    pair = dome, Sensor("pir", range=4, cost=100)

    def job(name, sensors=pair, **goal):
        best = place(replace(read(name)), sensors, **goal)
        return (best.cost, best.lower_bound) if best.target else (best.coverage, best.upper_bound)

    read = cache(lambda name: FloorPlan.read(data_folder() / "scans" / f"{name}.png", scale=0.05))
    for name, budget in {"office_a": 5000, "NLB": 3700, "lab_intel": 2300}.items():
        yield f"place {name}", partial(job, name, budget=budget)
    yield "place cameras", partial(job, "office_a", (camera, dome), budget=5000)
    yield "place 4 m apart", partial(job, "office_a", budget=5000, min_spacing=4)
    for name in ("office_a", "lab_intel"):
        yield f"place {name}, cheapest 95%", partial(job, name, coverage=0.95)


def siting_cases():
    from siting import PUBLISHED, random_distances

    from bisub.siting import Network, choose_sites, read_network

    def job(network, **goal):
        best = choose_sites(network, **goal)
        return best.value, best.bound

    for name, goal, _ in PUBLISHED:
        yield f"sites {name}", partial(job, read_network(data_folder() / "networks" / name), **goal)
    for n_nodes, k in [(300, 10), (500, 50), (900, 200)]:
        network = Network.from_matrix(random_distances(n_nodes))
        yield f"sites {n_nodes} nodes, p = {k}", partial(job, network, k=k)


def subset_cases():
    from subsets import blobs

    import bisub

    def job(make, data, k):
        best = bisub.maximize(make(data), bisub.AtMost(k))
        return best.value, best.upper_bound

    rng = np.random.default_rng(0)
    lists = [rng.integers(50_000, size=size).tolist() for size in rng.poisson(50, 20_000)]
    for make, data, k in [
        (bisub.FacilityLocation, blobs(10_000), 100),
        (bisub.FacilityLocation, blobs(10_000), 1000),
        (bisub.Coverage, lists, 500),
        (bisub.FeatureBased, rng.random((100_000, 100)), 500),
        (bisub.GraphCut, blobs(5000), 100),
        (bisub.LogDeterminant, blobs(5000), 100),
    ]:
        yield f"subset {make.__name__}, k = {k}", partial(job, make, data, k)


@cache
def cases():
    return dict([*placement_cases(), *siting_cases(), *subset_cases()])


def names():
    return list(cases())


def run(name):
    start = time.perf_counter()
    answer = cases()[name]()
    return time.perf_counter() - start, *answer


def use(checkout):
    sys.path.insert(0, str(Path(checkout) / "src"))


if __name__ == "__main__":
    other, here = (
        ProcessPoolExecutor(1, get_context("spawn"), use, [checkout])
        for checkout in (sys.argv[1], Path(__file__).parents[1])
    )
    header("Case", "Value there", "Here", "Bound there", "Here", "Seconds there", "Here", "Ratio")
    for name in here.submit(names).result():
        if "".join(sys.argv[2:]) in name:
            turns = [
                [pool.submit(run, name).result() for pool in (other, here)]
                for _ in range(TURNS + 1)
            ]
            then, now = map(min, zip(*turns[1:], strict=True))
            figures = [f"{answer[part]:.7g}" for part in (1, 2) for answer in (then, now)]
            row(name, *figures, then[0], now[0], now[0] / then[0])
