"""Sums in which huge terms stand beside small ones, which floating point would lose."""

import math
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Floats

LOST_SHARE = 1e-6
"""A part of a sum that is under this share of it may be overlooked by a search."""
_WIDE_GAP = 10
"""The doublings without any value that set ordinary values apart from huge ones."""
_DWARFS, _SCALED = 1e4, 1e3
"""A term is huge at the first of these times all the lesser ones, and is scaled to the second."""


class HugeTerms(NamedTuple):
    """The terms of a sum that are so large that a search would overlook all the others.

    Attributes:
        least: The least of the huge terms.
        rest: The sum of all the other terms.
    """

    least: float
    rest: float

    def scaled_down(self, terms: Floats) -> Floats:
        """Any terms, with the huge ones made as small as still lets them outweigh the rest."""
        knee, slope = 2 * self.rest, _SCALED * self.rest / self.least
        return np.minimum(terms, knee) + slope * np.maximum(terms - knee, 0)


def huge_terms(terms: Floats) -> HugeTerms | None:
    """Those from the greatest term that dwarfs all lesser ones together, if those would be lost."""
    rising = np.sort(terms[terms > 0])
    if len(rising) < 2 or not math.isfinite(rising[-1]):
        return None
    totals = rising.cumsum()
    dwarfed = (rising[1:] > _DWARFS * totals[:-1]) & (totals[:-1] < LOST_SHARE * totals[-1])
    return HugeTerms(rising[1:][dwarfed][-1], totals[:-1][dwarfed][-1]) if dwarfed.any() else None


def is_less(terms: Floats, others: Floats) -> bool:
    """Whether the first sum is less than the second, without rounding. Fewer infinities is less."""
    infinite, other_infinite = np.isinf(terms), np.isinf(others)
    if infinite.sum() != other_infinite.sum():
        return bool(infinite.sum() < other_infinite.sum())
    return math.fsum(np.concatenate((terms[~infinite], -others[~other_infinite])).tolist()) < 0


def greatest_ordinary(values: Floats, least_count: int) -> float:
    """The greatest value below the first wide gap that has `least_count` values under it.

    What lies above that gap is likely to be a stand-in for "never", such as 99999999.
    """
    values = values[(values > 0) & (values < np.inf)]
    if not len(values):
        return 1.0
    exponents = np.frexp(values)[1]
    counts = np.bincount(exponents - exponents.min())
    present = np.flatnonzero(counts)
    below_gaps = present[:-1][np.diff(present) > _WIDE_GAP]
    tops = below_gaps[counts.cumsum()[below_gaps] >= least_count]
    return float((values[exponents <= tops[0] + exponents.min()] if len(tops) else values).max())
