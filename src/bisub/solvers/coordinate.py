"""Coordinate-wise maximization (sections 3.2 and 4.2 of the paper): one type, then the next."""

import numpy as np

from bisub.core.selection import Guarantee
from bisub.solvers.bounds import bound_from_gains
from bisub.solvers.budget_split import maximal_splits, splits_are_exact, start_within
from bisub.solvers.greedy import grow
from bisub.solvers.guarantees import coordinate_guarantee
from bisub.solvers.ranking import Ledger
from bisub.solvers.run import Run


def coordinate(run: Run) -> Guarantee | None:
    """Greedy on each type in turn, within every split of the budget, with each type going first."""
    run.begin("coordinate")
    problem = run.problem
    bound_from_gains(run, Ledger(problem, problem.start()))
    kinds = problem.options.type[problem.candidates]
    of_type = [problem.candidates[kinds == kind] for kind in np.unique(kinds)]
    exact = splits_are_exact(problem)
    scales = [None] if exact or problem.burden is None else [1 / problem.burden, None]
    for split in maximal_splits(problem):
        start = start_within(problem, split)
        for first in range(len(of_type)):
            for scale in scales:
                ledger, best = Ledger(problem, start.copy()), run.value
                for options in of_type[first:] + of_type[:first]:
                    grow(run, ledger, options, scale)
                if run.value > best:
                    run.best_gains = None  # Type by type is no order of importance.
                    bound_from_gains(run, ledger)
    return coordinate_guarantee(problem) if exact else None
