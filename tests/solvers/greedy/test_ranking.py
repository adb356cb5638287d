import numpy as np
import pytest

import bisub
from bisub.core.hints import SearchHints


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("keeps_gains", [False, True])
def test_greedy_takes_the_first_of_the_greatest_gains_that_fit(seed, keeps_gains):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 9, 65, 700]))
    sets = rng.random((2 * n, 200)) < 0.04
    weights, groups = rng.integers(1, rng.choice([2, 1000]), 200), rng.integers(8, size=n)
    objective = bisub.Coverage({"a": sets[::2], "b": sets[1::2]}, weights)
    objective.hints = SearchHints(keeps_gains=keeps_gains)
    picks, left, item = [], weights, np.arange(2 * n) // 2
    while True:
        full = np.bincount(groups[item[picks]], minlength=8) >= 3
        gains = sets @ left * ~full[groups[item]] * ~np.isin(item, item[picks])
        if not gains.any():
            break
        picks.append(int(gains.argmax()))
        left = left * ~sets[picks[-1]]
    assert (
        bisub.maximize(objective, bisub.Quota(groups, 3), method="greedy").options.tolist() == picks
    )
