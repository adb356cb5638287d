"""Work over all pairs waits for the run, stops on time, and is refused if it cannot fit."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import bisub
from bisub import AtMost, FacilityLocation, GraphCut, LogDeterminant, SaturatedCoverage
from bisub.core import memory, preparation
from bisub.core.runtime import OutOfTime, call_limits
from bisub.linalg import similarities, square_kernel, vectors
from bisub.linalg.metrics import Metric
from bisub.objectives.similarity import log_determinant

X = np.random.default_rng(0).normal(size=(3000, 6))
NEIGHBORS = partial(FacilityLocation, neighbors=5)
greedy = partial(bisub.maximize, method="greedy")


@pytest.fixture
def as_if_large(monkeypatch):
    """Makes X count as large, and returns the sizes of the blocks of similarities computed."""
    monkeypatch.setattr(similarities, "MOST_STORED_BYTES", 0)
    monkeypatch.setattr(square_kernel, "BRIEF_WORK", 0)
    monkeypatch.setattr(log_determinant, "_FEWEST_DEFERRED", 0)
    monkeypatch.setattr(preparation, "_GRACE", 0)
    sizes, between = [], Metric.between

    def counted(self, left, right, out=None):
        sizes.append(len(left) * len(right))
        return between(self, left, right, out)

    monkeypatch.setattr(Metric, "between", counted)
    return sizes


def wrapped(objective):
    held = bisub.ConditionalGain(objective, [1, 2])
    return bisub.PerType({"a": 2 * held + bisub.MutualInformation(objective, [3])})


@pytest.mark.parametrize("wrap", [lambda f: f, wrapped])
@pytest.mark.parametrize("make", [FacilityLocation, GraphCut, LogDeterminant, NEIGHBORS])
def test_a_few_gains_and_picks_need_no_pass_over_all_pairs(make, wrap, as_if_large):
    with call_limits(time_limit=0):
        objective = wrap(make(X, "rbf")).for_run()
    oracle, chosen = objective.oracle(), []
    for options in np.arange(10, 42).reshape(4, 8):
        gains, before = oracle.gains(options), oracle.value
        chosen.append(options[gains.argmax()])
        oracle.add(chosen[-1])
        assert oracle.value - before == pytest.approx(gains.max(), rel=1e-5)
    assert objective.evaluate(np.array(chosen)) == pytest.approx(oracle.value, rel=1e-5)
    assert sum(as_if_large) < len(X) ** 2 / 8


@pytest.mark.parametrize("make", [FacilityLocation, GraphCut, LogDeterminant, SaturatedCoverage])
def test_work_that_is_put_off_gives_the_same_picks(make, request):
    named = {"keep": [7, 8], "exclude": range(400, 1200)}
    expected = greedy(make(X[:1200], "euclidean"), AtMost(9), **named)
    request.getfixturevalue("as_if_large")
    found = greedy(make(X[:1200], "euclidean"), AtMost(9), **named)
    assert found.items.tolist() == expected.items.tolist()
    assert found.gains == pytest.approx(expected.gains, rel=1e-4)
    assert found.value == pytest.approx(expected.value)


@pytest.mark.parametrize("make", [FacilityLocation, GraphCut, NEIGHBORS, SaturatedCoverage])
def test_a_stop_leaves_nothing_half_built(make, as_if_large):
    objective, every = make(X, "rbf"), np.arange(len(X))
    with call_limits(time_limit=0), pytest.raises(OutOfTime):
        objective.oracle().gains(every)
    assert objective.oracle().gains(every) == pytest.approx(make(X, "rbf").oracle().gains(every))


@pytest.mark.parametrize("make", [FacilityLocation, GraphCut, LogDeterminant])
def test_a_pick_is_never_left_half_made(make, as_if_large):
    objective = make(np.random.default_rng(0).random((8000, 250)), "rbf")
    oracle = objective.oracle()
    for option in (3, 4, 5):
        with call_limits(time_limit=0):
            oracle.add(option)
        oracle.gains(np.arange(6, 8000 if make is LogDeterminant else 9))
    assert oracle.value == pytest.approx(objective([3, 4, 5]), rel=1e-5)


def test_with_no_time_for_a_pass_the_caveat_says_what_the_value_is(as_if_large):
    truncated, saturated = NEIGHBORS(X, "rbf"), SaturatedCoverage(X, "rbf", 0.001)
    assert not as_if_large
    found = greedy(truncated, AtMost(5), time_limit=0)
    assert "whole kernel" in found.caveat and "truncated" not in found.caveat
    assert found.value == pytest.approx(FacilityLocation(X, "rbf")(found.items))
    assert "truncated" in greedy(truncated, AtMost(5)).caveat
    found = greedy(saturated, AtMost(5), time_limit=0)
    assert "estimated" in found.caveat
    assert found.value == pytest.approx(saturated(found.items), rel=0.1)


def test_a_width_is_the_greatest_distance_or_says_that_it_may_not_be(monkeypatch):
    sphere = X[:1500] / np.linalg.norm(X[:1500], axis=1, keepdims=True)
    for items, clients in ((sphere, None), (X[:1500], None), (sphere, X[2000:2300])):
        metric = Metric.fitted("euclidean", None, items, clients)[0]
        greatest = cdist(items, items if clients is None else clients).max()
        assert (metric.width, metric.caveat) == (pytest.approx(greatest), None)
    monkeypatch.setattr(vectors, "MOST_DIAMETER_WORK", 1e3)
    objective = FacilityLocation(sphere, "euclidean")
    assert "outermost rows" in objective.caveat
    assert 1.98 < objective.matrix.metric.width <= 2


@pytest.mark.parametrize(
    "job",
    [
        lambda: FacilityLocation(np.broadcast_to(1.0, (10**6, 10**3))),
        lambda: FacilityLocation(np.ones((10**5, 1)), neighbors=10**4),
        lambda: FacilityLocation(X).linear_model(np.arange(0), np.arange(len(X))),
        lambda: SaturatedCoverage(X).linear_model(np.arange(0), np.arange(len(X))),
        lambda: bisub.FisherRatio(np.eye(2, 10**4), [0.5, 0.5]),
        lambda: bisub.VarianceReduction(np.eye(2, 10**4), [0, 1], groups=[0] * 10**4),
        lambda: bisub.GaussianEntropy(np.eye(2000)),
    ],
)
def test_a_job_that_cannot_fit_is_refused(job, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    with pytest.raises(bisub.InputError, match="GB of memory"):
        job()


def test_a_factor_says_what_it_needs_and_stops_when_it_outgrows_memory(monkeypatch):
    objective = LogDeterminant(X, "rbf")
    assert objective.bytes_needed(100) >= 8 * 100 * len(X)
    assert wrapped(objective).bytes_needed(100) > 3 * objective.bytes_needed(100)
    assert LogDeterminant(X).bytes_needed(100) == 0
    monkeypatch.setattr(memory, "_TOO_SMALL_TO_CHECK", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 8 * 20 * len(X))
    oracle = objective.oracle()
    with pytest.raises(bisub.InputError, match="pick fewer"):
        list(map(oracle.add, range(40)))
