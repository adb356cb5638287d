"""A proved optimum: by enumeration, a linear model or generated cuts, starting from `auto`."""

import math
from dataclasses import replace

from bisub.core.abilities import Linearizes
from bisub.core.arrays import Ints
from bisub.core.errors import InputError
from bisub.core.properties import Property
from bisub.core.selection import Guarantee
from bisub.solvers.auto import search
from bisub.solvers.branching import branch_and_bound
from bisub.solvers.dual import Dual
from bisub.solvers.enumeration import count_sets, enumerate_sets
from bisub.solvers.run import OPTIMAL_GAP, Run

MOST_SETS = 5_000_000
"""The most sets to enumerate. Where gains diminish, few of them are ever evaluated."""
_MOST_BRANCHES = 3000


def exact(run: Run) -> Guarantee | None:
    problem, objective = run.problem, run.problem.objective
    linear = isinstance(objective, Linearizes)
    enumerable = not linear and count_sets(problem, MOST_SETS) <= MOST_SETS
    if not (linear or enumerable or problem.has(Property.ORTHANT_SUBMODULAR)):
        raise InputError(
            f"exact would have to try over {MOST_SETS:,} sets, since the objective is not known to"
            " be submodular; declare that if it holds, or use method='auto'"
        )
    # A better set to start from rules out far more options than the search for it costs.
    if linear and run.settings.target is None:
        run.settings = replace(run.settings, effort=5 * run.settings.effort)
    guarantee, dual = search(run, default_gap=0.0)
    if not run.done and enumerable:
        enumerate_sets(run)
    elif not run.done:
        _branch_and_cut(run, dual)
    if run.gap <= OPTIMAL_GAP:
        return Guarantee(1.0, False, "exact search")
    return guarantee


def _branch_and_cut(run: Run, dual: Dual | None) -> None:
    from bisub.solvers.branch_and_cut import BranchAndCut, LeastCost

    if dual:
        dual.improve(rounds=200, until=math.inf)
        branch_and_bound(run, dual, _MOST_BRANCHES)
    if run.done:
        return
    objective, target = run.problem.objective, run.settings.target

    def contenders(value: float) -> Ints:
        return dual.contenders(value) if dual else run.problem.candidates

    if target is not None and isinstance(objective, Linearizes):
        LeastCost(run, contenders(target), target).solve()
        return
    solver = BranchAndCut(run, contenders(run.value + 0.999 * objective.value_unit))
    if dual:
        solver.cut(dual.majorant)
    solver.solve()
