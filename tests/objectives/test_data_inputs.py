"""The inputs on which other tools hang, crash or answer wrongly, and the paths for large data."""

import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from definitions import similarity
from scipy import sparse
from threadpoolctl import threadpool_info

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased, GraphCut, InputError, LogDeterminant
from bisub.linalg import metrics, similarities

ON_ROWS = [FacilityLocation, FeatureBased, GraphCut, LogDeterminant, bisub.SaturatedCoverage]
each_objective = pytest.mark.parametrize("make", [*ON_ROWS, bisub.ProbabilisticCoverage])
greedy = partial(bisub.maximize, method="greedy")


def rows_of(count, width=5, seed=0):
    return np.random.default_rng(seed).random((count, width))


def plain_greedy(matrix, k):
    best, picks = np.zeros(matrix.shape[1]), []
    for _ in range(k):
        picks.append(int(np.maximum(matrix, best).sum(axis=1).argmax()))
        best = np.maximum(best, matrix[picks[-1]])
    return picks, best.sum()


@each_objective
def test_every_form_of_the_data_gives_one_answer(make, tmp_path):
    rows = (rows_of(30, 12) < 0.4) * 1.0
    np.save(tmp_path / "x.npy", rows)
    wide = sparse.csr_array(rows)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    forms = [rows.tolist(), pd.DataFrame(rows), np.asfortranarray(rows), wide]
    forms += [rows.astype(kind) for kind in (np.float32, int, bool)]
    forms += [np.load(tmp_path / "x.npy", mmap_mode="r")]
    forms += [sparse.coo_matrix(rows).asformat(name) for name in ("coo", "csc", "lil", "dok")]
    expected = greedy(make(rows.copy()), AtMost(5), keep=[7])
    for form in forms:
        best = greedy(make(form), AtMost(5), keep=[7])
        assert best.items.tolist() == expected.items.tolist()
        assert best.value == pytest.approx(expected.value)
        np.testing.assert_array_equal(form.toarray() if sparse.issparse(form) else form, rows)


@each_objective
@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_number_that_is_not_finite_is_named(make, form, bad):
    rows = rows_of(4)
    rows[2, 3] = bad
    with pytest.raises(InputError, match=r"\[2, 3\] is"):
        make(form(rows))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: FacilityLocation(x, "taxi"), "'cosine'"),
        (lambda x: FacilityLocation(x, weights=[1, 1, -1, 1]), r"weights\[2\]"),
        (lambda x: FacilityLocation(x, weights=[1]), "1 entries for 4 clients"),
        (lambda x: FacilityLocation(x, clients=x[:, :2]), "2 columns"),
        (lambda x: FacilityLocation({"a": x, "b": x[:2]}), "one row an item"),
        (lambda x: FacilityLocation(x, neighbors=0), "neighbors"),
        (lambda x: FacilityLocation(x * 1e200), "change its units"),
        (lambda x: FeatureBased(-x), r"X\[0, 0\] is -"),
        (lambda x: FeatureBased(x, "cube"), "'sqrt'"),
        (lambda x: bisub.ProbabilisticCoverage(x + 1), "at most 1"),
        (lambda x: GraphCut(x, "precomputed"), "square"),
        (lambda x: LogDeterminant(x[:, :4], "precomputed"), "symmetric"),
        (lambda x: LogDeterminant([[1, 9], [9, 1]], "precomputed"), "positive definite"),
        (lambda x: FeatureBased(x) + GraphCut(x[:3]), "different items"),
        (lambda x: -1 * FeatureBased(x), "at least 0"),
        (lambda x: bisub.ConditionalGain(bisub.Modular(x[0]), x), "by number"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make(rows_of(4))


@each_objective
def test_limits_of_none_and_of_more_than_all(make):
    objective = make(rows_of(6))
    assert greedy(objective, AtMost(0)).status is bisub.Status.NOTHING_FITS
    assert greedy(objective, AtMost(99)).value == pytest.approx(objective(range(6)))
    assert np.isfinite(greedy(objective, bisub.Budget(1, [0, 0, 1, 1, 2, 0])).gains).all()
    assert not len(greedy(make(np.empty((0, 3))), AtMost(2)))


@pytest.mark.parametrize("make", ON_ROWS)
def test_the_lowest_of_tied_rows_wins(make):
    best = greedy(make(np.tile(rows_of(1, 9), (1100, 1))), AtMost(80), fill=True)
    assert best.items.tolist() == list(range(80))


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "rbf"])
def test_copies_add_nothing(metric):
    best = greedy(FacilityLocation(np.tile(rows_of(7, 33), (200, 1)), metric), AtMost(20))
    assert sorted(best.items) == list(range(7))


def test_800_picks_from_1000_tied_items():
    assert greedy(FacilityLocation(np.eye(1000)), AtMost(800)).items.tolist() == list(range(800))


def test_graph_cut_stops_at_its_peak():
    best = bisub.maximize(GraphCut(np.ones((10, 2)), penalty=1), AtMost(10))
    assert (len(best), best.value) == (5, pytest.approx(25))


@pytest.mark.parametrize("metric", ["euclidean", "rbf"])
@pytest.mark.parametrize("count", [80, 1200])
def test_origin_and_units_do_not_matter(metric, count):
    rows = rows_of(count)
    moved = (rows, rows + 1e6, rows * 1e-9, rows * 1e9)
    assert len({tuple(greedy(FacilityLocation(x, metric), AtMost(8)).items) for x in moved}) == 1


def test_opposite_and_zero_rows_are_not_similar():
    objective = FacilityLocation([[1, 0], [-1, 0], [0, 0]])
    assert [objective([0]), objective([2]), objective([0, 1, 2])] == [1, 0, 2]


def test_dependent_rows_have_a_finite_volume_without_a_ridge():
    best = greedy(LogDeterminant(rows_of(20, 2), ridge=0), AtMost(6), fill=True)
    assert len(best) == 6 and np.isfinite([best.value, *best.gains]).all()


@pytest.mark.parametrize("metric", ["cosine", "dot", "euclidean", "rbf"])
@pytest.mark.parametrize("stored", [True, False])
def test_float32_gives_the_same_picks_and_a_true_bound(metric, stored, monkeypatch):
    monkeypatch.setattr(similarities, "MOST_STORED_BYTES", 2**30 * stored)
    rows, clients = rows_of(1100, 9) - 0.3, rows_of(1000, 9, seed=1) - 0.3
    objective, matrix = FacilityLocation(rows, metric, clients), similarity(metric, rows, clients)
    rounded = objective.matrix.part(None, None).T - objective.matrix.floor
    assert 0 < np.abs(rounded - matrix).max() <= objective.matrix.error
    picks, value = plain_greedy(matrix, 6)
    for threads in (1, 2):
        best = greedy(objective, AtMost(6), threads=threads)
        assert (best.items.tolist(), best.value) == (picks, pytest.approx(value, rel=1e-12))
    assert greedy(objective, AtMost(1)).upper_bound >= plain_greedy(matrix, 1)[1]
    better = bisub.maximize(objective, AtMost(6), gap=0, effort=0.02)
    assert better.upper_bound >= better.value >= value * (1 - 1e-9)
    assert better.gains.sum() == pytest.approx(better.value)


def test_large_data_needs_no_square_matrix(monkeypatch):
    monkeypatch.setattr(similarities, "MOST_STORED_BYTES", 2**20)
    rows = rows_of(4000)
    makers = [*ON_ROWS[:4], partial(FacilityLocation, neighbors=5)]
    for make in makers:
        greedy(make(rows[:1100]), AtMost(3))
    tracemalloc.start()
    for make in makers:
        greedy(make(rows), AtMost(3), threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "rbf"])
def test_data_that_stays_sparse_or_on_demand_gives_the_same_values(metric, monkeypatch):
    rows = rows_of(30, 60) * (rows_of(30, 60, seed=1) < 0.08)
    makers = [FacilityLocation, GraphCut, LogDeterminant, bisub.SaturatedCoverage]
    dense = [make(rows, metric) for make in makers]
    monkeypatch.setattr(metrics, "_MOST_DENSIFIED", 0)
    monkeypatch.setattr(similarities, "MOST_STORED_BYTES", 0)
    for make, expected in zip(makers, dense, strict=True):
        best = greedy(make(sparse.csr_array(rows), metric), AtMost(4))
        assert best.value == pytest.approx(expected(best.items)) == best.gains.sum()


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "precomputed"])
def test_neighbors_keep_the_most_similar_items_and_say_so(metric):
    rows = rows_of(150)
    matrix = similarity(metric, rows, rows)
    data = sparse.csr_array(matrix) if metric == "precomputed" else rows
    best = greedy(FacilityLocation(data, metric, neighbors=4), AtMost(5))
    truncated = matrix * (matrix >= np.sort(matrix, axis=0)[-4])
    assert best.value == pytest.approx(plain_greedy(truncated, 5)[1])
    assert "truncated" in best.caveat


@pytest.mark.parametrize("make", [*ON_ROWS[:4], bisub.ProbabilisticCoverage])
def test_held_rows_equal_held_items(make):
    rows = rows_of(9)
    objective = 2 * make(rows)
    for wrap in (bisub.ConditionalGain, bisub.MutualInformation):
        by_rows, by_number = wrap(objective, rows[7:]), wrap(objective, [7, 8])
        best = bisub.maximize(by_rows, AtMost(3), exclude=[7, 8])
        assert best.value == pytest.approx(by_number(best.items))


def picks_of(objective):
    return greedy(objective, AtMost(5)).items.tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_forks_and_pickles():
    objective, before = FacilityLocation(rows_of(1500)), threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        expected, *others = pool.map(picks_of, [objective] * 3)
    assert others == [expected] * 2 and threadpool_info() == before
    assert len(pickle.dumps(objective)) < 1500**2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(picks_of, [objective]).get(60) == expected
