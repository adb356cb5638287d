"""Floor that several sensors must see.

Its true worth is not submodular, so the objective gives half marks for one sensor of two. That
keeps the bound valid, but it lets a plan spread out and finish nothing. So the search is run again
on only the part of such floor that is within reach, where finishing is all that is left to gain.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.selection import Selection, Status
from bisub.objectives.covering.coverage import Coverage

STOPPED = Status.INTERRUPTED, Status.TIME_LIMIT

_NEGLIGIBLE = 0.002
_SHARES = 0.5, 0.7, 0.9


def completed(
    objective: Coverage, first: Selection, solve: Callable[[Coverage, Ints], Selection]
) -> Selection:
    """A selection whose finished targets weigh at least as much as those of `first`."""
    weights, times, depth = objective.weights, objective.times, objective.runs.depth

    def finished(selection: Selection) -> float:
        return float(weights[depth(selection.options) >= times].sum())

    def focused(wanted: Bools, start: Ints) -> Selection:
        # The sensor that finishes a target earns its whole weight.
        worth = weights * times * (wanted | (times == 1))
        return solve(Coverage.from_runs(objective.options, objective.runs, worth, times), start)

    if first.status in STOPPED or finished(first) >= (1 - _NEGLIGIBLE) * first.value:
        return first
    best = latest = first
    for share in (*_SHARES, None, None):
        if share:  # What the most important sensors see.
            start = first.options[: round(share * len(first))]
            latest = focused(depth(start) > 0, start)
        else:
            latest = focused(depth(best.options) >= times - 1, best.options)
        best = max(best, latest, key=finished)
        if latest.status in STOPPED:
            break
    status = latest.status if latest.status in STOPPED else Status.FINISHED
    oracle, values = objective.oracle(), [0.0]
    for option in best.options.tolist():
        oracle.add(option)
        values.append(oracle.value)
    value, bound = objective.evaluate(best.options), first.upper_bound
    gains = np.diff(values)
    return replace(best, value=value, gains=gains, upper_bound=bound, guarantee=None, status=status)
