"""The record of one search: its best set, its best bound, and when it has done enough."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bisub.core.kernel import clock
from bisub.core.selection import Guarantee, Progress, relative_gap
from bisub.solvers.problem import Problem
from bisub.solvers.state import State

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
    fill: bool = False
    """Whether to go on picking while anything fits, even if it gains nothing."""
    as_published: bool = False
    """Whether to run the method's algorithm alone, without greedy before and after it."""


class Run:
    """Solvers `offer` sets and `prove` bounds as they go, so that a stop at any time loses none."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.rng = np.random.default_rng(settings.seed)
        self.best: list[int] = problem.kept.tolist()
        self.best_gains: list[float] | None = problem.kept_gains
        self.value = problem.kept_value
        self.upper_bound = math.inf if len(problem.candidates) else self.value
        self.target = math.inf if settings.target is None else settings.target
        self.guarantee: Guarantee | None = None
        """What the last algorithm to finish has earned."""
        self.unfinished: State | None = None
        """The set that greedy was building when it was stopped."""
        self.saturated = False
        """Whether it is known that no option fits beside the best set and adds to it."""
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
            self.adopt(chosen, value)
            self.best_gains = None if gains is None else [*self.problem.kept_gains, *gains]

    def adopt(self, chosen: Sequence[int], value: float) -> None:
        """Make a feasible set the best, whatever its value."""
        self.best, self.best_gains, self.value, self.saturated = list(chosen), None, value, False
        self.report()

    def rounding_error(self, *magnitudes: float) -> float:
        """How far off a value may be that was added up from the oracle's numbers of these sizes."""
        objective = self.problem.objective
        largest = max(map(abs, (self.problem.kept_value, *magnitudes)))
        return objective.precision * largest + objective.absolute_error

    def prove(self, bound: float, magnitude: float = 0.0) -> None:
        """Record that no feasible set exceeds `bound`, whose terms were up to `magnitude`."""
        if not math.isfinite(bound):
            return
        bound += self.rounding_error(bound, magnitude)
        if unit := self.problem.objective.value_unit:
            bound = min(bound, math.floor(bound / unit + 1e-6) * unit)
        self.upper_bound = min(self.upper_bound, bound)
        self.report()

    def prove_optimal(self) -> None:
        """Record that no set is better, as far as the oracle's precision can tell."""
        if self.rounding_error(self.value) <= OPTIMAL_GAP * abs(self.value):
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
    def reached_target(self) -> bool:
        return self.value >= self.target

    @property
    def done(self) -> bool:
        """Whether more search would be of no use to the caller."""
        if self.settings.target is not None:
            return self.reached_target or self.upper_bound < self.target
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
