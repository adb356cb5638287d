"""Upper bounds made from marginal gains."""

from bisub.core.properties import Property
from bisub.solvers.ranking import Ledger
from bisub.solvers.run import Run


def bound_from_gains(run: Run, ledger: Ledger) -> None:
    """For monotone f, OPT ≤ f(S) + the most that gains at S can add up to, with the whole budget.

    Other types of chosen items count too, at their gain before the item was chosen.
    """
    problem = run.problem
    if problem.has(Property.MONOTONE | Property.ORTHANT_SUBMODULAR):
        run.prove(ledger.state.value + problem.capacity(ledger.gains))
