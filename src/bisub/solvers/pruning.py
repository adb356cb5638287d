"""Reverse deletion: takes out of a set every pick that its target can do without."""

import numpy as np

from bisub.solvers.run import Run
from bisub.solvers.state import State


def prune(run: Run, target: float) -> None:
    """Drop picks from the run's best set, the dearest first, while it still reaches `target`."""
    problem = run.problem
    state, costs = problem.state_of(run.best), problem.budgets[0]
    # The oracle's word is taken only where its rounding cannot matter.
    doubt = 10 * run.rounding_error(state.value)
    size = None
    while size != (size := len(state.chosen)):
        picks = np.array(state.chosen[len(problem.kept) :], np.int64)
        losses = state.losses(picks) if len(picks) else np.empty(0)
        order = np.lexsort((losses, -costs[picks]))
        for option in picks[order[losses[order] <= state.value - target + doubt]].tolist():
            if _reaches_without(run, state, option, target, doubt):
                state.remove(option)
                run.adopt(state.chosen, state.value)


def _reaches_without(run: Run, state: State, option: int, target: float, doubt: float) -> bool:
    objective = run.problem.objective
    loss = float(state.losses(np.array([option]))[0])
    if loss == 0 and not objective.absolute_error:
        return True
    if abs(state.value - loss - target) > doubt:
        return state.value - loss > target
    rest = np.array(state.chosen, np.int64)
    return objective.evaluate(rest[rest != option]) >= target
