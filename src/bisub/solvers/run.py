"""The record of one search: its best set, its best bound, and when it has done enough."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bisub.core.kernel import clock
from bisub.core.selection import Progress, relative_gap
from bisub.solvers.problem import Problem

OPTIMAL_GAP = 1e-9
"""A gap that only rounding keeps open."""

_REPORT_EVERY = 0.1


@dataclass(frozen=True)
class Settings:
    gap: float | None = None
    effort: float = 1.0
    seed: int = 0
    progress: Callable[[Progress], object] | None = None
    target: float | None = None
    """A value that is enough: the search ends on reaching it, or on proving it out of reach."""
    start: tuple[int, ...] = ()
    """Options to begin from, as far as they fit."""
    bound_only: bool = False
    """Whether a better set is of no interest, so that local search can be left out."""


class Run:
    """Solvers `offer` sets and `prove` bounds as they go, so that a stop at any time loses none."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.rng = np.random.default_rng(settings.seed)
        self.best: list[int] = problem.kept.tolist()
        self.best_gains: list[float] | None = problem.kept_gains
        self.value = problem.kept_value
        self.upper_bound = math.inf if len(problem.candidates) else self.value
        self.wanted_gap = settings.gap or 0.0
        self.least_cost = 0.0
        """What a set that fits and reaches the target must cost under the first budget."""
        self.fractions = np.zeros(len(problem.options))
        """How much of each option the dual's last fractional choice held."""
        self.pool = np.empty(0, np.int64)
        """The options that local search last found promising."""
        self.stages: list[str] = []
        self._next_report = 0.0

    def offer(
        self, chosen: Sequence[int], value: float, gains: Sequence[float] | None = None
    ) -> None:
        """Keep a feasible set, kept options included, if it is the best so far.

        `gains` are those of the options after the kept ones, if they came in order of importance.
        """
        if value > self.value:
            in_order = None if gains is None else [*self.problem.kept_gains, *gains]
            self.best, self.best_gains, self.value = list(chosen), in_order, value
            self.report()

    def prove(self, bound: float, magnitude: float = 0.0) -> None:
        """Record that no feasible set exceeds `bound`, whose terms were up to `magnitude`."""
        if not math.isfinite(bound):
            return
        objective = self.problem.objective
        bound += objective.precision * max(abs(bound), abs(self.problem.kept_value), magnitude)
        bound += objective.absolute_error
        if unit := objective.value_unit:
            bound = min(bound, math.floor(bound / unit + 1e-6) * unit)
        self.upper_bound = min(self.upper_bound, bound)
        self.report()

    def prove_optimal(self) -> None:
        """Record that no set is better, as far as the oracle's precision can tell."""
        objective = self.problem.objective
        if objective.precision < OPTIMAL_GAP and objective.absolute_error <= OPTIMAL_GAP * abs(
            self.value
        ):
            self.upper_bound = self.value
        self.prove(self.value)

    def begin_from(self, options: Sequence[int]) -> None:
        """Offer as many of `options` as the constraints allow, the earliest first."""
        candidates = set(self.problem.candidates.tolist())
        state = self.problem.state_of_fitting(o for o in options if o in candidates)
        self.offer(state.chosen, state.value)

    @property
    def gap(self) -> float:
        return relative_gap(self.value, self.upper_bound)

    @property
    def done(self) -> bool:
        """Whether more search would be of no use to the caller."""
        target = self.settings.target
        if target is not None:
            return self.value >= target or self.upper_bound < target
        return self.gap <= max(self.wanted_gap, OPTIMAL_GAP)

    def begin(self, stage: str) -> None:
        """Name the algorithm that runs next, for progress reports and the result's `method`."""
        if stage not in self.stages:
            self.stages.append(stage)
        self._stage = stage
        self._next_report = 0.0
        self.report()

    def report(self, value: float = -math.inf) -> None:
        """Tell the caller how things stand, counting the `value` of a set still being built."""
        if self.settings.progress and self.stages and clock() >= self._next_report:
            bound = self.upper_bound if math.isfinite(self.upper_bound) else None
            self.settings.progress(Progress(self._stage, max(self.value, value), bound))
            self._next_report = clock() + _REPORT_EVERY
