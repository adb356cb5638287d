"""The cheapest sites that cover all the clients, or a share of their weight."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError, Unreachable
from bisub.core.selection import Selection, Status
from bisub.core.validation import real_number
from bisub.objectives.covering.coverage import Coverage
from bisub.siting.network import Network
from bisub.siting.result import Siting, SitingGoal
from bisub.siting.search.magnitudes import huge_terms, is_less
from bisub.siting.search.solver import SiteSolver, coverage_of, reaches

_ROUNDING = 1e-12


def cheapest_cover(
    network: Network, radius: float | None, share: float, solver: SiteSolver
) -> Siting:
    """Solve the set covering problem or, if `share` is under 1, the partial one."""
    if real_number(share, "coverage") > 1:
        raise InputError(f"coverage is a share of at most 1, such as 0.95, not {share!r}")
    weights = network.weights if share < 1 else np.ones(len(network.clients))
    links = network.links_within(radius)
    cover = coverage_of(network.options, network.option[links], network.client[links], weights)
    target = share * float(weights.sum())
    costs = np.ones(len(network.options)) if network.costs is None else network.costs
    try:
        first = solver.cheapest(cover, target, costs, progress=solver.report)
    except Unreachable as error:
        left = np.flatnonzero(network.nearest(error.best.options, radius)[0] < 0)
        raise InputError(
            f"no choice of sites covers {share * 100:g}%: the best found leave out {len(left)} of"
            f" {len(weights)} clients, such as {network.clients[left[weights[left].argmax()]]!r}"
        ) from error
    best = _with_small_costs_lowered(first, cover, target, costs, solver)
    complete, bound = reaches(best.value, target), first.lower_bound
    if complete and bound is not None:
        if huge_terms(costs[best.options]):
            bound *= 1 - _ROUNDING
        elif first.status is Status.OPTIMAL:
            bound = best.cost
    if best is not first:
        best = best.with_bounds(lower_bound=bound).with_status(solver.stopped or first.status)
    return Siting(network, SitingGoal.COST, best, bound, radius, complete)


def _with_small_costs_lowered(
    best: Selection, cover: Coverage, target: float, costs: Floats, solver: SiteSolver
) -> Selection:
    """Where huge costs cannot be avoided, choose well among the covers that pay the same.

    One search scales them down, and a second makes the huge sites that were chosen free.
    """
    for scale_down in (True, False):
        if solver.stopped or not (huge := huge_terms(costs[best.options])):
            break
        if scale_down:
            stand_in = huge.scaled_down(np.minimum(costs, 2 * best.cost))
        else:
            stand_in = np.minimum(costs, 2 * huge.rest)
            stand_in[best.options[costs[best.options] >= huge.least]] = 0.0
        found = solver.cheapest(cover, target, stand_in, start=best.options)
        found = _with_small_costs_lowered(found, cover, target, stand_in, solver)
        if reaches(found.value, target) and is_less(costs[found.options], costs[best.options]):
            best = replace(found, cost=math.fsum(costs[found.options]))
    return best
