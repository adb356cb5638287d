"""Greedy over the duplicated ground set (section 3.1 of the paper)."""

from bisub.core.arrays import Floats, Ints
from bisub.core.selection import Guarantee
from bisub.solvers.bounds import bound_from_gains
from bisub.solvers.guarantees import greedy_guarantee
from bisub.solvers.ranking import Ledger, Ranking
from bisub.solvers.run import Run


def greedy(run: Run) -> Guarantee | None:
    """By gain and, where costs differ, by gain for the cost as well."""
    run.begin("greedy")
    problem = run.problem
    bound_from_gains(run, Ledger(problem, problem.start()))
    for scale in [None] if problem.burden is None else [1 / problem.burden, None]:
        ledger = Ledger(problem, problem.start())
        run.unfinished = ledger.state
        grow(run, ledger, problem.candidates, scale)
        run.unfinished = None
        run.saturated = run.best == ledger.state.chosen
        bound_from_gains(run, ledger)
        if run.settings.target is not None and run.done:
            return None
    return greedy_guarantee(problem)


def saturate(run: Run) -> None:
    """Add to the run's best set, greedily, until nothing that fits would gain."""
    problem = run.problem
    if not (run.saturated or run.reached_target) and len(fitting := problem.fitting(run.best)):
        ledger = Ledger(problem, problem.state_of(run.best))
        scale = None if problem.burden is None else 1 / problem.burden
        grow(run, ledger, fitting, scale, augment=False)
        if ledger.added:  # Even if they are too small to change a float.
            run.adopt(ledger.state.chosen, ledger.state.value)
    run.saturated = True


def grow(
    run: Run, ledger: Ledger, options: Ints, scale: Floats | None = None, augment: bool = True
) -> None:
    """Add the best of `options`, by gain times `scale`, until none fits or gains.

    With a scale and `augment`, every prefix plus its one greatest gain is offered too. That is
    Greedy+Max (Yaroslavtsev, Zhou and Avdiukhin 2020).
    """
    state = ledger.state
    ranking = Ranking(ledger, options, scale)
    by_gain = Ranking(ledger, options) if augment and scale is not None else None
    from_start = len(state.chosen) == len(run.problem.kept) + len(ledger.added)
    try:
        while (
            state.value < run.target
            and (option := ranking.best()) is not None
            and ledger.gains[option] > 0
        ):
            if by_gain and (greatest := by_gain.best()) is not None and greatest != option:
                value = state.value + ledger.gains[greatest]
                if value > run.value:
                    run.offer([*state.chosen, greatest], value)
            ledger.add(option)
            run.report(state.value)
    finally:
        run.offer(state.chosen, state.value, ledger.added if from_start and scale is None else None)
