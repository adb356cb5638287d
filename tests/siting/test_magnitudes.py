"""Huge values beside small ones, against brute force in exact arithmetic."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from bisub import InputError
from bisub.siting import Network, choose_sites

METHODS = ["greedy", "auto", "exact"]
HUGE = [1e9, 99999999.0, 1e14, 1e18, 1e30]


def numbers(rng, shape, style):
    """Ordinary numbers; those with a few huge ones among them; or those of every size."""
    values = rng.integers(1, 30, shape) * rng.choice([1, 0.1, 0.37, 1e-6])
    if style == "stand-ins":
        return np.where(rng.random(shape) < rng.choice([0.2, 0.6]), rng.choice(HUGE), values)
    return 10 ** rng.uniform(-6, 18, shape) if style == "spread" else values


class Case:
    def __init__(self, seed, n_sites=6, n_clients=7, most=3):
        rng = np.random.default_rng(seed)
        styles = rng.choice(["ordinary", "stand-ins", "spread"], 3, p=[0.4, 0.4, 0.2])
        self.distances = numbers(rng, (n_sites, n_clients), styles[0])
        self.distances[rng.random(self.distances.shape) < rng.choice([0, 0.4, 0.7])] = np.inf
        self.weights = numbers(rng, n_clients, styles[1])
        self.costs = numbers(rng, n_sites, styles[2])
        self.k, self.unserved = int(rng.integers(1, most + 1)), float(rng.choice([2, *HUGE]))
        self.radius = float(np.median(self.distances[np.isfinite(self.distances)]))
        self.budget = 1.01 * float(np.sort(self.costs)[: self.k + 1].sum())
        self.network = Network.from_matrix(self.distances, self.weights, self.costs)
        self.sets = [list(s) for n in range(most + 1) for s in combinations(range(n_sites), n)]

    def nearest(self, chosen, unserved=np.inf):
        return self.distances[chosen].min(axis=0, initial=unserved)

    def distance(self, chosen, unserved=np.inf):
        terms = self.weights * self.nearest(chosen, unserved)
        return total(terms) if np.isfinite(terms).all() else np.inf

    def covered(self, chosen):
        return total(self.weights[self.nearest(chosen) <= self.radius])

    def cost(self, chosen):
        return total(self.costs[chosen])

    def jobs(self):
        """Each job's arguments, its feasible sets, its exact value, and 1 if that is minimized."""
        few = [s for s in self.sets if len(s) <= self.k]
        most, share = len(self.sets[-1]), Fraction(0.62) * total(self.weights)
        cheap = [s for s in self.sets if self.cost(s) <= self.budget]
        spending, within = {"k": most, "budget": self.budget}, {"radius": self.radius}

        def capped(chosen):
            return self.distance(chosen, self.unserved)

        yield {"k": self.k}, [s for s in few if self.distance(s) < np.inf], self.distance, 1
        yield {"k": self.k, "unserved": self.unserved}, few, capped, 1
        yield {**spending, "unserved": self.unserved}, cheap, capped, 1
        yield {"k": self.k, "keep": [0], **within}, [s for s in few if 0 in s], self.covered, -1
        yield {**spending, **within}, cheap, self.covered, -1
        covers = [s for s in self.sets if self.nearest(s).max() <= self.radius]
        yield {"k": most, "coverage": 1, **within}, covers, self.cost, 1
        covers = [s for s in self.sets if self.covered(s) >= share]
        yield {"k": most, "coverage": 0.62, **within}, covers, self.cost, 1


def total(terms):
    return sum(map(Fraction, terms.tolist()), Fraction(0))


def check(case, job, feasible, value_of, sign, method):
    if not feasible:
        with pytest.raises(InputError, match="no choice of sites"):
            choose_sites(case.network, method=method, **job)
        return
    best = choose_sites(case.network, method=method, **job)
    chosen = sorted(site.site for site in best.sites)
    optimum = float(sign * min(sign * value_of(s) for s in feasible))
    assert chosen in feasible
    assert best.value == pytest.approx(float(value_of(chosen)), rel=1e-14, abs=0)
    rounding = 1e-9 if best.selection.status == "optimal" else 1e-14
    assert sign * best.bound <= sign * optimum + rounding * optimum
    if method == "exact" or best.selection.status == "optimal":
        assert best.value == pytest.approx(optimum, rel=2e-9, abs=0)
        assert best.gap <= 3e-9


@pytest.mark.parametrize("method", METHODS)
def test_every_goal_at_every_magnitude(method):
    for seed in range(25):
        case = Case(seed)
        for job in case.jobs():
            check(case, *job, method)


@pytest.mark.parametrize("method", ["auto", "exact"])
@pytest.mark.parametrize("huge", HUGE)
def test_small_terms_are_least_even_beside_huge_ones_that_cannot_be_avoided(huge, method):
    for seed in range(8):
        rng, case = np.random.default_rng(seed), Case(seed)
        case.distances = np.where(rng.random((6, 7)) < 0.7, huge, rng.integers(1, 30, (6, 7)))
        case.weights, case.radius = np.ones(7), 30
        pairs = [s for s in case.sets if len(s) <= 2]
        best = choose_sites(Network.from_matrix(case.distances), 2, method=method)
        optimum = min(map(case.distance, pairs))
        assert case.distance(best.selection.items) == optimum
        assert best.bound <= float(optimum) and best.gap < 1e-9

        case.weights = np.where(rng.random(7) < 0.4, huge, rng.integers(1, 30, 7))
        network = Network.from_matrix(case.distances, case.weights)
        best = choose_sites(network, 2, radius=30, method=method)
        assert case.covered(best.selection.items) == max(map(case.covered, pairs))


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_a_site_of_huge_cost_that_is_needed_does_not_hide_the_cost_of_the_rest(method):
    far = np.inf
    distances = [[0, far, far], [far, 0, 0], [far, 0, far], [far, far, 0], [0, 0, far]]
    network = Network.from_matrix(distances, costs=[1e15, 9, 2, 3, 1e15])
    best = choose_sites(network, radius=1, method=method)
    assert sorted(best.selection.items) == [3, 4] and best.bound <= 1e15 + 3 == best.value


@pytest.mark.parametrize("method", METHODS)
def test_a_heavy_client_that_no_affordable_site_covers_counts_for_nothing(method):
    distances = [[0, 9, 9, 9], [9, 0, 0, 9], [9, 9, 9, 0]]
    network = Network.from_matrix(distances, [1e30, 1, 1, 5], [7, 1, 1])
    best = choose_sites(network, budget=1, radius=1, method=method)
    assert (best.value, best.bound) == (5, 5)


@pytest.mark.parametrize("method", METHODS)
def test_sites_that_reach_every_client_are_found_where_greedy_misses_them(method):
    distances = np.full((3, 6), np.inf)
    distances[0, :3] = distances[1, 3:] = 5
    distances[2, [0, 1, 3, 4]] = 1
    weights = np.array([1e12, 1e12, 1e-6] * 2)
    best = choose_sites(Network.from_matrix(distances, weights), 2, method=method)
    assert sorted(best.selection.items) == [0, 1] and best.value == pytest.approx(2e13)


def test_the_greatest_float_may_stand_for_never():
    never = np.finfo(float).max
    best = choose_sites(Network.from_matrix([[1, never], [4, 4]], [3, 3]), 1)
    assert (best.value, best.bound) == (24, 24)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("huge", [1e9, 1e13, 1e15])
def test_a_huge_budget_is_not_overspent_on_cheap_sites(huge, method):
    network = Network.from_matrix(1 - np.eye(3), [9, 2, 1], [huge, 2, 1])
    for spare, covered in enumerate([9, 10, 11, 12]):
        best = choose_sites(network, budget=huge + spare, radius=0, method=method)
        assert best.cost <= huge + spare and best.bound >= covered
        assert method == "greedy" or best.value == covered
