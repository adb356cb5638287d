"""Builds the mixed-integer programs that objectives hand to the exact solver."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bisub.core.abilities import LinearModel
from bisub.core.memory import require_memory


def require_model_memory(n_entries: int) -> None:
    """Refuse a linear model of a dense matrix that would not fit while it is built and solved."""
    job = f"an exact model of {n_entries:,} entries"
    require_memory(100.0 * n_entries, job, "use another method, or fewer items")


def supply_model(
    constant: float, supply: Any, worth: NDArray[Any], most: Any = 1.0, carried: Any = 0
) -> LinearModel:
    """Maximize `constant + worth @ y`, where `y <= supply @ x + carried @ y` and `0 <= y <= most`.

    `x` says which options are chosen. `supply` and `carried` are sparse arrays.
    """
    from scipy import sparse

    n_rows, n_options = supply.shape
    value = np.concatenate((np.zeros(n_options), worth))
    upper = np.concatenate((np.ones(n_options), np.broadcast_to(most, n_rows)))
    matrix = sparse.hstack([-supply, sparse.eye_array(n_rows) - carried])
    return LinearModel(constant, value, upper, matrix, np.zeros(n_rows))
