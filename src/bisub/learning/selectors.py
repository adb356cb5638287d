"""The feature selectors, as scikit-learn transformers."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from bisub.core.arrays import Bools
from bisub.core.errors import InputError, unknown
from bisub.learning.columns import Columns
from bisub.learning.coupled import coupled
from bisub.learning.frames import read_features
from bisub.learning.information import by_information
from bisub.learning.regression import by_regression
from bisub.learning.rules import Choice, Rules
from bisub.learning.targets import Target, read_targets
from bisub.objectives.information.naive_bayes import DAMPING

_AS_GIVEN = {"dtype": None, "accept_sparse": True, "ensure_all_finite": False}


@dataclass(eq=False, repr=False, kw_only=True)
class _Selector(SelectorMixin, BaseEstimator, Rules):  # type: ignore[misc]
    task: Any = "auto"

    def fit(self, X: Any, y: Any) -> Self:
        try:
            checked = validate_data(self, X, y, skip_check_array=True)[0]
            if not (hasattr(X, "columns") and all(X.shape)):
                checked = check_array(X, **_AS_GIVEN)
        except ValueError as error:
            raise InputError(" ".join(str(error).split())) from error
        columns = read_features(checked, self.kept_columns())
        choice = self._choose(columns, read_targets(y, len(columns.values), self.task))
        self.order_, self.gains_, self.selection_ = choice.order, choice.gains, choice.selection
        self.notes_ = list(columns.notes)
        return self

    @abstractmethod
    def _choose(self, columns: Columns, targets: list[Target]) -> Choice: ...

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class InformationGainSelector(_Selector):
    """The `k` columns that together say most about a label, by `NaiveBayesInformation`.

    After `fit`, `order_` holds their positions, best first, `gains_` the bits that each adds, and
    `selection_` the solver's result. A numeric target is cut into `bins`, as the columns are;
    `task` may be "classification" or "regression" to say which it is. It also takes `keep`,
    `exclude`, `costs`, `budget`, `groups`, `constraints`, `method` and `seed`: see `Rules`.
    """

    bins: int = 5
    damping: float = DAMPING

    def _choose(self, columns: Columns, targets: list[Target]) -> Choice:
        return by_information(columns, targets, self, self.bins, self.damping)


@dataclass(eq=False, repr=False, kw_only=True)
class ForwardRegressionSelector(_Selector):
    """Exact forward regression for one or several targets, by `VarianceReduction`.

    After `fit`, `order_` holds the positions of the `k` columns, `gains_` the mean R² that each
    adds, and `selection_` the solver's result. `method="omp"` is orthogonal matching pursuit, and
    "local-search" refines by swaps. With `certify`, up to 14 features are checked for suppressors;
    without any, `selection_` has a guarantee and a bound. See `Rules` for the other arguments.
    """

    task: Any = "regression"
    certify: bool = False

    def _choose(self, columns: Columns, targets: list[Target]) -> Choice:
        return by_regression(columns, targets, self, self.certify)


@dataclass(eq=False, repr=False, kw_only=True)
class CoupledSelector(_Selector):
    """Chooses `k` columns, and gives each to exactly one of the targets in `y`.

    It maximizes the mean R² of the targets, each predicted from its own columns, and gives every
    target at least one if `k` allows. `criterion="biset"` is the paper's `BisetInformation`. `k`,
    `keep` and `exclude` may be dicts by target, and `task` a list. After `fit`, `sets_` holds the
    column positions by target name, or by target number for an array. `order_`, `gains_` and
    `selection_` are as in `ForwardRegressionSelector`. See `Rules` for the other arguments.
    """

    criterion: str = "variance"

    def _choose(self, columns: Columns, targets: list[Target]) -> Choice:
        choice = coupled(columns, targets, self, self.criterion)
        self.sets_ = {target.name: choice.of(target.name) for target in targets}
        return choice

    def transform_for(self, X: Any, target: Hashable) -> Any:
        """The columns of one target, in the order of `sets_`. A DataFrame stays one."""
        check_is_fitted(self, "sets_")
        if target not in self.sets_:
            raise unknown("target", target, self.sets_)
        settings = _AS_GIVEN | {"accept_sparse": "csr", "skip_check_array": hasattr(X, "columns")}
        X = validate_data(self, X, reset=False, **settings)
        return _safe_indexing(X, self.sets_[target], axis=1)
