"""The multilinear extension of any objective: in closed form, from a table, or from samples."""

from collections import defaultdict

import numpy as np

from bisub.core.abilities import Fractional
from bisub.core.arrays import Floats, Ints
from bisub.core.runtime import checkpoint
from bisub.solvers.problem import Problem

MOST_TABULATED = 12
_SAMPLES = 20


def fractional(problem: Problem, rng: np.random.Generator) -> tuple[Fractional, bool]:
    """The extension at the kept set, and whether its slopes are exact."""
    objective = problem.objective
    if closed_form := objective.fractional():
        for option in problem.kept.tolist():
            closed_form.lift(option, 1.0)
        return closed_form, True
    if len(problem.candidates) <= MOST_TABULATED:
        return _Tabulated(problem), True
    return _Sampled(problem, rng), False


class _Tabulated:
    """Sums over every set of candidates. Bit `i` of a set's number stands for candidate `i`."""

    def __init__(self, problem: Problem) -> None:
        self._candidates = candidates = problem.candidates
        self._holds = np.arange(1 << len(candidates))[:, None] >> np.arange(len(candidates)) & 1
        values = np.empty(len(self._holds))
        for number, holds in enumerate(self._holds):
            checkpoint()
            chosen = np.concatenate((problem.kept, candidates[holds > 0]))
            values[number] = problem.objective.evaluate(chosen)
        bits, numbers = 1 << np.arange(len(candidates))[:, None], np.arange(len(values))
        self._gains = values[numbers | bits] - values[numbers & ~bits]
        self._chances = np.zeros(len(candidates))

    def slopes(self, options: Ints) -> Floats:
        chance_of_set = np.ones(1)
        for chance in self._chances:
            chance_of_set = np.concatenate((chance_of_set * (1 - chance), chance_of_set * chance))
        slopes: Floats = self._gains[np.searchsorted(self._candidates, options)] @ chance_of_set
        return slopes

    def lift(self, option: int, chance: float) -> None:
        self._chances[np.searchsorted(self._candidates, option)] = chance


class _Sampled:
    """Random sets that grow with x. An option is in as large a share of them as its chance."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self._states = [problem.start() for _ in range(_SAMPLES)]
        self._lacks = np.ones((_SAMPLES, len(problem.options)), dtype=bool)
        self._turn: dict[int, Ints] = defaultdict(lambda: rng.permutation(_SAMPLES))

    def slopes(self, options: Ints) -> Floats:
        totals, lacks = np.zeros(len(options)), self._lacks[:, options]
        for state, lacking in zip(self._states, lacks, strict=True):
            totals[lacking] += state.gains(options[lacking])
        slopes: Floats = totals / np.maximum(lacks.sum(axis=0), 1)
        return slopes

    def lift(self, option: int, chance: float) -> None:
        for sample in self._turn[option][: round(chance * _SAMPLES)]:
            if self._lacks[sample, option]:
                self._lacks[sample, option] = False
                self._states[sample].add(option)
