"""The total weight of the targets that the chosen options cover."""

import math
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bisub.core.abilities import LinearModel
from bisub.core.arrays import Floats, Ints, common_unit
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.hints import Rounding
from bisub.core.kernel import kernel
from bisub.core.objective import Objective, Oracle
from bisub.core.options import Options
from bisub.core.properties import Property
from bisub.core.runtime import parallel_for
from bisub.core.validation import real_array, refuse
from bisub.objectives.covering.coverage_relaxation import CoverageRelaxation
from bisub.objectives.covering.fractional_coverage import FractionalCoverage
from bisub.objectives.covering.memberships import read_sets
from bisub.objectives.covering.runs import Runs, Spans

# Prefix sums restart every 2**_BLOCK targets, so that a change rewrites only the blocks it touches.
_BLOCK = 6


class Coverage(Objective):
    """`sets` is a boolean matrix of items by targets, a list of collections of targets, or a dict
    of either by type.

    A target that needs covering `times` times earns an equal share of its weight for each.
    """

    properties = Property.POLYMATROID

    def __init__(self, sets: object, weights: object = None, times: object = 1) -> None:
        self._set_up(*read_sets(sets, weights), times)

    @classmethod
    def from_runs(cls, options: Options, runs: Runs, weights: Floats, times: object = 1) -> Self:
        """From one set of runs an option."""
        coverage = cls.__new__(cls)
        coverage._set_up(options, runs, weights, times)
        return coverage

    def _set_up(self, options: Options, runs: Runs, weights: Floats, times: object) -> None:
        self.options, self.runs, self.weights = options, runs, weights
        self.times = _whole_times(times, len(weights))
        self.gain_work = 5 + 1.5 * len(runs.spans) / max(len(options), 1)
        self.rounding = Rounding(unit=common_unit(weights / self.times))
        total = float(weights.sum())
        if not math.isfinite(total):
            raise InputError("weights are too large: their sum must be finite")
        # The oracle counts in whole ticks, rounded up. Its sums are then exact: ties stay ties,
        # removal leaves no residue, and a bound can err only outward.
        self.tick = math.ldexp(1.0, max(math.frexp(total)[1] - 61, -1022))
        self.ticks = np.ceil(weights / self.times / self.tick).astype(np.int64)

    def evaluate(self, chosen: Ints) -> float:
        share = np.minimum(self.runs.depth(chosen), self.times) / self.times
        return float((share * self.weights).sum())

    def oracle(self) -> "_CoverageOracle":
        return _CoverageOracle(self)

    def block_dependence(self) -> BlockDependence:
        return BlockDependence()

    def relaxation(self, chosen: Ints) -> CoverageRelaxation:
        return CoverageRelaxation(self.runs, self.ticks, self.tick, self.times, chosen)

    def linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        """A variable for each class of targets that the same options cover equally often."""
        from scipy import sparse

        needed = np.maximum(self.times - self.runs.depth(kept), 0)
        start, targets = self.runs.take(options).members()
        shape = len(options), len(needed)
        covers = sparse.csr_array((np.ones(len(targets), np.uint64), targets, start), shape).T
        fingerprints = np.random.default_rng(0).integers(2**64, size=(shape[0], 2), dtype=np.uint64)
        live = np.flatnonzero((needed > 0) & (self.weights > 0) & (covers.sum(axis=1) > 0))
        keys = np.column_stack((covers @ fingerprints, needed.astype(np.uint64)))[live]
        _, first, of_class = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        worth = np.bincount(of_class, (self.weights / self.times)[live], len(first))
        blocks = [-covers.tocsr()[live[first]].astype(float), sparse.eye_array(len(first))]
        return LinearModel(
            constant=self.evaluate(kept),
            value=np.concatenate((np.zeros(len(options)), worth)),
            upper=np.concatenate((np.ones(len(options)), needed[live[first]])),
            matrix=sparse.hstack(blocks),
            limit=np.zeros(len(first)),
        )

    def fractional(self) -> FractionalCoverage | None:
        return FractionalCoverage(self.runs, self.weights) if (self.times == 1).all() else None

    def affected(self, option: int, among: Ints) -> Ints:
        meets = np.zeros(len(among), dtype=bool)
        _meeting(self.runs.start, self.runs.spans, self._extents, option, among, meets)
        return np.flatnonzero(meets)

    @cached_property
    def _extents(self) -> Spans:
        extents = np.zeros((len(self.options), 2), np.uint32)
        start, spans, _ = self.runs
        filled = np.flatnonzero(np.diff(start))
        extents[filled, 0] = np.minimum.reduceat(spans[:, 0], start[filled])
        extents[filled, 1] = np.maximum.reduceat(spans[:, 1], start[filled])
        return extents


def _whole_times(times: object, n_targets: int) -> NDArray[np.int32]:
    counts = real_array(np.full(n_targets, times) if np.isscalar(times) else times, "times", ndim=1)
    if len(counts) != n_targets:
        raise InputError(f"times has {len(counts)} entries for {n_targets} targets")
    bad = (counts < 1) | (counts > 1e9) | (counts != np.rint(counts))
    refuse(bad, counts, "times", "must be a whole number from 1 to 10⁹")
    return counts.astype(np.int32)


class _CoverageOracle(Oracle):
    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        self._start, self._spans, n_targets = coverage.runs
        padding = (0, (1 << _BLOCK) - n_targets % (1 << _BLOCK))
        self._ticks = np.pad(coverage.ticks, padding)
        self._needed = np.pad(coverage.times, padding)
        # The ticks still to be earned before target `t` are `within[t] + before[t >> _BLOCK]`.
        blocks = self._ticks.reshape(-1, 1 << _BLOCK)
        self._within = (blocks.cumsum(axis=1) - blocks).ravel()
        self._before = np.concatenate(([0], blocks.sum(axis=1).cumsum()))
        self._earned = 0
        self.value = 0.0

    def gains(self, options: Ints) -> Floats:
        gains = np.empty(len(options))
        data = self._start, self._spans, self._within, self._before, self._coverage.tick
        parallel_for(
            lambda a, b: _gains(*data, options, a, b, gains), len(gains), self._coverage.gain_work
        )
        return gains

    def losses(self, chosen: Ints) -> Floats:
        losses = np.empty(len(chosen))
        _losses(self._start, self._spans, self._ticks, self._needed, chosen, losses)
        return losses * self._coverage.tick

    def add(self, option: int) -> None:
        self._change(option, 1)

    def remove(self, option: int) -> None:
        self._change(option, -1)

    def _change(self, option: int, step: int) -> None:
        spans = self._spans[self._start[option] : self._start[option + 1]]
        self._earned += _cover(spans, step, self._ticks, self._needed, self._within, self._before)
        self.value = self._earned * self._coverage.tick

    def copy(self) -> Self:
        twin = copy(self)
        twin._needed, twin._within = self._needed.copy(), self._within.copy()
        twin._before = self._before.copy()
        return twin


@kernel
def _gains(
    start: Ints,
    spans: Spans,
    within: Ints,
    before: Ints,
    tick: float,
    options: Ints,
    begin: int,
    end: int,
    out: Floats,
) -> None:
    shift = np.uint64(_BLOCK)
    for place in range(begin, end):
        total = 0
        for run in range(np.uint64(start[options[place]]), np.uint64(start[options[place] + 1])):
            first, stop = np.uint64(spans[run, 0]), np.uint64(spans[run, 1])
            total += within[stop] - within[first] + before[stop >> shift] - before[first >> shift]
        out[place] = total * tick


@kernel
def _losses(
    start: Ints, spans: Spans, ticks: Ints, needed: NDArray[np.int32], chosen: Ints, out: Floats
) -> None:
    for place in range(len(chosen)):
        total = 0
        for run in range(start[chosen[place]], start[chosen[place] + 1]):
            for target in range(np.uint64(spans[run, 0]), np.uint64(spans[run, 1])):
                total += ticks[target] * (needed[target] >= 0)
        out[place] = total


@kernel
def _cover(
    spans: Spans, step: int, ticks: Ints, needed: NDArray[np.int32], within: Ints, before: Ints
) -> int:
    """Add or take away one cover of each target in `spans`. Returns the ticks earned."""
    last_useful = 0 if step > 0 else 1
    earned = 0
    block_change = np.zeros(len(before), np.int64)
    for run in range(len(spans)):
        first, stop = spans[run, 0] + 0, spans[run, 1] + 0
        while first < stop:
            block = first >> _BLOCK
            block_end = (block + 1) << _BLOCK
            end = min(stop, block_end)
            closed = 0
            for target in range(np.uint64(first), np.uint64(end)):
                within[target] -= closed
                needed[target] -= step
                earned += step * ticks[target] * (needed[target] >= last_useful)
                closed += step * ticks[target] * (needed[target] == last_useful)
            if closed:
                for target in range(np.uint64(end), np.uint64(block_end)):
                    within[target] -= closed
                block_change[block + 1] += closed
            first = end
    closed = 0
    for block in range(len(before)):
        closed += block_change[block]
        before[block] -= closed
    return earned


@kernel
def _meeting(
    start: Ints, spans: Spans, extents: Spans, option: int, among: Ints, out: NDArray[np.bool_]
) -> None:
    low, high = np.int64(extents[option, 0]), np.int64(extents[option, 1])
    held_before = np.zeros(high - low + 1, np.int32)
    for run in range(start[option], start[option + 1]):
        for target in range(spans[run, 0], spans[run, 1]):
            held_before[target - low + 1] = 1
    for place in range(high - low):
        held_before[place + 1] += held_before[place]
    for place in range(len(among)):
        other = among[place]
        if extents[other, 0] < high and extents[other, 1] > low:
            for run in range(start[other], start[other + 1]):
                first, stop = max(spans[run, 0], low), min(spans[run, 1], high)
                if first < stop and held_before[stop - low] > held_before[first - low]:
                    out[place] = True
                    break
