"""The sites that serve the clients best: the most covered weight, or the least total distance."""

import math
from dataclasses import replace

import numpy as np

from bisub.core.arrays import common_unit
from bisub.core.errors import InputError
from bisub.core.selection import Progress
from bisub.siting.network import Network
from bisub.siting.result import Siting, SitingGoal
from bisub.siting.search.least_penalty import PenaltySearch
from bisub.siting.search.magnitudes import greatest_ordinary
from bisub.siting.search.penalties import Penalties
from bisub.siting.search.solver import SiteSolver

_NEVER = 1e200
"""A distance whose sums could overflow, and which is taken to be infinite."""
_ROUNDING = 1e-15


def most_covered(network: Network, radius: float | None, solver: SiteSolver) -> Siting:
    """Solve the maximal covering problem."""
    links = network.links_within(radius)
    links = links[solver.usable()[network.option[links]]]
    ends = network.option[links], network.client[links]
    # A client that no usable site covers pays nothing, however much it weighs.
    weights = network.weights * (np.bincount(ends[1], minlength=len(network.clients)) > 0)
    penalties = Penalties(network.options, *ends, np.zeros(len(links)), weights, is_coverage=True)
    search = PenaltySearch(penalties, solver)
    search.run(math.inf, lambda _, progress: solver.report(progress))
    siting = Siting(network, SitingGoal.COVERED, search.best, None, radius)
    bound = None
    if search.least_excess is not None:
        bound = (siting.value + max(search.excess - search.least_excess, 0.0)) * (1 + _ROUNDING)
        bound = min(bound, max(float(network.weights.sum()), siting.value))
    return _concluded(siting, siting.value if search.proved else bound, 1.0, solver)


def least_distance(network: Network, solver: SiteSolver) -> Siting:
    """Solve the p-median problem. The network has `unserved`, with NaN where one must be served."""
    assert network.distance is not None and network.unserved is not None
    alone = np.where(network.unserved < _NEVER, network.unserved, np.inf)
    alone[network.weights == 0] = 0.0
    option, client, distance = network.option, network.client, network.distance
    useful = solver.usable()[option] & (distance < np.minimum(alone, _NEVER)[client])
    if not useful.all():
        option, client, distance = option[useful], client[useful], distance[useful]
    unweighted, weights = (
        Penalties(network.options, option, client, distance, alone),
        network.weights,
    )
    excesses = np.append(distance - unweighted.floors[client], alone - unweighted.floors)
    usual = 2 * greatest_ordinary(excesses, len(alone) // 2) * weights
    unit = common_unit(np.append(distance, alone[alone < np.inf])) * common_unit(weights)
    penalties = replace(unweighted.changed(lambda own, c: own * weights[c]), unit=unit)
    floor, divisor = float(penalties.floors.sum()), network.divisor

    def report(top: float, progress: Progress) -> None:
        total = None if progress.value is None else (floor + top - progress.value) / divisor
        solver.report(Progress(progress.stage, total))

    search = PenaltySearch(penalties, solver)
    search.run(usual, report)
    if search.unservable:
        left = np.flatnonzero(np.isinf(penalties.paid(search.best.options)))
        raise InputError(
            f"no choice of sites reaches every client: the best found leave out {len(left)}, such"
            f" as {network.clients[left[0]]!r}; allow more sites, or give `unserved`"
        )
    goal = SitingGoal.IMPACT if network.is_impact else SitingGoal.DISTANCE
    siting = Siting(network, goal, search.best, None, complete=math.isfinite(search.excess))
    bound = None
    if search.least_excess is not None:
        bound = min((floor + search.least_excess) / divisor * (1 - _ROUNDING), siting.value)
    return _concluded(siting, siting.value if search.proved else bound, -divisor, solver)


def _concluded(siting: Siting, bound: float | None, factor: float, solver: SiteSolver) -> Siting:
    """With the bound, and with a selection whose value is `factor` times the true one."""
    best = replace(siting.selection, value=factor * siting.value)
    best = best.with_bounds(bound and factor * bound, gap=solver.arguments["gap"] or 0.0)
    return replace(siting, selection=best.with_status(solver.stopped or best.status), bound=bound)
