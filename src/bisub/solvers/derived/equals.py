"""The cheapest among selections that are equally good."""

from typing import Any

from bisub.core.constraints import Constraint
from bisub.core.errors import Unreachable
from bisub.core.objective import Objective
from bisub.core.selection import Selection, Status
from bisub.solvers.api import cheapest


def cheapest_equal(
    objective: Objective, best: Selection, *constraints: Constraint, **arguments: Any
) -> Selection:
    """A cheaper selection with the value and the bound of `best`, or else `best` itself.

    `maximize` stops at the first selection that nothing can beat, whatever that costs. The
    `constraints` and `arguments` are those of `cheapest`.
    """
    try:
        found = cheapest(objective, best.value, *constraints, **arguments)
    except Unreachable:
        return best
    if found.status is Status.INTERRUPTED:
        return best.with_status(found.status)
    if found.cost >= best.cost or found.value < best.value * (1 - 1e-12):
        return best
    return found.with_bounds(best.upper_bound).with_status(best.status)
