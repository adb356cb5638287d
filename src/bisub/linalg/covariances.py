"""Checks a caller's covariance matrix, and splits it into features and targets."""

from collections.abc import Iterable, Mapping

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.options import Options
from bisub.core.validation import indices, real_array, refuse
from bisub.linalg.cholesky import is_definite

TargetColumns = int | Iterable[int] | Mapping[str, int]
"""The positions of the targets in a covariance matrix, with or without names."""

_ROUNDING = 1e-6
_JITTER = 1e-9


def checked_covariance(values: object, name: str = "covariance") -> Floats:
    """A symmetric copy of a matrix that is positive semi-definite, up to rounding."""
    matrix: Floats = real_array(values, name, ndim=2)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be square, but its shape is {matrix.shape}")
    # Checking, scaling and inverting it each hold a copy or two.
    job = f"a {name} of {len(matrix):,} variables"
    require_memory(5 * matrix.nbytes, job, "use fewer variables")
    refuse(np.diag(matrix.diagonal() < 0), matrix, name, "a variance must not be negative")
    scaled = correlation(matrix)
    refuse(np.abs(scaled - scaled.T) > _ROUNDING, matrix, name, "the matrix must be symmetric")
    if not is_definite(scaled, _ROUNDING):
        raise InputError(f"{name} must be positive semi-definite")
    return (matrix + matrix.T) / 2


def correlation(covariance: Floats) -> Floats:
    """The covariance at unit variances. A constant variable keeps its row of zeros."""
    spread = np.sqrt(covariance.diagonal())
    spread[spread == 0] = 1.0
    scaled: Floats = covariance / spread / spread[:, None]
    return scaled


def definite_correlation(covariance: Floats) -> Floats:
    """The correlation, with a little noise so that copies and constants have finite entropy."""
    scaled = correlation(covariance)
    np.fill_diagonal(scaled, 1.0)
    # The caller's rounding may have been coarser than float64's.
    noise = _JITTER if is_definite(scaled, _JITTER / 2) else 2 * _ROUNDING
    return scaled + noise * np.eye(len(scaled))


def precision_matrix(definite: Floats) -> Floats:
    """The inverse, through a Cholesky factor so that rounding leaves it positive definite."""
    root = np.linalg.inv(np.linalg.cholesky(definite))
    inverse: Floats = root.T @ root
    return inverse


def split_targets(targets: TargetColumns, size: int) -> tuple[Ints, dict[str, int]]:
    """The positions of the features, which are the other variables, and of the targets by name."""
    listed = targets.values() if isinstance(targets, Mapping) else targets
    positions = indices(listed, "targets", size).tolist()
    names = (
        list(targets) if isinstance(targets, Mapping) else [str(position) for position in positions]
    )
    if not positions or len(positions) < len(names):
        raise InputError("targets must name one or more distinct variables")
    return np.delete(np.arange(size), positions), dict(zip(names, positions, strict=True))


def typed_variables(size: int, types: Iterable[str]) -> tuple[Options, Ints]:
    """The options, and the variable of each, where the variables come one type after another."""
    names = Options.grid(0, types).types
    if size % len(names):
        raise InputError(f"{size} variables cannot be split evenly among the types {names}")
    options = Options.grid(size // len(names), names)
    return options, options.type * options.n_items + options.item
