"""The limits and settings of one siting job, and the calls of the solvers under them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints, common_unit
from bisub.core.constraints import AtMost, Budget, Constraint
from bisub.core.errors import InputError, Unreachable
from bisub.core.objective import Objective
from bisub.core.options import Options
from bisub.core.packing import TOLERANCE, spending_limit
from bisub.core.runtime import overtime, time_left
from bisub.core.selection import Selection, Status
from bisub.core.validation import real_number
from bisub.objectives.covering.coverage import Coverage
from bisub.objectives.covering.runs import Runs
from bisub.siting.network import Network
from bisub.solvers.api import cheapest, maximize
from bisub.solvers.request import Request

STOPPED = (Status.TIME_LIMIT, Status.INTERRUPTED)
ANY_GAP = 0.999
"""A gap so wide that the first cover found will do."""


@dataclass(frozen=True)
class Job:
    """What every search for one choice of sites shares.

    Attributes:
        options: The sites, each in the types that it offers.
        limits: The constraints on the choice.
        search: The other arguments of `maximize`, with `keep` and `exclude` as site numbers.
    """

    options: Options
    limits: list[Constraint]
    search: dict[str, Any]

    def but(self, **search: Any) -> "Job":
        return replace(self, search=self.search | search)

    def usable(self) -> Bools:
        """By option, false where it is excluded or does not fit beside the kept sites."""
        nothing = np.empty(0, np.int64)
        blank = coverage_of(self.options, nothing, nothing, np.ones(1))
        keep, exclude = self.search["keep"], self.search["exclude"]
        with overtime():
            request = Request(blank, keep, exclude, self.search.get("overlap", False))
            problems, complete = request.problems(self.limits)
            if not complete:
                problems = [request.without_keep(self.limits)]
        usable = np.zeros(len(self.options), dtype=bool)
        for problem in problems:
            usable[problem.kept] = usable[problem.candidates] = True
        return usable

    def maximize(self, objective: Objective) -> Selection:
        """Under a time limit, greedy first runs to its end, so that the answer is a whole one."""
        if math.isinf(time_left()):
            return maximize(objective, *self.limits, **self.search)
        with overtime():
            first = maximize(objective, *self.limits, **self.but(method="greedy").search)
        if first.status is Status.INTERRUPTED or self.search.get("method") == "greedy":
            return first
        best = maximize(objective, *self.limits, **self.search)
        if best.status not in STOPPED:
            return best
        bounds = [found.upper_bound for found in (first, best) if found.upper_bound is not None]
        better = first if first.value > best.value else best
        return replace(better, status=best.status, upper_bound=min(bounds, default=None))

    def cheapest(self, cover: Coverage, target: float, costs: Floats) -> Selection:
        """The cheapest cover. It falls short of `target` only if the search was stopped.

        Raises:
            Unreachable: It is proved that nothing within the limits reaches the target.
        """
        try:
            best = self._cheapest(cover, target, costs)
        except Unreachable as error:
            bound = error.best.upper_bound
            if bound is not None and not reaches(bound, target):
                raise
            best = self.but(method="exact")._cheapest(cover, target, costs)
        if best.status is not Status.TIME_LIMIT or reaches(best.value, target):
            return best
        try:
            with overtime():
                quick = self.but(method="greedy", gap=ANY_GAP)._cheapest(cover, target, costs)
        except Unreachable as error:
            quick = replace(error.best, lower_bound=best.lower_bound)
        return quick if quick.status is Status.INTERRUPTED else replace(quick, status=best.status)

    def _cheapest(self, cover: Coverage, target: float, costs: Floats) -> Selection:
        search = {name: given for name, given in self.search.items() if name != "start"}
        # Counted in whole units, the budgets that the search tries are free of rounding.
        unit = common_unit(costs)
        counted = by_type(self.options, np.rint(costs / unit) if unit else costs)
        best = cheapest(cover, target, *self.limits, cost=counted, **search)
        cost = math.fsum(costs[best.options])
        bound = best.lower_bound and best.lower_bound * (unit or 1.0)
        if bound and reaches(best.value, target):
            bound = min(bound, cost)
        return replace(best, cost=cost, lower_bound=bound)


def reaches(value: float, target: float) -> bool:
    return value >= target * (1 - TOLERANCE)


def coverage_of(options: Options, option: Ints, client: Ints, weights: Floats) -> Coverage:
    """The weight of the clients that the chosen options cover, where each link is a cover."""
    order = np.argsort(option * len(weights) + client, kind="stable")
    start = np.searchsorted(option[order], np.arange(len(options) + 1))
    return Coverage.from_runs(
        options, Runs.from_members(start, client[order], len(weights)), weights
    )


def by_type(options: Options, costs: Floats) -> dict[str, Floats]:
    """Costs by option, in the form that the solvers take."""
    table = np.zeros((len(options.types), options.n_items))
    table[options.type, options.item] = costs
    return dict(zip(options.types, table, strict=True))


def limits_of(
    network: Network, k: int | Mapping[str, int] | None, budget: float | None, kept: list[int]
) -> list[Constraint]:
    """The constraints for `k` and `budget`, which the kept sites alone must not break."""
    limits: list[Constraint] = []
    options, n_kept = network.options, len(kept)
    offers = np.flatnonzero(np.isin(options.item, kept))
    if k is not None:
        limits.append(count := AtMost(k))
        if isinstance(count.k, int) and n_kept > count.k:
            raise InputError(
                f"{_kept_text(n_kept)}, but k is {count.k}; kept sites count against k, so to add"
                f" {count.k} new ones give k as {n_kept + count.k}"
            )
        for name, most in count.k.items() if isinstance(count.k, dict) else ():
            others = options.item[offers[options.type[offers] != options.type_number(name)]]
            if (n_bound := n_kept - len(np.unique(others))) > most:
                raise InputError(
                    f"{_kept_text(n_bound)} of type {name!r}, but k for that type is {most};"
                    " kept sites count against k"
                )
    if budget is not None:
        if network.costs is None:
            raise InputError("a budget needs a column of costs")
        budget = real_number(budget, "the budget")
        limits.append(Budget(budget, by_type(options, network.costs)))
        least = np.full(options.n_items, np.inf)
        np.minimum.at(least, options.item[offers], network.costs[offers])
        if (spent := math.fsum(least[kept])) > spending_limit(budget, network.costs):
            raise InputError(
                f"{_kept_text(n_kept)} at a cost of {spent:.15g}, but the budget is"
                f" {budget:.15g}; kept sites count against the budget"
            )
    return limits


def _kept_text(count: int) -> str:
    return f"{count} site is kept" if count == 1 else f"{count} sites are kept"
