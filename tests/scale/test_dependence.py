"""What each objective says about blocks of rows, against its values on all the rows."""

from functools import partial

import numpy as np
import pytest
from dask.distributed import Client
from scipy.spatial.distance import cdist

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased, GraphCut, LogDeterminant
from bisub.scale import BlockDependence, distributed, stream, streaming

RNG = np.random.default_rng(0)
X, OTHERS = RNG.random((600, 5)) ** 3, RNG.random((7, 5))
Y = RNG.integers(2, size=5)
FIRST_ROWS = {
    "zeros": np.vstack([0 * X[:250], X[250:]]),
    "copies": np.vstack([X[:1].repeat(250, axis=0), X[250:]]),
    "sorted": X[np.argsort(X.sum(axis=1))],
    "constant": np.vstack([np.full((250, 5), 0.5), X[250:]]),
}


def rbf(rows):
    return np.exp(-cdist(rows, rows, "sqeuclidean"))


def noisy(rows):
    return rbf(rows) + np.eye(len(rows))


def with_target(rows):
    """The covariance of a target, and of a noisy reading of it for each row."""
    strengths = np.append(1, rows[:, 0])
    return np.outer(strengths, strengths) + np.diag(np.arange(len(strengths)) > 0)


ALONE = [
    FeatureBased,
    bisub.ProbabilisticCoverage,
    LogDeterminant,
    partial(LogDeterminant, ridge=0),
    partial(LogDeterminant, metric="euclidean", width=1),
    partial(FacilityLocation, metric="rbf", clients=OTHERS),
    partial(FacilityLocation, metric="precomputed"),
    lambda rows: LogDeterminant(rbf(rows), "precomputed"),
    lambda rows: bisub.GaussianEntropy(noisy(rows)),
    lambda rows: bisub.BisetInformation(with_target(rows), [0]),
    lambda rows: bisub.VarianceReduction(rows.T, Y),
    lambda rows: bisub.NaiveBayesInformation(rows.T, Y),
    lambda rows: bisub.InformationGain.from_data(rows.T > 0.2, Y),
    lambda rows: 2 * FeatureBased(rows) + bisub.Modular(-rows[:, 0]),
    lambda rows: bisub.ConditionalGain(LogDeterminant(rows), OTHERS),
]
CLIENTS = [
    FacilityLocation,
    GraphCut,
    partial(GraphCut, metric="euclidean", width=1),
    partial(bisub.SaturatedCoverage, saturation=1),
    lambda rows: GraphCut(rbf(rows), "precomputed"),
    lambda rows: FacilityLocation({"a": rows, "b": rows**2}, "rbf", width=1),
    lambda rows: bisub.VarianceReduction.from_covariance(noisy(rows)),
    lambda rows: bisub.PerType({"a": FacilityLocation(rows), "b": FeatureBased(rows)}),
    lambda rows: bisub.ConditionalGain(GraphCut(rows) + FeatureBased(rows), OTHERS),
    lambda rows: bisub.MutualInformation(FacilityLocation(rows), OTHERS),
]
INSEPARABLE = [
    (partial(FacilityLocation, neighbors=500), "neighbors="),
    (partial(FacilityLocation, metric="rbf"), "width="),
    (partial(FacilityLocation, metric="euclidean", clients=OTHERS), "width="),
    (partial(GraphCut, metric="euclidean"), "width="),
    (partial(LogDeterminant, metric="rbf"), "width="),
    (partial(LogDeterminant, metric="dot", ridge=0), "ridge"),
    (bisub.SaturatedCoverage, "share"),
    (lambda rows: bisub.HoiInformation(rows, rows[:, 0]), "scales"),
    (lambda rows: bisub.FisherRatio(rows, rows[:, 0]), "scales"),
    (lambda rows: bisub.GaussianMutualInformation(noisy(rows)), "all the others"),
    (lambda rows: bisub.ConditionalGain(FeatureBased(rows), [0]), "by number"),
    (lambda rows: bisub.MutualInformation(FeatureBased(rows), [0]), "by number"),
    (lambda rows: own(FeatureBased)(rows) + FacilityLocation(rows, neighbors=500), "neighbors="),
]


def own(make, **named):
    """A caller's function with the values of a built-in objective."""
    return lambda rows: bisub.Function(make(rows), len(rows), assume=ASSUMED, **named)


ASSUMED = {"monotone", "submodular"}


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with Client(processes=False, n_workers=1, set_as_default=False, **loopback) as client:
        yield client


@pytest.fixture(params=["stream", "distributed"])
def run(request, client, monkeypatch):
    monkeypatch.setattr(streaming, "_FIRST_ROWS", 200)
    if request.param == "stream":
        return stream
    return partial(distributed, block_rows=300, scheduler=client)


@pytest.mark.parametrize("make", ALONE + CLIENTS)
def test_each_statement_gives_the_value_on_all_the_rows(make):
    for rows in (every[::10] for every in FIRST_ROWS.values()):
        chosen, blocks = rows[[0, 30, 59]], (rows[1:20], rows[20:30], rows[31:59])
        stated = make(blocks[0]).block_dependence()
        assert (stated.obstacle, stated.has_clients) == (None, make in CLIENTS)
        n_types = len(make(rows).options.types)
        options = np.arange(3) * n_types + np.arange(3) % n_types
        alone = make(chosen).evaluate(options)
        added = [make(np.vstack([chosen, block])).evaluate(options) - alone for block in blocks]
        whole = make(np.vstack([chosen, *blocks])).evaluate(options)
        assert whole == pytest.approx(alone + sum(added) * stated.has_clients)


@pytest.mark.parametrize(("make", "reason"), INSEPARABLE)
def test_what_cannot_be_combined_is_refused_with_its_reason(run, make, reason):
    with pytest.raises(bisub.InputError, match=reason):
        run(make, FIRST_ROWS["zeros"], AtMost(3))


@pytest.mark.parametrize("first", FIRST_ROWS)
def test_unusual_first_rows_do_not_hide_the_clients(run, first):
    found = run(FacilityLocation, FIRST_ROWS[first], AtMost(4))
    assert found.value == pytest.approx(FacilityLocation(FIRST_ROWS[first])(found.items))
    assert found.upper_bound is found.guarantee is None


@pytest.mark.parametrize(
    "make",
    [
        own(FeatureBased),
        own(FacilityLocation),
        lambda rows: FacilityLocation(rows, clients=rows),
        lambda rows: FacilityLocation(rbf(rows), "precomputed"),
    ],
)
def test_without_a_true_statement_the_value_is_right_and_nothing_is_proved(run, make):
    found = run(make, X, AtMost(2))
    assert found.value == pytest.approx(make(X)(found.items))
    assert found.upper_bound is found.guarantee is None
    assert "block_dependence" in found.caveat


def test_a_function_that_makes_its_statement_gets_a_bound(run):
    found = run(own(FeatureBased, dependence=BlockDependence()), X, AtMost(2))
    assert found.value == pytest.approx(FeatureBased(X)(found.items))
    assert found.upper_bound >= bisub.maximize(FeatureBased(X), AtMost(2)).value
    assert found.caveat is None


@pytest.mark.parametrize("first", ["zeros", "sorted"])
@pytest.mark.parametrize(
    "make",
    [
        lambda rows: FeatureBased(rows / (rows.max(axis=0) + 1e-9)),
        lambda rows: FacilityLocation(rows - rows.mean(axis=0)),
        own(partial(FacilityLocation, metric="rbf")),
    ],
)
def test_whatever_is_fitted_out_of_the_objectives_sight_is_caught(run, make, first):
    with pytest.raises(bisub.InputError, match="which rows share a block"):
        run(make, FIRST_ROWS[first], AtMost(3))


def test_coverage_gets_a_bound_and_a_ratio(run):
    covers = np.random.default_rng(1).random((600, 40)) < 0.1
    found = run(bisub.Coverage, covers, AtMost(2))
    optimum = max((covers | row).sum(axis=1).max() for row in covers)
    assert found.method.startswith(("stream: sieves", "distributed: 2 blocks"))
    assert found.value == covers[found.items].any(axis=0).sum() <= optimum <= found.upper_bound
    assert found.value >= found.guarantee.ratio * optimum and found.caveat is None


def test_what_holds_only_in_each_block_proves_nothing(run):
    found = run(lambda rows: bisub.GaussianEntropy(noisy(rows)), X, AtMost(3))
    assert found.upper_bound is found.guarantee is None
