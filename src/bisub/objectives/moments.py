"""The second moments that regression needs, held whole or found a few columns at a time."""

from collections.abc import Callable

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.objectives.columns import Matrix, column_means, pieces

_WIDEST_WHOLE = 512
"""Up to this many columns, the whole matrix costs less than the passes that find parts of it."""
_MOST_REMEMBERED = 1 << 25
_COLUMNS_A_PASS = 32


class WholeCovariance:
    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.diagonal = matrix.diagonal().copy()

    def column(self, variable: int) -> Floats:
        column: Floats = self.matrix[variable]
        return column

    def among(self, variables: Ints) -> Floats:
        return self.matrix[variables[:, None], variables]

    def prepare(self, variable: int, promise: Callable[[], Floats]) -> None:
        """Every column is at hand."""


class FactoredCovariance:
    """`scale * factor.T @ factor + noise * I`, of which a search reads only a few columns."""

    def __init__(self, factor: Floats, scale: float = 1.0, noise: float = 0.0) -> None:
        self.factor, self.scale, self.noise = factor, scale, noise
        self.diagonal = scale * np.einsum("ij,ij->j", factor, factor) + noise
        self._known: dict[int, Floats] = {}

    def column(self, variable: int) -> Floats:
        known = self._known.get(variable)
        return self._find(np.array([variable]))[0] if known is None else known

    def among(self, variables: Ints) -> Floats:
        known = [self._known.get(variable) for variable in variables.tolist()]
        rows = [column[variables] for column in known if column is not None]
        if rows and len(rows) == len(known):
            return np.array(rows)
        part = self.factor[:, variables]
        block: Floats = self.scale * (part.T @ part) + self.noise * np.eye(len(variables))
        return block

    def prepare(self, variable: int, promise: Callable[[], Floats]) -> None:
        """Find a column and, in the same pass over the data, those likeliest to be needed next."""
        if variable not in self._known and len(self.factor) >= 8 * _COLUMNS_A_PASS:
            scores = promise()
            scores[list(self._known)] = -1.0
            scores[variable] = np.inf
            self._find(self._unlike(np.argsort(-scores, kind="stable")[: 12 * _COLUMNS_A_PASS]))

    def _unlike(self, ranked: Ints) -> Ints:
        """The best of `ranked`, putting off any that a better one would largely explain."""
        sample = self.factor[:: len(self.factor) // 128][:, ranked]
        sample /= np.maximum(np.linalg.norm(sample, axis=0), 1e-300)
        shadowed = np.triu(np.abs(sample.T @ sample) > 0.7, 1).sum(axis=0)
        return ranked[np.argsort(shadowed, kind="stable")[:_COLUMNS_A_PASS]]

    def _find(self, variables: Ints) -> Floats:
        columns: Floats = self.scale * (self.factor[:, variables].T @ self.factor)
        columns[np.arange(len(variables)), variables] += self.noise
        if len(self._known) * len(self.diagonal) > _MOST_REMEMBERED:
            self._known = {}
        self._known.update(zip(variables.tolist(), columns, strict=True))
        return columns


Covariance = WholeCovariance | FactoredCovariance


def sample_moments(features: Matrix, targets: Floats) -> tuple[Covariance, Floats]:
    """The covariance of the features, and their covariance with each target."""
    n_rows, width = features.shape
    means = column_means(features, "X")
    targets = (targets - targets.mean(axis=0)) / n_rows
    covariance: Covariance
    with np.errstate(over="ignore", invalid="ignore"):
        if width > _WIDEST_WHOLE:
            centred = features - means
            covariance, cross = FactoredCovariance(centred, 1 / n_rows), centred.T @ targets
        else:
            products, cross = np.zeros((width, width)), np.zeros((width, targets.shape[1]))
            for rows in pieces(n_rows, width, least=2048):
                centred = features[rows] - means
                products += centred.T @ centred
                cross += centred.T @ targets[rows]
            covariance = WholeCovariance(products / n_rows)
    if not np.isfinite(covariance.diagonal).all():
        raise InputError("X holds numbers too large to square")
    return covariance, cross
