import numpy as np
import pytest
from brute import random_coverage, random_rules
from hypothesis import given, settings
from hypothesis import strategies as st

import bisub


@pytest.mark.parametrize("method", ["auto", "greedy", "budget-split", "local-search"])
@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    n_types=st.integers(1, 3),
    overlap=st.booleans(),
    plain=st.booleans(),
)
def test_value_bound_and_feasibility(method, seed, n_types, overlap, plain):
    rng = np.random.default_rng(seed)
    types = "ABC"[:n_types]
    n = int(rng.integers(1, 1 + (9 // n_types if overlap else 9 - n_types * 3 // 2)))
    objective, fn = random_coverage(rng, n, types)
    if plain:
        objective = bisub.Function(fn, n, tuple(types), assume={"monotone", "submodular"})
    rules = random_rules(rng, n, types, overlap)
    optimum = rules.optimum(fn)
    if optimum is None:
        with pytest.raises(bisub.InputError, match="keep"):
            bisub.maximize(objective, *rules.constraints, method=method, **rules.arguments)
        return
    selection = bisub.maximize(objective, *rules.constraints, method=method, **rules.arguments)
    rules.check(selection, fn, optimum)
    assert selection.upper_bound is not None
