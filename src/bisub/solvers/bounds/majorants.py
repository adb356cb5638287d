"""Linear functions that lie above the objective and touch it at one set.

They are the marginal-gain inequalities of Nemhauser and Wolsey (1981), and of Yu and Küçükyavuz
(2021) for k-submodular functions. Each gives an upper bound, and each is a cut of `exact`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.properties import Property
from bisub.solvers.problem import Problem
from bisub.solvers.state import State

_MOST_HELD_AT_ONCE = 300
"""An oracle that holds every candidate can need memory and time that grow as their square."""


class Majorant(NamedTuple):
    """A linear function above f: f(T) ≤ `constant` + the `weights` of T, for every feasible T.

    `weights` is by option, may be negative, and is zero for all but the problem's candidates.
    """

    constant: float
    weights: Floats


class Majorants:
    """Makes the majorants that a problem's properties allow."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._last_gains: Floats | None = None

    def at(self, chosen: Sequence[int]) -> list[Majorant]:
        """Those that touch f at a feasible set, with or without its kept options listed.

        Empty unless gains diminish. Otherwise the first is the one that usually bounds best.
        """
        problem = self._problem
        if not problem.has(Property.ORTHANT_SUBMODULAR):
            return []
        picks = np.array(chosen, np.int64)
        picks = picks[~np.isin(picks, problem.kept)]
        found = []
        if problem.has(Property.MONOTONE):
            state, gains = self._gains_at(picks)
            found.append(Majorant(state.value, gains))
        elif problem.has(Property.SUBMODULAR) and len(problem.candidates) <= _MOST_HELD_AT_ONCE:
            state, gains = self._gains_at(picks)
            found.append(_touching(state, picks, gains, self._gains_at_all()[picks]))
        else:
            state = problem.state_of(picks.tolist())
        # Without `remove`, each loss is a fresh evaluation: too dear beside a better inequality.
        if len(picks) and (state.removes or not problem.has(Property.MONOTONE)):
            found.append(_touching(state, picks, problem.first_gains, state.losses(picks)))
        return found or [Majorant(problem.kept_value, problem.first_gains)]

    def _gains_at(self, picks: Ints) -> tuple[State, Floats]:
        """Another type of a chosen item is weighed before that item, unless f allows both."""
        problem = self._problem
        candidates, slot = problem.candidates, problem.packing.slot
        state, gains = problem.start(), np.zeros(len(problem.options))
        slots = slot[candidates]
        for pick in picks.tolist():
            if not problem.has(Property.SUBMODULAR):
                start, stop = np.searchsorted(slots, [slot[pick], slot[pick] + 1])
                gains[candidates[start:stop]] = state.gains(candidates[start:stop])
            state.add(pick)
        others = candidates[askable(problem, state)[candidates]]
        gains[others] = state.gains(others) if len(picks) else problem.first_gains[others]
        gains[picks] = 0.0
        return state, gains

    def _gains_at_all(self) -> Floats:
        """What each candidate adds to all the others."""
        if self._last_gains is None:
            problem = self._problem
            gains = np.zeros(len(problem.options))
            everything = problem.state_of(problem.candidates.tolist())
            gains[problem.candidates] = everything.losses(problem.candidates)
            self._last_gains = gains
        return self._last_gains


def askable(problem: Problem, state: State) -> Bools:
    """By option, whether f is defined on the state's set with that option added."""
    if problem.has(Property.SUBMODULAR):
        owner = np.arange(len(problem.options))
    else:
        owner = problem.packing.slot
    free = np.ones(owner.max(initial=-1) + 1, dtype=bool)
    free[owner[state.chosen]] = False
    return free[owner]


def _touching(state: State, picks: Ints, gains: Floats, losses: Floats) -> Majorant:
    """f(T) ≤ f(S) + the gains of T∖S − the losses of S∖T."""
    weights = gains.copy()
    weights[picks] = losses
    return Majorant(state.value - float(losses.sum()), weights)
