"""The four siting problems, each as an objective and constraints for the shared solvers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, Ints, common_unit, real_number
from bisub.core.constraints import AtMost, Budget, Constraint
from bisub.core.errors import InputError, Unreachable
from bisub.core.selection import Progress, Selection, Status
from bisub.objectives.covering.coverage import Coverage
from bisub.objectives.covering.runs import Runs
from bisub.objectives.similarity.facility_location import FacilityLocation
from bisub.siting.network import Network
from bisub.siting.result import Goal, Siting
from bisub.solvers.cheapest import cheapest
from bisub.solvers.maximize import maximize

_EFFORT = 3.0
"""Sites are dear and their tables small, so the search may work longer than usual."""
_PENALTIES = (2.0, 1e2, 1e5)
"""What a client that must be served counts for when it is not, in greatest distances."""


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
    **search: Any,
) -> Siting:
    """Choose at most `k` sites, in all or by type, that cost at most `budget`.

    With a `radius`, they cover the most weight. With a radius and neither limit, or with a share
    of the weight as `coverage`, they are the cheapest that cover. Without a radius, they have the
    least total distance or mean impact.

    Args:
        unserved: The distance or impact of a client that no site serves, if none is given.
        keep: Sites, by name, that are open already. They count against the limits.
        search: Arguments of `maximize`. A `gap` is in the terms of the result.
    """
    if radius is not None and network.distance is None:
        raise InputError("a radius needs a column of distances")
    radius = None if radius is None else real_number(radius, "radius")
    k = network.usual_k if k is None and budget is None and radius is None else k
    limited = [*constraints, *([] if k is None else [AtMost(k)])]
    if budget is not None:
        if network.costs is None:
            raise InputError("a budget needs a column of costs")
        limited.append(Budget(budget, _costs_by_type(network)))
    search.setdefault("effort", _EFFORT)
    search |= {"keep": network.site_numbers(keep), "exclude": network.site_numbers(exclude)}
    covering = radius is not None or network.distance is None
    if not covering and (coverage is not None or not limited):
        raise InputError(
            "give a number of sites (-k) or a budget, or a radius within which to cover"
        )
    if not covering:
        return _least_distance(_with_unserved(network, unserved), limited, search)
    if limited and coverage is None:
        best = maximize(_coverage(network, radius, network.weights), *limited, **search)
        return Siting(network, Goal.COVERED, best, radius)
    return _cheapest_cover(network, radius, 1.0 if coverage is None else coverage, limited, search)


def _coverage(network: Network, radius: float | None, weights: Floats) -> Coverage:
    links = network.links_within(radius)
    links = links[np.lexsort((network.client[links], network.option[links]))]
    start = np.searchsorted(network.option[links], np.arange(len(network.options) + 1))
    runs = Runs.from_members(start, network.client[links], len(weights))
    return Coverage.from_runs(network.options, runs, weights)


def _cheapest_cover(
    network: Network, radius: float | None, share: float, limited: list[Constraint], search: Any
) -> Siting:
    if real_number(share, "coverage") > 1:
        raise InputError(f"coverage is a share of at most 1, such as 0.95, not {share!r}")
    weights = network.weights if share < 1 else np.ones(len(network.clients))
    cover, target = _coverage(network, radius, weights), share * float(weights.sum())
    cost = 1 if network.costs is None else _costs_by_type(network)
    try:
        best = cheapest(cover, target, *limited, cost=cost, **search)
    except Unreachable as error:
        left = np.flatnonzero(network.nearest(error.best.options, radius)[0] < 0)
        raise InputError(
            f"found no sites that cover {share * 100:g}%: the best leave out {len(left)} of"
            f" {len(weights)} clients, such as {network.clients[left[0]]!r}"
        ) from error
    reached = best.value >= target * (1 - 1e-12)
    return Siting(network, Goal.COST, best, radius, complete=reached)


def _least_distance(network: Network, limited: list[Constraint], search: Any) -> Siting:
    """A client that must be served has a penalty instead, so a bound holds for the true problem."""
    assert network.distance is not None and network.unserved is not None
    goal = Goal.IMPACT if network.is_impact else Goal.DISTANCE
    if callable(report := search.get("progress")):
        unit = -(float(network.weights.sum()) or 1.0) if network.is_impact else -1.0
        search["progress"] = lambda p: report(Progress(p.stage, p.value and p.value / unit))
    must_serve = np.isnan(network.unserved)
    greatest = float(network.distance.max(initial=0)) or 1.0
    for penalty in _PENALTIES:
        ceilings = np.where(must_serve, penalty * greatest, network.unserved)
        best: Selection = maximize(_nearness(network, ceilings), *limited, **search)
        left = np.flatnonzero(np.isnan(network.nearest(best.options)[1]) & (network.weights > 0))
        if not len(left) or not len(best) or best.status in (Status.TIME_LIMIT, Status.INTERRUPTED):
            return Siting(network, goal, best, complete=not len(left))
    raise InputError(
        f"found no sites that reach every client: the best leave out {len(left)}, such as"
        f" {network.clients[left[0]]!r}; allow more sites, or give --unserved"
    )


def _nearness(network: Network, ceilings: Floats) -> FacilityLocation:
    """Its value is minus the total distance, so that its gap is the one that the user means."""
    assert network.distance is not None
    shape = len(network.options), len(network.clients)
    savings = ceilings[network.client] - network.distance
    places: Ints = network.option * shape[1] + network.client
    if 4 * len(places) > shape[0] * shape[1]:
        rows: Any = np.zeros(shape)
        np.maximum.at(rows.ravel(), places, savings)
    else:
        from scipy import sparse

        order = np.argsort(-savings)[: np.count_nonzero(savings > 0)]
        best = order[np.unique(places[order], return_index=True)[1]]
        rows = sparse.csr_array((savings[best], np.divmod(places[best], shape[1])), shape)
    at_empty = -float((network.weights * ceilings).sum())
    objective = FacilityLocation.from_rows(network.options, rows, network.weights, at_empty)
    unit = common_unit(np.append(network.distance, ceilings)) * common_unit(network.weights)
    objective.value_unit = unit
    return objective


def _with_unserved(network: Network, default: float | None) -> Network:
    given = np.full(len(network.clients), np.nan) if network.unserved is None else network.unserved
    if default is not None:
        given = np.where(np.isnan(given), real_number(default, "unserved"), given)
    return replace(network, unserved=given)


def _costs_by_type(network: Network) -> dict[str, Floats]:
    options = network.options
    table = np.zeros((len(options.types), options.n_items))
    table[options.type, options.item] = network.costs
    return dict(zip(options.types, table, strict=True))
