"""Collects much of every feature, with diminishing returns in each."""

import numpy as np
from numpy.typing import ArrayLike

from bisub.core.arrays import MatrixLike
from bisub.core.errors import InputError, unknown
from bisub.core.hints import SearchHints
from bisub.linalg.inputs import (
    TypedMatrix,
    check_size,
    column_weights,
    option_rows,
    per_column,
    stored_values,
)
from bisub.objectives.concave.concave_sum import ConcaveSum
from bisub.objectives.concave.curves import Cap, Curve, Log, Root

_CONCAVE = ("sqrt", "log", "cap")


class FeatureBased(ConcaveSum):
    r"""How much of every feature the chosen items hold, with diminishing returns in each.

    It compares no pairs of rows, so it suits millions of rows of counts or other amounts. It is
    monotone and submodular.

    $$f(S) = \sum_d w_d \, \phi\Big(\sum_{i \in S} X_{id}\Big)$$

    Args:
        X: One row per item, dense or sparse, or a dict of such matrices by type. No entry may be
            negative.
        concave: The curve φ(t): "sqrt" for √t, "log" for log(1 + t), or "cap" for min(t, `cap`).
        weights: How much each feature counts. By default, 1.
        cap: With "cap", the most that counts: a number, or one per feature. By default, 1.

    Raises:
        InputError: An entry is negative or not finite, the sizes do not match, or `concave` is
            unknown.

    Examples:
        >>> import bisub
        >>> f = bisub.FeatureBased([[9, 0], [7, 0], [0, 4]])
        >>> f([0, 1]), f([0, 2])
        (4.0, 5.0)
    """

    hints = SearchHints(default_gap=0.01)

    def __init__(
        self,
        X: TypedMatrix,
        concave: str = "sqrt",
        weights: ArrayLike | None = None,
        *,
        cap: ArrayLike | None = None,
    ) -> None:
        if not isinstance(concave, str) or concave not in _CONCAVE:
            raise unknown("concave function", concave, _CONCAVE)
        if cap is not None and concave != "cap":
            raise InputError(f"cap applies to concave='cap', not to {concave!r}")
        options, rows = option_rows(X, "X", np.inf)
        width = rows.shape[1]
        weights = column_weights(weights, width, "features")
        largest = float(stored_values(rows).max(initial=0))
        check_size(len(options) * largest * max(float(weights.sum()), 1), "X")
        curve: Curve = Root() if concave == "sqrt" else Log()
        if concave == "cap":
            cap = 1.0 if cap is None else cap
            cap = np.full(width, cap) if np.isscalar(cap) else cap
            curve = Cap(cap := per_column(cap, "cap", width, "features"))
        self._concave, self._cap = concave, cap
        super().__init__(options, rows, curve, weights)

    def extended(self, rows: MatrixLike) -> "FeatureBased":
        every = self._rows_with(rows, np.inf)
        return FeatureBased(every, self._concave, self.weights, cap=self._cap)
