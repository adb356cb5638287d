"""A column of vectors, in any of the usual libraries, is the matrix of those vectors."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bisub
from bisub import AtMost, FacilityLocation, FeatureBased
from bisub.scale import distributed, stream, streaming

X = np.random.default_rng(0).random((600, 4))
Y = X[:30, 0] + X[:30, 1] > 1


def forms_of(rows):
    lists = rows.tolist()
    fixed = pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
    return [
        pd.Series(list(rows), index=np.arange(len(rows))[::-1]),
        pd.Series(lists),
        pd.Series(lists, dtype=pd.ArrowDtype(pa.list_(pa.float64()))),
        pd.DataFrame({"v": list(rows)}),
        pd.DataFrame({"first": rows[:, 0], "rest": list(rows[:, 1:])}),
        pd.Series(list(rows)).to_numpy(),
        pl.Series(lists),
        pl.Series(rows),
        pl.DataFrame(rows),
        pl.DataFrame({"v": lists}),
        pl.DataFrame({"v": rows}),
        pa.array([[9.0], *lists])[1:],
        pa.chunked_array([fixed[:2], fixed[2:]]),
        pa.FixedShapeTensorArray.from_numpy_ndarray(rows),
        pa.table({"v": fixed}),
        pa.table(dict(zip("abcd", rows.T, strict=True))),
    ]


@pytest.mark.parametrize(
    "make",
    [
        FacilityLocation,
        FeatureBased,
        bisub.GraphCut,
        bisub.LogDeterminant,
        bisub.SaturatedCoverage,
        bisub.ProbabilisticCoverage,
        lambda rows: FacilityLocation({"a": rows}, clients=rows),
        partial(bisub.ConditionalGain, FeatureBased(X[:9])),
        partial(bisub.MutualInformation, FeatureBased(X[:9])),
        partial(bisub.HoiInformation, probabilities=X[:30, 0]),
        partial(bisub.FisherRatio, probabilities=X[:30, 0]),
        partial(bisub.VarianceReduction, y=Y),
        partial(bisub.NaiveBayesInformation, y=Y),
        partial(bisub.InformationGain.from_data, y=Y),
    ],
)
def test_every_objective_reads_it_as_the_matrix(make):
    expected = make(X[:30])([0, 2])
    for form in forms_of(X[:30]):
        assert make(form)([0, 2]) == pytest.approx(expected, rel=1e-12)


def test_so_do_stream_and_distributed(monkeypatch):
    monkeypatch.setattr(streaming, "_FIRST_ROWS", 100)
    monkeypatch.setattr(streaming, "_MOST_ENTRIES", 1200)
    expected = stream(FeatureBased, X, AtMost(3))
    for whole, *halves in zip(*map(forms_of, (X, X[:250], X[250:])), strict=True):
        for batches in (whole, halves):
            found = stream(FeatureBased, batches, AtMost(3))
            assert found.items.tolist() == expected.items.tolist()
            assert found.upper_bound == pytest.approx(expected.upper_bound)
    forms = X, pd.Series(list(X)), pl.DataFrame(X)
    assert len({tuple(distributed(FeatureBased, form, AtMost(3)).items) for form in forms}) == 1


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    ("second", "message"),
    [(None, r"X\[1\] is "), ([1.0], r"X\[1\] has 1 entries"), ([1.0, None], r"X\[1, 1\] is nan")],
)
def test_a_missing_or_short_vector_is_named(column, second, message):
    with pytest.raises(bisub.InputError, match=message):
        FacilityLocation(column([[1.0, 2.0], second]))
