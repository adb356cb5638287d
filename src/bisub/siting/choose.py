"""The four siting problems, and which of them a caller's arguments ask for."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.constraints import Constraint
from bisub.core.errors import InputError
from bisub.core.runtime import call_limits
from bisub.core.selection import OPTIMAL_GAP, Progress, Status
from bisub.core.validation import real_number
from bisub.siting.cheapest_cover import cheapest_cover
from bisub.siting.job import Job, limits_of
from bisub.siting.least_shortfall import LeastShortfall
from bisub.siting.network import Network
from bisub.siting.result import Goal, Siting
from bisub.siting.shortfall import Shortfall
from bisub.siting.sizes import require_memory_for

_EFFORT = 3.0
"""Sites are dear and their tables small, so the search may work longer than usual."""
_ROUNDING = 1e-15


def choose_sites(
    network: Network,
    k: int | Mapping[str, int] | None = None,
    *constraints: Constraint,
    budget: float | None = None,
    radius: float | None = None,
    coverage: float | None = None,
    unserved: float | None = None,
    keep: Iterable[Any] = (),
    exclude: Iterable[Any] = (),
    time_limit: float | None = None,
    threads: int | None = None,
    **search: Any,
) -> Siting:
    """Choose at most `k` sites, in all or by type, that cost at most `budget`.

    With a `radius`, they cover the most weight. With a radius and neither limit, or with a share
    of the weight as `coverage`, they are the cheapest that cover. Without a radius, they have the
    least total distance or mean impact.

    Args:
        unserved: The distance or impact of a client that no site serves, if none is given.
        keep: Sites, by name, that are open already. They count against the limits.
        time_limit: Seconds for the whole call. A first greedy choice is finished in any case.
        search: Arguments of `maximize`. A `gap` is in the terms of the result.
    """
    if radius is not None and network.distance is None:
        raise InputError("a radius needs a column of distances")
    radius = None if radius is None else real_number(radius, "radius")
    k = network.usual_k if k is None and budget is None and radius is None else k
    kept, excluded = network.site_numbers(keep), network.site_numbers(exclude)
    if both := set(kept) & set(excluded):
        raise InputError(f"site {network.sites[min(both)]!r} is both kept and excluded")
    job = Job(
        network.options,
        [*constraints, *limits_of(network, k, budget, kept)],
        {"effort": _EFFORT, **search, "keep": kept, "exclude": excluded},
    )
    covering = radius is not None or network.distance is None
    if not covering and (coverage is not None or not job.limits):
        raise InputError(
            "give a number of sites (-k) or a budget, or a radius within which to cover"
        )
    require_memory_for(len(network.option), len(network.sites), len(network.clients), built=True)
    with call_limits(threads, time_limit):
        if not covering:
            return _least_distance(_with_unserved(network, unserved), job)
        if job.limits and coverage is None:
            return _most_covered(network, radius, job)
        return cheapest_cover(network, radius, 1.0 if coverage is None else coverage, job)


def _most_covered(network: Network, radius: float | None, job: Job) -> Siting:
    search = LeastShortfall(Shortfall.of_coverage(network, radius, job.usable()), job)
    search.run()
    siting = Siting(network, Goal.COVERED, search.best, None, radius)
    bound = None
    if search.lower is not None:
        bound = (siting.value + max(search.total - search.lower, 0.0)) * (1 + _ROUNDING)
        bound = min(bound, max(float(network.weights.sum()), siting.value))
    return _concluded(siting, bound, search, job)


def _least_distance(network: Network, job: Job) -> Siting:
    goal = Goal.IMPACT if network.is_impact else Goal.DISTANCE
    divisor = (float(network.weights.sum()) or 1.0) if network.is_impact else 1.0
    if callable(report := job.search.get("progress")):
        job = job.but(progress=lambda p: report(Progress(p.stage, p.value and p.value / divisor)))
    shortfall = Shortfall.of_distance(network, job.usable())
    search = LeastShortfall(shortfall, job)
    search.run()
    if search.unservable:
        left = np.flatnonzero(np.isinf(search.terms))
        raise InputError(
            f"no choice of sites reaches every client: the best found leave out {len(left)}, such"
            f" as {network.clients[left[0]]!r}; allow more sites, or give --unserved"
        )
    siting = Siting(network, goal, search.best, None, complete=math.isfinite(search.total))
    bound = None
    if search.lower is not None:
        bound = (shortfall.least_total + search.lower) / divisor * (1 - _ROUNDING)
        bound = min(bound, siting.value)
    return _concluded(siting, bound, search, job)


def _concluded(siting: Siting, bound: float | None, search: LeastShortfall, job: Job) -> Siting:
    """With the bound, and with a selection that speaks of the true problem."""
    siting = replace(siting, bound=siting.value if search.proved else bound)
    gap, status = siting.gap, siting.selection.status
    if search.stopped:
        status = search.stopped
    elif gap is not None and len(siting.selection):
        within = Status.WITHIN_GAP if gap <= (job.search.get("gap") or 0.0) else Status.FINISHED
        status = Status.OPTIMAL if gap <= OPTIMAL_GAP else within
    sign = 1.0 if siting.goal is Goal.COVERED else -siting.divisor
    upper_bound = None if siting.bound is None else sign * siting.bound
    selection = replace(
        siting.selection, value=sign * siting.value, upper_bound=upper_bound, status=status
    )
    return replace(siting, selection=selection)


def _with_unserved(network: Network, default: float | None) -> Network:
    given = np.full(len(network.clients), np.nan) if network.unserved is None else network.unserved
    if default is not None:
        default = real_number(default, "unserved", allow_infinite=True)
        given = np.where(np.isnan(given), default, given)
    return replace(network, unserved=np.where(np.isinf(given), np.nan, given))
