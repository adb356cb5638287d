"""The cheapest sites that cover all the clients, or a share of their weight."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Floats
from bisub.core.errors import InputError, Unreachable
from bisub.core.selection import Selection, Status
from bisub.core.validation import real_number
from bisub.objectives.covering.coverage import Coverage
from bisub.siting.job import STOPPED, Job, coverage_of, reaches
from bisub.siting.magnitudes import is_less, split_of
from bisub.siting.network import Network
from bisub.siting.result import Goal, Siting

_ROUNDING = 1e-12


def cheapest_cover(network: Network, radius: float | None, share: float, job: Job) -> Siting:
    if real_number(share, "coverage") > 1:
        raise InputError(f"coverage is a share of at most 1, such as 0.95, not {share!r}")
    weights = network.weights if share < 1 else np.ones(len(network.clients))
    links = network.links_within(radius)
    cover = coverage_of(network.options, network.option[links], network.client[links], weights)
    target = share * float(weights.sum())
    costs = np.ones(len(network.options)) if network.costs is None else network.costs
    try:
        best = _with_small_costs_mended(cover, target, costs, job)
    except Unreachable as error:
        left = np.flatnonzero(network.nearest(error.best.options, radius)[0] < 0)
        raise InputError(
            f"no choice of sites covers {share * 100:g}%: the best found leave out {len(left)} of"
            f" {len(weights)} clients, such as {network.clients[left[weights[left].argmax()]]!r}"
        ) from error
    complete, bound = reaches(best.value, target), best.lower_bound
    if complete and bound is not None:
        if split_of(costs[best.options]):
            bound *= 1 - _ROUNDING
        elif best.status is Status.OPTIMAL:
            bound = best.cost
    return Siting(network, Goal.COST, best, bound, radius, complete)


def _with_small_costs_mended(cover: Coverage, target: float, costs: Floats, job: Job) -> Selection:
    """Where huge costs cannot be avoided, choose well among the covers that pay the same."""
    first = best = job.cheapest(cover, target, costs)
    for flatten in (True, False):
        split = split_of(costs[best.options])
        if not split or best.status in STOPPED:
            break
        if flatten:
            stand_in = split.flattened(np.minimum(costs, 2 * best.cost))
        else:
            stand_in = np.minimum(costs, 2 * split.small_total)
            stand_in[best.options[costs[best.options] >= split.least_huge]] = 0.0
        found = _with_small_costs_mended(cover, target, stand_in, job)
        status = found.status if found.status in STOPPED else first.status
        if reaches(found.value, target) and is_less(costs[found.options], costs[best.options]):
            cost = math.fsum(costs[found.options])
            best = replace(found, cost=cost, lower_bound=first.lower_bound, upper_bound=None)
        best = replace(best, status=status)
    return best
