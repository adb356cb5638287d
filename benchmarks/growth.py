"""Every objective under every method, on a usual input and on ten times as many items.

It looks for work that grows faster than it must. Name objectives to run only those.
"""

from functools import cache, partial

import numpy as np
from scipy import sparse
from timing import header, row, run_cases, timed

import bisub

METHODS = "greedy", "stochastic", "randomized", "local-search", "auto", "continuous"
TYPED_METHODS = "greedy", "budget-split", "coordinate", "local-search", "auto"
K, LIMIT = 40, 4.0


def rows(n, width=24, seed=7):
    return np.random.default_rng([seed, n]).gamma(0.5, size=(n, width))


def thin(n, width=3000, seed=7):
    return sparse.random_array((n, width), density=20 / width, rng=seed, format="csr")


def regression(n):
    X = rows(500, n)
    return X, X[:, :60].sum(axis=1)


def classes(n):
    X, y = regression(n)
    return X, y > np.median(y)


def covariance(n):
    places = np.random.default_rng(7).random((n // 10, 2))
    return (np.exp(-5 * np.abs(places[:, None] - places).sum(axis=2)) + 0.1 * np.eye(n // 10),)


def pool(n):
    return rows(n) - 0.5, np.random.default_rng(7).random(n)


def by_type(make):
    return lambda n: ({kind: make(n, seed=seed) for seed, kind in enumerate("abc")},)


def against_clients(kind, **arguments):
    return partial(kind, clients=rows(1000), **arguments)


OBJECTIVES = {
    "Coverage": (bisub.Coverage, lambda n: (thin(n) > 0,)),
    "ProbabilisticCoverage": (bisub.ProbabilisticCoverage, lambda n: (thin(n),)),
    "FeatureBased": (bisub.FeatureBased, lambda n: (rows(n),)),
    "FeatureBased-sparse": (bisub.FeatureBased, lambda n: (thin(n),)),
    "FacilityLocation": (
        against_clients(bisub.FacilityLocation, metric="rbf"),
        lambda n: (rows(n),),
    ),
    "FacilityLocation-sparse": (
        partial(bisub.FacilityLocation, metric="precomputed"),
        lambda n: (thin(n),),
    ),
    "SaturatedCoverage": (against_clients(bisub.SaturatedCoverage), lambda n: (rows(n),)),
    "GraphCut": (partial(bisub.GraphCut, penalty=2), lambda n: (rows(n),)),
    "LogDeterminant": (partial(bisub.LogDeterminant, metric="rbf"), lambda n: (rows(n),)),
    "Mixture": (lambda X: bisub.FeatureBased(X) + bisub.Modular(X[:, 0]), lambda n: (rows(n),)),
    "VarianceReduction": (bisub.VarianceReduction, regression),
    "NaiveBayesInformation": (bisub.NaiveBayesInformation, classes),
    "GaussianEntropy": (bisub.GaussianEntropy, covariance),
    "GaussianMutualInformation": (bisub.GaussianMutualInformation, covariance),
    "HoiInformation": (bisub.HoiInformation, pool),
    "FisherRatio": (bisub.FisherRatio, pool),
}
TYPED = {
    "Coverage-typed": (bisub.Coverage, by_type(lambda n, seed: thin(n, seed=seed) > 0)),
    "FeatureBased-typed": (bisub.FeatureBased, by_type(rows)),
    "FacilityLocation-typed": (against_clients(bisub.FacilityLocation), by_type(rows)),
}


def seconds(make, data, constraint, method, limit):
    def solve():
        return bisub.maximize(
            make(*data), constraint, method=method, as_published=True, time_limit=limit
        )

    try:
        spent, found = timed(solve, repeats=1, warm=False)
    except bisub.InputError:
        return "refused"
    return f"over {LIMIT:g}" if found.status == "time limit" else f"{spent:.2g}"


def line(name, make, data_of, constraint, methods):
    header_once(methods)
    warm_up, usual, large = (data_of(n) for n in (1000, 2000, 20_000))
    cells = []
    for method in methods:
        seconds(make, warm_up, constraint, method, 0.2)
        times = (seconds(make, data, constraint, method, LIMIT) for data in (usual, large))
        cells.append(" → ".join(dict.fromkeys(times)))
    row(name, *cells)


@cache
def header_once(methods):
    header("Objective", *methods)


if __name__ == "__main__":
    count, budget = bisub.AtMost(K), bisub.Budget(16, {"a": 1, "b": 2.5, "c": 4})
    plain = {name: partial(line, name, *case, count, METHODS) for name, case in OBJECTIVES.items()}
    typed = {name: partial(line, name, *c, budget, TYPED_METHODS) for name, c in TYPED.items()}
    run_cases(plain | typed)
