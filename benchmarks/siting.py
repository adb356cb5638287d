"""Siting against published optima, and on generated p-median problems of OR-Library's sizes."""

from functools import partial

import numpy as np
from scipy.sparse import csgraph, csr_array
from timing import data_folder, header, row, run_cases, timed

from bisub.siting import Network, choose_sites, read_network

PUBLISHED = [
    ("net3_impacts.csv", {"k": 5}, 8655.806),
    ("san_francisco_distances.csv", {"k": 4, "radius": 5000}, 875_247),
    ("pmed1.txt", {}, 5819),
    ("pmed2.txt", {}, 4093),
    ("pmed6.txt", {}, 7824),
    ("scp41.txt", {}, 429),
]
SIZES = [(100, 33), (200, 20), (300, 10), (400, 133), (500, 50), (700, 70), (900, 5), (900, 200)]


def published():
    header("File", "Optimum", "auto", "Bound", "Seconds", "exact", "Seconds")
    for name, job, optimum in PUBLISHED:
        solve = partial(choose_sites, read_network(data_folder() / "networks" / name), **job)
        (seconds, best), (longer, proved) = (
            timed(solve, 1),
            timed(partial(solve, method="exact"), 1),
        )
        values = [f"{value:,.7g}" for value in (optimum, best.value, best.bound, proved.value)]
        row(name, *values[:3], seconds, values[3], longer)


def random_distances(n_nodes, seed=0):
    """Shortest paths on a ring and random chords, n²/50 edges of length 1 to 100 in all."""
    rng, nodes = np.random.default_rng(seed), np.arange(n_nodes)
    chords = rng.integers(n_nodes, size=(n_nodes**2 // 50 - n_nodes, 2))
    ring = np.column_stack((nodes, np.roll(nodes, 1)))
    ends = np.unique(np.sort(np.concatenate((ring, chords)), axis=1), axis=0)
    graph = csr_array((rng.integers(1, 101, len(ends)), tuple(ends.T)), (n_nodes, n_nodes))
    return csgraph.dijkstra(graph, directed=False)


def generated():
    """`exact` has 15 s. Where that is too little, the excess is over its bound."""
    header("Nodes", "p", "auto", "Seconds", "Proved gap", "exact", "Bound", "Seconds", "Excess")
    choose_sites(Network.from_matrix(random_distances(100)), 10)
    for n_nodes, p in SIZES:
        solve = partial(choose_sites, Network.from_matrix(random_distances(n_nodes)), p)
        seconds, best = timed(solve, 1, warm=False)
        longer, proved = timed(partial(solve, method="exact", time_limit=15), 1, warm=False)
        found = [int(best.value), seconds, f"{best.gap:.2%}", int(proved.value), int(proved.bound)]
        row(n_nodes, p, *found, longer, f"{best.value / proved.bound - 1:.2%}")


if __name__ == "__main__":
    run_cases({"published": published, "generated": generated})
