import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased
from bisub.scale import stream, streaming
from bisub.scale.blocks import Block
from bisub.scale.sieves import GUARANTEE, Sieves

RNG = np.random.default_rng(0)
CLASS = np.sort(RNG.integers(12, size=3000))
X = np.abs(RNG.normal(size=(12, 16))[CLASS] + 0.5 * RNG.normal(size=(3000, 16))) ** 2


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(streaming, "_FIRST_ROWS", 200)
    monkeypatch.setattr(streaming, "_MOST_ROWS", 500)


def batches(rows, height=137):
    return (rows[first : first + height] for first in range(0, rows.shape[0], height))


@pytest.mark.parametrize("make", [FeatureBased, bisub.LogDeterminant])
def test_a_stream_sorted_by_class_comes_near_greedy(make):
    found = stream(make, batches(X), AtMost(20))
    greedy = bisub.maximize(make(X), AtMost(20), method="greedy")
    assert found.value == pytest.approx(make(X)(found.items)) == found.gains.sum()
    assert found.upper_bound >= greedy.value
    assert found.value >= 0.95 * greedy.value
    assert found.guarantee == GUARANTEE
    assert np.array_equal(found.rows, X[found.items])


def test_the_sieves_alone_meet_their_ratio_and_bound():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        rows = rng.random((9, 5)) ** 6 * 4.0 ** np.sort(rng.random((9, 1)) * (seed % 5), axis=0)
        f, block = FeatureBased(rows), Block.numbered(rows, 0)
        k, kept = 1 + seed % 4, np.array([8][: seed % 2], int)
        sieves = Sieves(k)
        for new in np.array_split(np.arange(8), 8 if seed % 3 else 2):
            sieves.offer(f, block, new)
        best, bound = sieves.finish(f, block, kept)
        optimum = max(f([*items, *kept]) for items in combinations(range(8), k))
        assert len(best) <= k + len(kept)
        assert GUARANTEE.ratio * optimum <= f(best) <= optimum + 1e-9 <= bound + 2e-9


def test_rows_that_are_clients_are_valued_on_a_sample():
    found = stream(FacilityLocation, batches(X), AtMost(15), sample=400)
    whole = FacilityLocation(X)
    assert whole(found.items) >= 0.97 * bisub.maximize(whole, AtMost(15), method="greedy").value
    assert found.value == pytest.approx(whole(found.items), rel=0.03)
    assert "estimates from a sample" in found.caveat
    assert found.upper_bound is found.guarantee is None
    short = stream(FacilityLocation, batches(X[::6]), AtMost(15))
    assert short.value == pytest.approx(FacilityLocation(X[::6])(short.items))
    assert short.caveat is None


def test_any_batches_of_any_form_give_one_answer():
    def reusing_one_buffer():
        buffer = np.empty((100, 16))
        for batch in batches(X, 100):
            buffer[:] = batch
            yield buffer

    forms = [X, [X[:0], X[:1], X[1:].tolist()], reusing_one_buffer(), batches(pd.DataFrame(X))]
    forms += [map(sparse.coo_matrix, batches(X))]
    found = [stream(FeatureBased, form, AtMost(10), keep=[2999, 5]) for form in forms]
    assert len({tuple(each.items) for each in found}) == 1
    assert found[0].items[:2].tolist() == [2999, 5]
    assert len(found[0]) == 10
    assert found[3].rows.index.tolist() == found[3].items.tolist()


def test_types_costs_quotas_and_exclude():
    def make(rows):
        return FeatureBased({"rough": rows, "fine": 3 * rows})

    cost = {"rough": 1, "fine": np.random.default_rng(1).uniform(2, 4, len(X))}
    limits = bisub.Budget(20, cost), bisub.Quota(CLASS, 1)
    named = {"keep": {"rough": [2500]}, "exclude": range(100)}
    found = stream(make, batches(X), *limits, **named)
    assert found.cost <= 20
    assert np.bincount(CLASS[found.items]).max() == 1
    assert 2500 in found.sets["rough"]
    assert found.items.min() >= 100
    assert found.value == pytest.approx(make(X).evaluate(found.options))
    assert found.value >= 0.95 * bisub.maximize(make(X), *limits, **named, method="greedy").value


def test_memory_does_not_grow_with_the_stream():
    def peak(n_batches):
        rng = np.random.default_rng(0)
        tracemalloc.start()
        stream(FeatureBased, (rng.random((500, 32)) for _ in range(n_batches)), AtMost(5))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(3)
    assert peak(60) < 1.5 * peak(6)


@pytest.mark.parametrize(
    ("make", "data", "arguments", "message"),
    [
        (FeatureBased, [], {}, "no rows"),
        (FeatureBased, 7, {}, "iterable"),
        (FeatureBased, list(X), {}, "must be a matrix"),
        (FeatureBased, [X, X[:, :3]], {}, "same columns"),
        (FeatureBased, [X, X * np.nan], {}, r"X\[3000, 0\] is nan"),
        (FeatureBased, X, {"keep": [3000]}, "0 to 2999"),
        (FeatureBased, X, {"keep": [0, 1000, 2000, 2999]}, "keep breaks a constraint"),
        (FeatureBased(X), X, {}, "must be a function"),
        (lambda rows: FeatureBased(rows[:3]), X, {}, "one item of each row"),
        (lambda rows: FacilityLocation(rows, "euclidean"), X, {}, "width="),
    ],
)
def test_bad_input_is_named(make, data, arguments, message):
    with pytest.raises(bisub.InputError, match=message):
        stream(make, data, AtMost(3), **arguments)
