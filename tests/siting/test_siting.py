from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from bisub import InputError
from bisub.siting import Network, choose_sites, read_network


def links(rng, share=1.0):
    """A table of five sites in two types, and its distances by site, type and client."""
    distances = rng.integers(0, 40, (5, 2, 7)) * rng.choice([1, 0.37])
    distances[rng.random(distances.shape) > share] = np.inf
    distances[0, 0] = 50
    weights, costs = rng.integers(1, 9, 7), rng.integers(1, 5, (5, 2))
    rows = [
        (f"s{s}", "AB"[t], f"0{c}", distances[s, t, c], weights[c], costs[s, t])
        for s, t, c in np.argwhere(np.isfinite(distances))
    ]
    table = pd.DataFrame(
        rows, columns=["Site ID", "type", "client", "Distance (km)", "demand", "cost"]
    )
    return table, distances, weights, costs


def every_choice(distances, costs):
    for kinds in product([None, 0, 1], repeat=5):
        chosen = [(site, kind) for site, kind in enumerate(kinds) if kind is not None]
        nearest = np.min([np.full(7, np.inf), *(distances[pair] for pair in chosen)], axis=0)
        yield nearest, sum(costs[pair] for pair in chosen)


@pytest.mark.parametrize("method", ["greedy", "auto", "exact"])
@pytest.mark.parametrize("seed", range(6))
def test_each_problem_against_brute_force(seed, method):
    table, distances, weights, costs = links(np.random.default_rng(seed), [1, 0.6, 0.15][seed % 3])
    network, choices = read_network(table), list(every_choice(distances, costs))
    affordable = [nearest for nearest, cost in choices if cost <= 6]
    jobs = [
        ({"budget": 6}, min(weights @ nearest for nearest in affordable)),
        ({"budget": 6, "unserved": 20}, min(weights @ np.minimum(n, 20) for n in affordable)),
        ({"budget": 6, "radius": 9}, max(weights @ (nearest <= 9) for nearest in affordable)),
        ({"radius": 50}, min(cost for nearest, cost in choices if nearest.max() <= 50)),
    ]
    for job, optimum in jobs:
        best = choose_sites(network, method=method, **job)
        low, high = sorted([best.value, best.bound])
        assert low - 1e-9 <= optimum <= high + 1e-9
        assert method == "greedy" or (best.value, best.gap) == (pytest.approx(optimum), 0)
        assert best.cost == sum(site.cost for site in best.sites) <= job.get("budget", np.inf)


def test_a_gap_is_a_share_of_the_total_distance():
    distances = np.random.default_rng(0).random((40, 60))
    optimum = min(distances[list(three)].min(axis=0).sum() for three in combinations(range(40), 3))
    best = choose_sites(Network.from_matrix(distances), 3, gap=0.2)
    assert best.bound <= optimum + 1e-9 <= best.value + 2e-9
    assert best.gap == pytest.approx(1 - best.bound / best.value) and best.gap <= 0.2
    assert sum(best.assignments["distance"]) == pytest.approx(best.value)


def test_a_row_without_a_site_is_the_impact_when_undetected():
    rows = [(1, "a", 2), (1, None, 10), (2, "b", 1), (2, None, 4), (3, None, 3)]
    network = read_network(pd.DataFrame(rows, columns=["scenario", "sensor", "impact"]))
    assert [choose_sites(network, k).value * 3 for k in range(3)] == pytest.approx([17, 9, 6])
    assert choose_sites(network, 1, keep=["b"]).assignments["site"] == [None, "b", None]
    assert choose_sites(network, 1, exclude=["a"]).sites[0].site == "b"


def test_every_client_is_served_even_a_light_one():
    rows = [("a", 1, 0, 1000), ("b", 1, 9, 1000), ("b", 2, 9, 1)]
    network = read_network(pd.DataFrame(rows, columns=["site", "client", "distance", "weight"]))
    assert choose_sites(network, 1).value == 9009
    with pytest.raises(InputError, match="leave out 1, such as '2'"):
        choose_sites(network, 1, exclude=["b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,distance\na,b,1\n", "Give `site`"),
        ("site,client,km\na,b,1\n", "Give `distance`"),
        ("site,client,distance\na,b,1\na,c,-1\n", "line 3, column 'distance'"),
        ("site,client,distance\na,b,1\na,,1\n", "line 3, column 'client'"),
        ("site,client,distance,weight\na,b,1,2\nc,b,1,3\n", "3, but an earlier row"),
        ("3 2 1\n1 2 5\n", "2 edges need 6 numbers"),
        ("3 1 1\n1 2 5\n", "not connected"),
        ("99999 1 1\n1 2 5\n", "5,000 nodes"),
        ("2 2\n1 1\n1 3\n1 1\n", "column 3"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_network(tmp_path / "t.txt")


def test_the_last_of_a_repeated_edge_counts(tmp_path):
    (tmp_path / "t.txt").write_text(" 3 3 1\n 1 2 1\n 2 3 0\n 2 1 7\n")
    assert choose_sites(read_network(tmp_path / "t.txt")).value == 7


@pytest.mark.parametrize(
    ("name", "job", "optimum", "slack"),
    [
        ("net3_impacts.csv", {"k": 5}, 8655.806, 0),
        ("san_francisco_distances.csv", {"k": 4, "radius": 5000}, 875_247, 0),
        ("pmed1.txt", {}, 5819, 0.003),
        ("pmed2.txt", {"method": "exact"}, 4093, 0),
        ("pmed6.txt", {}, 7824, 0.003),
        ("scp41.txt", {}, 429, 0.01),
    ],
)
def test_published_optima(data, name, job, optimum, slack):
    best = choose_sites(read_network(data / "networks" / name), **job)
    assert best.value == pytest.approx(optimum, rel=slack, abs=1e-3)
    assert min(best.value, best.bound) - 1e-3 <= optimum <= max(best.value, best.bound) + 1e-3
