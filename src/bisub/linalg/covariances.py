"""Checks a caller's covariance matrix, and splits it into features and targets."""

from collections.abc import Iterable, Mapping

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError
from bisub.core.memory import require_memory
from bisub.core.options import Options
from bisub.core.validation import indices, real_array, refuse

TargetColumns = int | Iterable[int] | Mapping[str, int]
"""The places of the targets in a covariance matrix, with or without names."""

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
    try:
        np.linalg.cholesky(scaled + _ROUNDING * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        raise InputError(f"{name} must be positive semi-definite") from None
    return (matrix + matrix.T) / 2


def correlation(covariance: Floats) -> Floats:
    """A constant variable keeps its row of zeros."""
    spread = np.sqrt(covariance.diagonal())
    spread[spread == 0] = 1.0
    scaled: Floats = covariance / spread / spread[:, None]
    return scaled


def definite_correlation(covariance: Floats) -> Floats:
    """With a trace of noise on each variable, so that copies and constants have finite entropy."""
    scaled = correlation(covariance)
    np.fill_diagonal(scaled, 1.0)
    identity, noise = np.eye(len(scaled)), _JITTER
    try:
        np.linalg.cholesky(scaled + noise / 2 * identity)
    except np.linalg.LinAlgError:  # The caller's rounding was coarser than float64's.
        noise = 2 * _ROUNDING
    return scaled + noise * identity


def precision_matrix(definite: Floats) -> Floats:
    """The inverse, through a Cholesky factor so that rounding leaves it positive definite."""
    root = np.linalg.inv(np.linalg.cholesky(definite))
    inverse: Floats = root.T @ root
    return inverse


def split_targets(targets: TargetColumns, size: int) -> tuple[Ints, dict[str, int]]:
    """The places of the features, which are all the other variables, and of the targets by name."""
    listed = targets.values() if isinstance(targets, Mapping) else targets
    places = indices(listed, "targets", size).tolist()
    names = list(targets) if isinstance(targets, Mapping) else [str(place) for place in places]
    if not places or len(places) < len(names):
        raise InputError("targets must name one or more distinct variables")
    return np.delete(np.arange(size), places), dict(zip(names, places, strict=True))


def typed_variables(size: int, types: Iterable[str]) -> tuple[Options, Ints]:
    """The options, and the variable of each, where the variables come one type after another."""
    names = Options.grid(0, types).types
    if size % len(names):
        raise InputError(f"{size} variables cannot be split evenly among the types {names}")
    options = Options.grid(size // len(names), names)
    return options, options.type * options.n_items + options.item
