"""The default method: each stage runs only if those before it have left a gap."""

from bisub.core.abilities import Relaxes
from bisub.core.properties import Property
from bisub.core.selection import Guarantee
from bisub.solvers.bounds import bound_at
from bisub.solvers.branching import branch_and_bound
from bisub.solvers.budget_split import budget_split, splits_are_exact, splits_if_few
from bisub.solvers.dual import Dual
from bisub.solvers.enumeration import count_sets, enumerate_sets
from bisub.solvers.local_search import improve, work_limit
from bisub.solvers.randomized import randomized
from bisub.solvers.run import Run
from bisub.solvers.shape import shape_of

_FEW_SETS = 5_000
_FEW_SETS_OF_FEW_OPTIONS = 70_000
_FEW_OPTIONS = 24
_SHARE_FOR_SPLITS = 0.25
_BRANCHING_WORK, _LEAST_PASS_WORK = 4e5, 8e3
"""Together they allow 50 branches on a small problem, and none on a large one."""
_PROOF_ENOUGH = 0.005
"""Within this gap, a guarantee would say nothing that the bound does not."""


def auto(run: Run) -> Guarantee | None:
    problem = run.problem
    guarantee, dual = search(run, problem.objective.default_gap)
    if dual:
        pass_work = max(problem.objective.gain_work * len(problem.candidates), _LEAST_PASS_WORK)
        branch_and_bound(run, dual, int(run.settings.effort * _BRANCHING_WORK / pass_work))
    return guarantee


def search(run: Run, default_gap: float) -> tuple[Guarantee | None, Dual | None]:
    """Goes on from greedy's answer. Returns the dual too, if one was opened."""
    problem, meter = run.problem, run.problem.meter
    guarantee, dual = run.guarantee, None
    greedy_work, until = meter.work, work_limit(run)
    if not run.done and _is_tiny(run):
        enumerate_sets(run)
        return guarantee, None
    if run.settings.gap is None:
        run.wanted_gap = default_gap
    if run.done:
        return guarantee, None
    if isinstance(problem.objective, Relaxes):
        dual = Dual(run, problem.objective)
    improve(run, until, dual)
    in_doubt = run.settings.target is None and run.gap > max(run.wanted_gap, _PROOF_ENOUGH)
    if in_doubt and not guarantee:
        guarantee = _earn_a_guarantee(run, most_passes=_SHARE_FOR_SPLITS * until / greedy_work)
    if not (dual or run.done):
        bound_at(run, run.best)
    return guarantee, dual


def _is_tiny(run: Run) -> bool:
    few_options = len(run.problem.candidates) <= _FEW_OPTIONS
    most = _FEW_SETS_OF_FEW_OPTIONS if few_options else _FEW_SETS
    return run.settings.effort > 0 and count_sets(run.problem, most) <= most


def _earn_a_guarantee(run: Run, most_passes: float) -> Guarantee | None:
    """Where greedy has none, run an algorithm that does, if that takes few greedy passes."""
    problem = run.problem
    if not problem.has(Property.NON_NEGATIVE | Property.ORTHANT_SUBMODULAR):
        return None
    if not problem.has(Property.MONOTONE):
        return randomized(run) if shape_of(problem).matroids else None
    # Greedy with costs took two passes.
    if splits_are_exact(problem) and splits_if_few(problem, int(2 * most_passes)):
        return budget_split(run)
    return None
