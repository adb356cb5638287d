"""Collects much of every feature, with diminishing returns in each."""

import numpy as np

from bisub.core.errors import InputError, unknown
from bisub.core.hints import SearchHints
from bisub.core.validation import real_array
from bisub.linalg.inputs import (
    check_size,
    column_weights,
    option_rows,
    stored_values,
)
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Cap, Curve, Log, Root

_CONCAVE = ("sqrt", "log", "cap")


class FeatureBased(ConcaveSum):
    """f(S) = Σ_d weights[d] · φ(Σᵢ∈S X[i, d]), for `X` ≥ 0, dense or sparse, or a dict by type.

    φ(t) is √t for "sqrt", log(1 + t) for "log", and min(t, `cap`) for "cap". `cap` is a number or
    one for each feature, and 1 by default.
    """

    hints = SearchHints(default_gap=0.01)
    most_entry = np.inf

    def __init__(
        self, X: object, concave: str = "sqrt", weights: object = None, *, cap: object = None
    ) -> None:
        if not isinstance(concave, str) or concave not in _CONCAVE:
            raise unknown("concave function", concave, _CONCAVE)
        if cap is not None and concave != "cap":
            raise InputError(f"cap applies to concave='cap', not to {concave!r}")
        options, rows = option_rows(X, "X", self.most_entry)
        width = rows.shape[1]
        weights = column_weights(weights, width, "features")
        largest = float(stored_values(rows).max(initial=0))
        check_size(len(options) * largest * max(float(weights.sum()), 1), "X")
        curve: Curve = Root() if concave == "sqrt" else Log()
        if concave == "cap":
            cap = 1.0 if cap is None else cap
            given = np.full(width, cap) if np.isscalar(cap) else cap
            curve = Cap(caps := real_array(given, "cap", ndim=1, non_negative=True))
            if len(caps) != width:
                raise InputError(f"cap has {len(caps)} entries for {width} features")
        self._set_up(options, rows, curve, weights)
