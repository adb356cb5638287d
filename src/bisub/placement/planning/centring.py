"""Of the sites that would do equally well, gives each ceiling sensor the most central.

A search is as content with a sensor in the corner of a small room as with one in its middle. An
installer is not, and the middle leaves the most margin for errors in the plan.
"""

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.placement.planning.problem import CoverageProblem


def centred(problem: CoverageProblem, chosen: Ints, movable: Bools) -> Ints:
    """`chosen`, with each movable option moved to the middle of the points that need it.

    No option changes its type or its floor, and no sample point loses its cover.
    """
    options, runs, times = (
        problem.objective.options,
        problem.objective.runs,
        problem.objective.times,
    )
    points, chosen, depth = problem.point_positions(), chosen.copy(), runs.depth(chosen)
    x, y = np.ascontiguousarray(problem.positions()[options.item].T)

    def seen_from(option: int) -> Ints:
        return runs.take(np.array([option])).members()[1]

    for position in np.flatnonzero(movable):
        own = chosen[position]
        seen = seen_from(own)
        needed = np.sort(seen[depth[seen] <= times[seen]])
        if not len(needed) or times[needed].max() > 1:  # A pair must not end up side by side.
            continue
        middle = points[needed].mean(axis=0)
        off_centre = (x - middle[0]) ** 2 + (y - middle[1]) ** 2
        nearer = np.flatnonzero(off_centre < off_centre[own])
        free = ~np.isin(options.item[nearer], [*options.item[chosen], *problem.keep])
        nearer = nearer[free & (options.type[nearer] == options.type[own])]
        start, spans, _ = runs.take(nearer)
        held = np.append(0, np.diff(np.searchsorted(needed, spans)).cumsum())
        if len(as_good := nearer[np.diff(held[start]) == len(needed)]):
            chosen[position] = as_good[off_centre[as_good].argmin()]
            depth[seen] -= 1
            depth[seen_from(chosen[position])] += 1
    return chosen
