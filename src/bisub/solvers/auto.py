"""The default method."""

from bisub.core.selection import Guarantee
from bisub.solvers.greedy import greedy
from bisub.solvers.run import Run


def auto(run: Run) -> Guarantee | None:
    return greedy(run)
