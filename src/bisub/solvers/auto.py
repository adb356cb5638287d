"""The default method: each stage runs only if those before it have left a gap."""

from bisub.core.abilities import Relaxes
from bisub.core.selection import Guarantee
from bisub.solvers.dual import Dual
from bisub.solvers.enumeration import count_sets, enumerate_sets
from bisub.solvers.greedy import greedy
from bisub.solvers.local_search import improve, work_limit
from bisub.solvers.run import Run

_FEW_SETS = 5_000
_FEW_SETS_OF_FEW_OPTIONS = 70_000
_FEW_OPTIONS = 24


def auto(run: Run) -> Guarantee | None:
    guarantee = greedy(run)
    if not run.done:
        search(run)
    return guarantee


def search(run: Run) -> Dual | None:
    """All that follows greedy. Returns the dual, if one was opened."""
    problem = run.problem
    until = work_limit(run)
    cap = _FEW_SETS_OF_FEW_OPTIONS if len(problem.candidates) <= _FEW_OPTIONS else _FEW_SETS
    if run.settings.effort and count_sets(problem, cap) <= cap:
        enumerate_sets(run)
        return None
    if run.settings.gap is None:
        run.wanted_gap = problem.objective.default_gap
    dual = None
    if isinstance(problem.objective, Relaxes) and not run.done:
        dual = Dual(run, problem.objective)
    improve(run, until, dual)
    return dual
