import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import bisub

MATRIX = np.random.default_rng(0).random((30, 150)) < 0.2
LISTS = [np.flatnonzero(row).tolist() for row in MATRIX]


def wide_indices(matrix):
    rows = sparse.csr_array(matrix)
    return sparse.csr_array(
        (rows.data, rows.indices.astype(int), rows.indptr.astype(int)), rows.shape
    )


FORMS = {
    "booleans": MATRIX.tolist(),
    "zeros and ones": (1 * MATRIX).tolist(),
    "float32": MATRIX.astype(np.float32),
    "Fortran": np.asfortranarray(MATRIX),
    "read-only": np.broadcast_to(MATRIX, MATRIX.shape),
    "DataFrame": pd.DataFrame(MATRIX),
    "int64 indices": wide_indices(MATRIX),
    **{
        name: sparse.coo_array(MATRIX).asformat(name)
        for name in ("coo", "csc", "lil", "dok", "bsr")
    },
    "lists": LISTS,
    "sets": [set(row) for row in LISTS],
    "arrays": [np.array(row, np.int32) for row in LISTS],
    "repeats": [row[::-1] + row for row in LISTS],
    "Series": pd.Series(LISTS),
    "identifiers": [[10**15 + 10**9 * target for target in row] for row in LISTS],
    "names": [[f"room {target}" for target in row] for row in LISTS],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_plain_greedy(form):
    uncovered, expected = np.ones(150, dtype=bool), [4]
    while len(expected) < 6:
        uncovered &= ~MATRIX[expected[-1]]
        expected.append(int((MATRIX & uncovered).sum(axis=1).argmax()))
    found = bisub.maximize(bisub.Coverage(FORMS[form]), bisub.AtMost(6), keep=[4], method="greedy")
    assert found.items.tolist() == expected
    assert found.value == MATRIX[expected].any(axis=0).sum()


@given(seed=st.integers(0, 2**32), density=st.sampled_from([0.02, 0.5, 0.99]))
def test_the_oracle_agrees_with_fresh_evaluation(seed, density):
    rng = np.random.default_rng(seed)
    width = int(rng.choice([1, 63, 64, 65, 300]))
    sets = rng.random((8, width)) < density
    cover = bisub.Coverage(sets, rng.random(width), times=rng.integers(1, 4, width))
    oracle, held = cover.oracle(), np.zeros(8, dtype=bool)

    def change(option):
        toggled = held ^ (np.arange(8) == option)
        return abs(cover.evaluate(np.flatnonzero(toggled)) - cover.evaluate(np.flatnonzero(held)))

    for option in rng.integers(0, 8, 12).tolist():
        oracle = oracle.copy()
        (oracle.remove if held[option] else oracle.add)(option)
        held[option] ^= True
        chosen, others = np.flatnonzero(held), np.flatnonzero(~held)
        assert oracle.value == pytest.approx(cover.evaluate(chosen))
        assert oracle.gains(others) == pytest.approx([change(o) for o in others])
        assert oracle.losses(chosen) == pytest.approx([change(o) for o in chosen])
        sharing = np.flatnonzero((sets & sets[option]).any(axis=1))
        assert cover.affected(option, np.arange(8)).tolist() == sharing.tolist()


@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1e100])
def test_weights_may_be_in_any_unit(unit):
    weights = np.random.default_rng(1).random(150)
    found = bisub.maximize(bisub.Coverage(MATRIX, weights * unit), bisub.AtMost(5), method="exact")
    plain = bisub.maximize(bisub.Coverage(MATRIX, weights), bisub.AtMost(5), method="exact")
    assert found.value / unit == pytest.approx(plain.value)
    assert found.status == "optimal"


def test_named_targets_take_a_dict_of_weights():
    cover = bisub.Coverage(
        [["hall"], ["lab", "store"]], {"hall": 5, "lab": 1, "store": 2, "roof": 9}
    )
    assert (cover([0]), cover([1])) == (5, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.array([[1, np.nan]]),), r"sets\[0, 1\] is nan"),
        ((np.array([[0, 0.5]]),), r"sets\[0, 1\] is 0.5"),
        ((sparse.csr_array([[0, 0], [0, 3]]),), r"sets\[1, 1\] is 3"),
        (([[0], [float("nan")]],), "nan"),
        (([[0], [-1]],), "target -1 is out of range"),
        (([[0], [2]], [1, 1]), "target 2 is out of range"),
        (([[0], [1]], [1, -1]), r"weights\[1\] is -1"),
        (([[0], [1]], [np.inf, 1]), r"weights\[0\] is inf"),
        ((np.eye(2), [1, 1, 1]), "3 entries for 2 targets"),
        (({"a": np.eye(2), "b": np.eye(3)},), "one row an item"),
        (({"a": np.eye(2), "b": np.eye(2, 3)},), "same targets"),
        (([0, 1],), "matrix or a list of collections"),
        ((np.eye(2), None, 0), "times"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(bisub.InputError, match=message):
        bisub.Coverage(*arguments)


def test_frames_and_list_columns_of_any_library_list_each_items_targets():
    lists, matrix = [[0, 1], [1], [2, 3, 1]], np.array([[1, 1, 0, 0], [0, 1, 0, 0], [0, 1, 1, 1]])
    columns = {str(number): column for number, column in enumerate(matrix.T)}
    tables = [pd.DataFrame(columns), pl.DataFrame(columns), pa.table(columns)]
    for sets in [
        *tables,
        pd.Series(lists),
        pl.Series(lists),
        pa.array(lists),
        pa.chunked_array([lists]),
    ]:
        cover = bisub.Coverage(sets)
        assert [cover([0]), cover([1]), cover([0, 2])] == [2, 1, 4]


def test_targets_that_are_array_scalars_go_by_their_values():
    assert bisub.Coverage([[np.array("a"), np.array("b")], [np.array("a")]])([0, 1]) == 2
