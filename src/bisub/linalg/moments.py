"""The second moments that regression needs, held whole or found a few columns at a time."""

from collections.abc import Callable

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.linalg.inputs import RealMatrix, column_means
from bisub.linalg.pieces import each_piece, pieces, shares

_WIDEST_WHOLE = 512
"""Up to this many columns, the whole matrix costs less than the passes that find parts of it."""
_MOST_REMEMBERED = 1 << 25
_COLUMNS_PER_PASS = 16
_COLUMNS_COMPARED = 256
_ROWS_COMPARED = 128


class WholeCovariance:
    """A covariance matrix with every entry stored."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.diagonal = matrix.diagonal().copy()
        self.most_rank = len(matrix)

    def column(self, variable: int) -> Floats:
        column: Floats = self.matrix[variable]
        return column

    def among(self, variables: Ints) -> Floats:
        return self.matrix[variables[:, None], variables]

    def prepare(self, variable: int, promise: Callable[[], Floats]) -> None:
        """Every column is at hand."""


class FactoredCovariance:
    """A covariance matrix whose columns are computed when needed, since a search reads few.

    It is `scale * factor.T @ factor + noise * I`.
    """

    def __init__(self, factor: Floats, diagonal: Floats, scale: float, noise: float = 0.0) -> None:
        self.factor, self.diagonal, self.scale, self.noise = factor, diagonal, scale, noise
        self.most_rank = len(diagonal) if noise else len(factor)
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
        if variable not in self._known and len(self.factor) >= 2 * _ROWS_COMPARED:
            scores = promise()
            scores[list(self._known)] = -1.0
            scores[variable] = np.inf
            self._find(self._unlike(np.argsort(-scores, kind="stable")[:_COLUMNS_COMPARED]))

    def _unlike(self, ranked: Ints) -> Ints:
        """The best of `ranked`, putting off any that a better one would largely explain."""
        sample = self.factor[:: len(self.factor) // _ROWS_COMPARED][:, ranked]
        sample /= np.maximum(np.linalg.norm(sample, axis=0), 1e-300)
        shadowed = np.triu(np.abs(sample.T @ sample) > 0.7, 1).sum(axis=0)
        return ranked[np.argsort(shadowed, kind="stable")[:_COLUMNS_PER_PASS]]

    def _find(self, variables: Ints) -> Floats:
        wanted = self.scale * self.factor[:, variables].T
        parts = shares(len(self.diagonal), 4)
        work = self.factor.size * (0.3 + len(variables) / 40)
        columns = np.hstack(each_piece(lambda part: wanted @ self.factor[:, part], parts, work))
        columns[np.arange(len(variables)), variables] += self.noise
        if len(self._known) * len(self.diagonal) > _MOST_REMEMBERED:
            self._known = {}
        self._known.update(zip(variables.tolist(), columns, strict=True))
        return columns


Covariance = WholeCovariance | FactoredCovariance


def sample_moments(features: RealMatrix, targets: Floats) -> tuple[Covariance, Floats]:
    """The covariance of the features, and their covariance with each target."""
    n_rows, width = features.shape
    means = column_means(features, "X")
    targets = (targets - targets.mean(axis=0)) / n_rows
    whole = width <= _WIDEST_WHOLE
    if not whole:
        job = f"a regression on {n_rows:,} rows of {width:,} columns"
        require_memory(8 * features.size, job, "use a sample of the rows")
    factor = np.empty_like(features, dtype=float, shape=(0 if whole else n_rows, width))

    @np.errstate(over="ignore", invalid="ignore")
    def moments_of(share: slice) -> tuple[Floats, Floats]:
        squares = np.zeros((width, width) if whole else width)
        cross = np.zeros((width, targets.shape[1]))
        for rows in pieces(share.stop - share.start, width, least=512 if whole else 1):
            kept = None if whole else factor[share][rows]
            centred = np.subtract(features[share][rows], means, out=kept)
            squares += centred.T @ centred if whole else np.einsum("ij,ij->j", centred, centred)
            cross += centred.T @ targets[share][rows]
        return squares / n_rows, cross

    work = features.size * (2 + whole * width / 80)
    parts = each_piece(moments_of, shares(n_rows, 8 if n_rows >= 1024 else 1), work)
    squares, cross = (np.sum(own, axis=0) for own in zip(*parts, strict=True))
    if not np.isfinite(squares).all():
        raise InputError("X holds numbers too large to square")
    if whole:
        return WholeCovariance(squares), cross
    return FactoredCovariance(factor, squares, scale=1 / n_rows), cross
