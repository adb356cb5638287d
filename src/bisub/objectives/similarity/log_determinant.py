"""The volume that the chosen items span: the objective of a determinantal point process."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats, Ints, MatrixLike
from bisub.core.blas import one_blas_thread
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.hints import Rounding, SearchHints
from bisub.core.memory import require_memory
from bisub.core.objective import Objective, Oracle
from bisub.core.properties import Property
from bisub.core.validation import real_number
from bisub.linalg.cholesky import Cholesky, FeatureCholesky, factor_bytes, is_definite
from bisub.linalg.inputs import TypedMatrix, is_sparse
from bisub.linalg.square_kernel import GivenKernel, VectorKernel, square_kernel
from bisub.objectives.similarity.volume_oracles import DeferringOracle, VolumeOracle
from bisub.objectives.similarity.volume_tangent import VolumeTangent

_LEAST_RIDGE = 1e-10
"""As a share of the greatest diagonal entry. It keeps the value of a dependent set finite."""
_MOST_FACTORED = 6000
_FEWEST_DEFERRED = 10_000
_MUCH_ERROR = 1e-6
_MOST_RELAXED = 128
"""A step of the dual bound costs the square of the number of features, for each option."""


class LogDeterminant(Objective):
    r"""The volume that the chosen items span, as in a determinantal point process.

    Use it to pick rows that are unlike each other, outliers included. It is submodular, and
    monotone if the ridge is at least 1.

    $$f(S) = \log \det (K_S + r I)$$

    Args:
        X: One row per item, dense or sparse, or a dict of such matrices by type.
        metric: As for `FacilityLocation`, but the kernel must be positive semidefinite. So a
            negative similarity stays negative, and "euclidean" is exp(−distance / `width`).
        ridge: The number r that is added to the diagonal. 0 stands for 1e-10 of the greatest
            diagonal entry.
        width: The distance scale of "euclidean" and "rbf". By default, the root mean square
            distance of the rows from their mean.

    Raises:
        InputError: The data is not a finite matrix, an argument is out of range, or a precomputed
            kernel plus the ridge is not symmetric and positive definite.

    Examples:
        >>> import bisub
        >>> f = bisub.LogDeterminant([[1, 0], [1, 0], [0, 1]])
        >>> round(f([0, 1]), 3), round(f([0, 2]), 3)  # log 3 for copies, and log 4 otherwise
        (1.099, 1.386)
    """

    def __init__(
        self,
        X: TypedMatrix,
        metric: str = "cosine",
        ridge: float = 1.0,
        *,
        width: float | None = None,
    ) -> None:
        ridge = real_number(ridge, "ridge")
        kernel = self.kernel = square_kernel(X, metric, width, definite=True)
        self.options, self._given = kernel.options, (metric, ridge)
        greatest = float(kernel.diagonal[: kernel.n_original].max(initial=0))
        self.ridge = ridge or _LEAST_RIDGE * (greatest or 1.0)
        self.hints = SearchHints(keeps_gains=True, default_gap=0.01 * (metric != "precomputed"))
        self.features: Floats | None = None
        """Rows whose products are the kernel, if it has such."""
        if isinstance(kernel, VectorKernel):
            if kernel.metric.is_product and not is_sparse(kernel.vectors.rows):
                self.features = kernel.vectors.rows
            self.properties = Property.POLYMATROID if self.ridge >= 1 else Property.SUBMODULAR
        else:
            self.properties = _properties_of(kernel, self.ridge)
        self.gain_work = 3 + kernel.entry_work + (10 if self.features is None else 0)
        condition = 1 + kernel.diagonal.max(initial=0) / self.ridge
        self.rounding = Rounding(1e-11, 1e-15 * min(len(self.options), 1000) * condition)
        self._well_conditioned = condition < 1e4

    def relaxation(self, chosen: Ints) -> VolumeTangent | None:
        features = self.features
        if features is None or features.shape[1] > _MOST_RELAXED or not self._well_conditioned:
            return None
        return VolumeTangent(features, self.ridge, chosen)

    def evaluate(self, chosen: Ints) -> float:
        with one_blas_thread:
            if self.features is not None and self.rounding.absolute > _MUCH_ERROR and len(chosen):
                # Products of the features would square their rounding.
                lengths = np.linalg.svd(self.features[chosen], compute_uv=False)
                volume = np.log1p(lengths**2 / self.ridge).sum()
                return float(volume + len(chosen) * math.log(self.ridge))
            if self.features is not None and len(chosen) > self.features.shape[1]:
                gram = self.features[chosen].T @ self.features[chosen]
            else:
                gram = self.kernel.part(chosen, chosen) if len(chosen) else np.empty((0, 0))
            volume = np.linalg.slogdet(gram / self.ridge + np.eye(len(gram)))[1]
        return float(volume + len(chosen) * math.log(self.ridge))

    def block_dependence(self) -> BlockDependence:
        if self._given in (("dot", 0), ("precomputed", 0)):
            return BlockDependence(obstacle="a ridge of 0 is fitted to the rows; give one above 0")
        if isinstance(self.kernel, GivenKernel):
            return BlockDependence(local_properties=True)
        return replace(self.kernel.metric.dependence(rows_are_clients=True), has_clients=False)

    def bytes_needed(self, n_picks: int) -> float:
        return factor_bytes(len(self.options), n_picks) if self.features is None else 0.0

    def oracle(self) -> Oracle:
        variance = self.kernel.diagonal + self.ridge
        if self.features is not None:
            wide = VolumeOracle(FeatureCholesky(variance, self.features), self.ridge)
        else:
            least = self.ridge * (1 if Property.MONOTONE in self.properties else _LEAST_RIDGE)
            wide = VolumeOracle(Cholesky(variance, self.kernel.column), least)
        # Deferring inverts a factor, which is safe only if that is well conditioned.
        if len(variance) < _FEWEST_DEFERRED or self.rounding.absolute > _MUCH_ERROR:
            return wide
        return DeferringOracle(wide, self.kernel, self.ridge)

    def extended(self, rows: MatrixLike) -> Objective | None:
        if isinstance(self.kernel, GivenKernel):
            return None
        return LogDeterminant(self.kernel.extended(rows), *self._given)


def _properties_of(kernel: GivenKernel, ridge: float) -> Property:
    """What holds for a precomputed kernel, which depends on its least eigenvalue."""
    values, scale = kernel.values, float(kernel.diagonal.max(initial=0))
    if len(kernel.diagonal) and abs(values - values.T).max() > 1e-5 * scale:
        raise InputError("a precomputed kernel must be symmetric for LogDeterminant")
    if len(kernel.diagonal) > _MOST_FACTORED:
        return Property.UNKNOWN
    job = f"checking a kernel of {len(kernel.diagonal):,} rows"
    require_memory(24 * len(kernel.diagonal) ** 2, job, "use fewer rows")
    matrix = values.toarray() if is_sparse(values) else values
    with one_blas_thread:
        if ridge >= 1 and is_definite(matrix, 1e-11 * scale + 1e-300):
            return Property.POLYMATROID
        if is_definite(matrix, ridge):
            return Property.SUBMODULAR
    raise InputError("the kernel plus the ridge must be positive definite; raise the ridge")
