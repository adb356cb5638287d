"""Random objectives on data, each beside its plain definition as a function of option numbers."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

import bisub

METRICS = ["cosine", "dot", "euclidean", "rbf", "precomputed"]


def similarity(metric, items, clients):
    if metric == "cosine":
        lengths = np.outer(*(np.linalg.norm(side, axis=1) for side in (items, clients)))
        return items @ clients.T / np.where(lengths > 0, lengths, 1)
    if metric in ("dot", "precomputed"):
        return items @ clients.T
    distance, width = cdist(items, clients), np.sqrt(clients.var(axis=0).sum()) or 1
    if metric == "euclidean":
        return distance.max() - distance
    return np.exp(-((distance / width) ** (2 if metric == "rbf" else 1)))


def _rows(rng, count, width=3, signed=True):
    """With zeros, whole numbers and copies, which make ties."""
    rows = (
        rng.normal(size=(count, width))
        if signed and rng.random() < 0.5
        else rng.random((count, width))
    )
    rows = rows.round() if rng.random() < 0.3 else rows * (rng.random(rows.shape) < 0.8)
    return rows[rng.integers(count, size=count)] if rng.random() < 0.3 else rows


def _typed(rng, rows, types):
    form = sparse.csr_array if rng.random() < 0.4 else np.array
    return {kind: form(rows[place :: len(types)]) for place, kind in enumerate(types)}


def _weights(rng, count):
    return [np.ones(count), rng.random(count), rng.integers(0, 4, count)][rng.integers(3)]


def _with_clients(rng, size, types):
    metric, rows, clients = rng.choice(METRICS), _rows(rng, size), _rows(rng, 6)
    matrix = similarity(metric, rows, clients)
    given = {"X": _typed(rng, rows, types), "clients": clients}
    if metric == "precomputed":
        given = {"X": _typed(rng, matrix, types)}
    return np.maximum(matrix, 0), given | {"metric": metric, "weights": _weights(rng, 6)}


def facility_location(rng, size, types):
    matrix, given = _with_clients(rng, size, types)
    return bisub.FacilityLocation(
        **given
    ), lambda s: given["weights"] @ matrix[s].max(axis=0, initial=0)


def saturated_coverage(rng, size, types):
    matrix, given = _with_clients(rng, size, types)
    caps = 0.3 * matrix.sum(axis=0)
    objective = bisub.SaturatedCoverage(**given, saturation=0.3)
    return objective, lambda s: given["weights"] @ np.minimum(matrix[s].sum(axis=0), caps)


def feature_based(rng, size, types):
    rows, weights = _rows(rng, size, 5, signed=False), _weights(rng, 5)
    curves = {"sqrt": np.sqrt, "log": np.log1p, "cap": lambda totals: np.minimum(totals, 1)}
    name = rng.choice(list(curves))
    objective = bisub.FeatureBased(_typed(rng, rows, types), name, weights)
    return objective, lambda s: weights @ curves[name](rows[s].sum(axis=0))


def probabilistic_coverage(rng, size, types):
    rows, weights = _rows(rng, size, 5, signed=False), _weights(rng, 5)
    objective = bisub.ProbabilisticCoverage(_typed(rng, rows, types), weights)
    return objective, lambda s: weights @ (1 - (1 - rows[s]).prod(axis=0))


def _square(rng, size, types, euclidean):
    metric, rows = rng.choice(METRICS), _rows(rng, size)
    kernel = similarity(euclidean if metric == "euclidean" else metric, rows, rows)
    if metric != "precomputed":
        return kernel, _typed(rng, rows, types), metric
    kind, step = np.arange(size) % len(types), len(types)
    form = sparse.csr_array if rng.random() < 0.4 else np.array
    given = {name: form(kernel[t::step, t::step]) for t, name in enumerate(types)}
    return kernel * (kind[:, None] == kind), given, metric


def graph_cut(rng, size, types):
    kernel, given, metric = _square(rng, size, types, "euclidean")
    penalty = rng.choice([0, 0.4, 1, 2])
    objective = bisub.GraphCut(given, metric, penalty)
    return objective, lambda s: kernel[:, s].sum() - penalty * kernel[np.ix_(s, s)].sum()


def log_determinant(rng, size, types):
    kernel, given, metric = _square(rng, size, types, "laplace")
    ridge = rng.choice([0.3, 1, 2])
    objective = bisub.LogDeterminant(given, metric, ridge)
    return objective, lambda s: np.linalg.slogdet(kernel[np.ix_(s, s)] + ridge * np.eye(len(s)))[1]


def modular(rng, size, types):
    values = _rows(rng, size, 1)[:, 0]
    objective = bisub.Modular({kind: values[t :: len(types)] for t, kind in enumerate(types)})
    return objective, lambda s: values[s].sum()


PLAIN = [
    facility_location,
    saturated_coverage,
    feature_based,
    probabilistic_coverage,
    graph_cut,
    log_determinant,
    modular,
]


def mixture(rng, size, types):
    (f, f_plain), (g, g_plain) = (make(rng, size, types) for make in rng.choice(PLAIN, 2))
    return sum([np.float64(2) * f, g * 0.5]), lambda s: 2 * f_plain(s) + g_plain(s) / 2


def _with_some(rng, size, types):
    some = rng.permutation(size)[:2].tolist()
    named = {k: [o // len(types) for o in some if o % len(types) == t] for t, k in enumerate(types)}
    objective, plain = rng.choice(PLAIN)(rng, size, types)
    if bisub.Property.SUBMODULAR not in objective.properties and len(types) > 1:
        return _with_some(rng, size, types)
    return objective, plain, named, lambda s: plain(sorted({*s, *some})) - plain(some)


def conditional_gain(rng, size, types):
    objective, _, held, gain = _with_some(rng, size, types)
    return bisub.ConditionalGain(objective, held), gain


def mutual_information(rng, size, types):
    objective, plain, query, gain = _with_some(rng, size, types)
    return bisub.MutualInformation(objective, query), lambda s: plain(s) - gain(s)


ALL = [*PLAIN, mixture, conditional_gain, mutual_information]
