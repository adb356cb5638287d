"""The solvers by name. A solver reports to its `Run`, and returns the guarantee that it earned."""

from collections.abc import Callable

from bisub.core.errors import unknown
from bisub.core.selection import Guarantee
from bisub.solvers.auto import auto
from bisub.solvers.budget_split import budget_split
from bisub.solvers.continuous import continuous
from bisub.solvers.coordinate import coordinate
from bisub.solvers.exact import exact
from bisub.solvers.greedy import greedy
from bisub.solvers.local_search import local_search
from bisub.solvers.randomized import randomized
from bisub.solvers.run import Run
from bisub.solvers.stochastic import stochastic

Solver = Callable[[Run], Guarantee | None]

METHODS: dict[str, Solver] = {
    "auto": auto,
    "greedy": greedy,
    "stochastic": stochastic,
    "budget-split": budget_split,
    "local-search": local_search,
    "exact": exact,
    "coordinate": coordinate,
    "randomized": randomized,
    "continuous": continuous,
}


def solver_named(method: object) -> Solver:
    if not isinstance(method, str) or method not in METHODS:
        raise unknown("method", method, METHODS)
    return METHODS[method]
