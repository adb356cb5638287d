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
    return search(run, run.problem.objective.default_gap)[0]


def search(run: Run, default_gap: float) -> tuple[Guarantee | None, Dual | None]:
    """Returns the dual too, if one was opened."""
    problem = run.problem
    guarantee, dual = greedy(run), None
    until = work_limit(run)
    if not run.done and _is_tiny(run):
        enumerate_sets(run)
        return guarantee, None
    if run.settings.gap is None:
        run.wanted_gap = default_gap
    if not run.done and isinstance(problem.objective, Relaxes):
        dual = Dual(run, problem.objective)
    improve(run, until, dual)
    return guarantee, dual


def _is_tiny(run: Run) -> bool:
    few_options = len(run.problem.candidates) <= _FEW_OPTIONS
    most = _FEW_SETS_OF_FEW_OPTIONS if few_options else _FEW_SETS
    return run.settings.effort > 0 and count_sets(run.problem, most) <= most
