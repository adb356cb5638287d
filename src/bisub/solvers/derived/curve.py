"""The best selection for each of several budgets."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from bisub.core.arrays import Ints
from bisub.core.selection import Selection, Status


def budget_curve(
    search: Callable[[float, Ints], Selection],
    budgets: Sequence[float],
    budget: float,
    known: Selection,
    worth: Callable[[Selection], float] = lambda selection: selection.value,
) -> dict[float, Selection]:
    """Solve for each budget from its neighbour's answer, down from a known one and then up.

    Args:
        search: Returns the best selection for a budget, given the options to start from.
        budgets: The other budgets.
        budget: The budget of `known`.
        known: A selection that has been found already.
        worth: What must never go down along the curve.

    Returns:
        The selections by budget, lowest first. Some are missing if a search was cut short.
    """
    found = {budget: known}
    below = sorted((each for each in budgets if each < budget), reverse=True)
    above = sorted(each for each in budgets if each > budget)
    for neighbour, each in [*pairwise([budget, *below]), *pairwise([budget, *above])]:
        if (selection := search(each, found[neighbour].options)).status.cut_short:
            break
        found[each] = selection
    for lower, higher in pairwise(sorted(found)):
        if worth(found[higher]) < worth(found[lower]):
            better = found[lower].with_bounds(found[higher].upper_bound)
            found[higher] = better.with_status(Status.FINISHED)
    return dict(sorted(found.items()))
