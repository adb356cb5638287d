"""The ratio that a finished algorithm has proved, under exactly its preconditions."""

import math

from bisub.core.constraints import AtMost
from bisub.core.properties import Property
from bisub.core.selection import Guarantee
from bisub.solvers.problem import Problem


def greedy_guarantee(problem: Problem) -> Guarantee | None:
    counts_only = all(isinstance(c, AtMost) and isinstance(c.k, int) for c in problem.constraints)
    no_rivals = problem.overlap or problem.options.one_an_item
    if problem.has(Property.POLYMATROID) and counts_only and no_rivals:
        return Guarantee(1 - 1 / math.e, False, "Nemhauser, Wolsey and Fisher 1978")
    return None
