"""The mean and covariance of readings that may be few, or have gaps."""

from collections.abc import Iterator

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints, MatrixLike
from bisub.core.errors import InputError
from bisub.core.validation import refuse
from bisub.linalg.covariances import precision_matrix
from bisub.linalg.inputs import LARGEST, real_matrix
from bisub.linalg.pieces import pieces

_SHRINKAGES = np.geomspace(1e-5, 1.0, 21)
_FOLDS = 5
_MOST_ROUNDS = 25
_SETTLED = 3e-3
_MOST_VARIABLES = 10_000


def estimate_covariance(readings: MatrixLike) -> tuple[Floats, Floats]:
    """The mean and the covariance of the columns, where NaN is a gap.

    Correlations are shrunk towards zero by the amount that best predicts held-out stretches of
    rows, so the matrix has full rank even with fewer rows than columns. Gaps are handled by
    expectation-maximization. A column that never varies, or is all gaps, has no variance.

    Args:
        readings: A table whose rows are times and whose columns are variables, at most 10,000.

    Returns:
        The mean of each column, which is NaN if it is all gaps, and the covariance matrix.

    Raises:
        InputError: There are fewer than two rows, too many columns, or infinite readings.

    Examples:
        >>> mean, covariance = estimate_covariance([[1, 10], [2, 10], [3, np.nan]])
        >>> mean.tolist(), covariance.shape
        ([2.0, 10.0], (2, 2))
    """
    values = real_matrix(readings, "readings").astype(float)
    refuse(np.abs(values) > LARGEST, values, "readings", "must be below 1e150, or NaN for a gap")
    if values.shape[1] > _MOST_VARIABLES:
        raise InputError(
            f"readings has more than {_MOST_VARIABLES:,} columns; they are the sensors"
        )
    gaps = np.isnan(values)
    if (filled := ~gaps.all(axis=1)).sum() < 2:
        raise InputError("readings needs at least two rows; rows are times, and columns locations")
    values, gaps = values[filled], gaps[filled]
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    mean, covariance = np.fmax.reduce(values), np.zeros((len(varies), len(varies)))
    if varies.any():
        centre, spread = np.nanmean(values[:, varies], axis=0), np.nanstd(values[:, varies], axis=0)
        scores = np.nan_to_num((values[:, varies] - centre) / spread)
        shift, scaled = _fit(scores, gaps[:, varies])
        mean[varies] = centre + spread * shift
        covariance[np.ix_(varies, varies)] = scaled * spread * spread[:, None]
    return mean, covariance


def _fit(scores: Floats, gaps: Bools) -> tuple[Floats, Floats]:
    """The mean and the shrunk covariance of standardized readings, whose gaps hold 0 at first."""
    mean, unseen = np.zeros(scores.shape[1]), np.diag(gaps.mean(axis=0))
    shrinkage, previous = _shrinkage(scores), None
    for turn in range(_MOST_ROUNDS):
        sample = scores.T @ scores / len(scores) + unseen
        covariance = (1 - shrinkage) * sample + shrinkage * np.diag(sample.diagonal())
        if not gaps.any() or (previous is not None and np.abs(sample - previous).max() < _SETTLED):
            break
        previous = sample
        scores, unseen = _expected(scores, gaps, precision_matrix(covariance))
        mean += (shift := scores.mean(axis=0))
        scores -= shift
        if turn in (0, 2):
            shrinkage = _shrinkage(scores)
    return mean, covariance


def _shrinkage(scores: Floats) -> float:
    """The shrinkage under which held-out rows are likeliest.

    Readings that are close in time are alike, so each fold is an unbroken run of rows.
    """
    if len(scores) < 4:
        return 0.5
    losses = np.zeros(len(_SHRINKAGES))
    for fold in np.array_split(np.arange(len(scores)), min(_FOLDS, len(scores))):
        rest = np.delete(scores, fold, axis=0)
        held, rest = scores[fold] - rest.mean(axis=0), rest - rest.mean(axis=0)
        if len(rest) < rest.shape[1]:
            _, roots, axes = np.linalg.svd(rest, full_matrices=False)
            strengths, axes = roots**2 / len(rest), axes.T
        else:
            strengths, axes = np.linalg.eigh(rest.T @ rest / len(rest))
        along = ((held @ axes) ** 2).sum(axis=0)
        variances = (1 - _SHRINKAGES[:, None]) * strengths + _SHRINKAGES[:, None]
        losses += (along / variances + len(held) * np.log(variances)).sum(axis=1)
        # In the directions that the other rows do not span, only the shrinkage is left.
        losses += ((held**2).sum() - along.sum()) / _SHRINKAGES
        losses += len(held) * (scores.shape[1] - len(strengths)) * np.log(_SHRINKAGES)
    return float(_SHRINKAGES[losses.argmin()])


def filled_in(centred: Floats, gaps: Bools, covariance: Floats) -> Floats:
    """The rows, with each gap replaced by its expectation given the rest of its row."""
    return _expected(centred, gaps, precision_matrix(covariance))[0]


def _expected(centred: Floats, gaps: Bools, precision: Floats) -> tuple[Floats, Floats]:
    """The rows with their gaps filled, and the mean covariance that the filling leaves out."""
    filled = np.where(gaps, 0.0, centred)
    pull = filled @ precision
    unseen = np.zeros(precision.size)
    for rows, positions in _by_count(gaps):
        cells = positions[:, :, None] * len(precision) + positions[:, None]
        covariances = np.linalg.inv(precision.take(cells))
        filled[rows, positions] = -np.einsum("rab,rb->ra", covariances, pull[rows, positions])
        np.add.at(unseen, cells.ravel(), covariances.ravel())
    return filled, unseen.reshape(precision.shape) / max(len(filled), 1)


def _by_count(gaps: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Rows that have equally many gaps, and where those are, so that they are solved together."""
    counts = gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        for part in pieces(len(rows), count**2):
            yield rows[part, None], np.nonzero(gaps[rows[part]])[1].reshape(-1, count)
