"""Sets of targets, stored as runs of consecutive numbers.

What a sensor sees is a few runs, so a sum over it costs one subtraction of prefix sums per run. A
general sparse set is the case of short runs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel

Spans = NDArray[np.uint32]


class Runs(NamedTuple):
    """Many sets of targets, each stored as runs of consecutive numbers.

    Set `i` owns `spans[start[i] : start[i + 1]]`, which are rows of (first target, one past the
    last). The spans of one set do not overlap, and may come in any order.
    """

    start: Ints
    spans: Spans
    n_targets: int

    @staticmethod
    def from_members(start: Ints, members: Ints, n_targets: int) -> "Runs":
        """From lists of targets laid end to end, which may hold repeats."""
        run_start = np.empty(len(start), np.int64)
        spans = np.empty((len(members), 2), np.uint32)
        targets = members.astype(np.uint32, copy=False)
        _join(start, targets, np.full(n_targets, -1, np.int32), run_start, spans)
        spans.resize((run_start[-1], 2), refcheck=False)
        return Runs(run_start, spans, n_targets)

    def take(self, sets: Ints) -> "Runs":
        """These sets alone, in this order."""
        start = np.concatenate(([0], np.cumsum(self.start[sets + 1] - self.start[sets])))
        spans = np.empty((start[-1], 2), np.uint32)
        _gather(self.start, self.spans, sets, spans)
        return Runs(start, spans, self.n_targets)

    def members(self) -> tuple[Ints, Ints]:
        """The inverse of `from_members`."""
        first, stop = self.spans.astype(np.int64).T
        ends = np.concatenate(([0], np.cumsum(stop - first)))
        return ends[self.start], np.arange(ends[-1]) + np.repeat(first - ends[:-1], stop - first)

    def depth(self, sets: Ints, amounts: Floats | None = None) -> Floats:
        """For each target, how many of `sets` hold it, or the total of their `amounts`."""
        depth = np.zeros(self.n_targets + 1)
        amounts = np.ones(len(sets)) if amounts is None else amounts
        _stack(self.start, self.spans, sets, amounts, depth)
        return depth[:-1]


@kernel
def _join(start: Ints, members: Spans, seen_in: NDArray[np.int32], out: Ints, spans: Spans) -> None:
    count = 0
    out[0] = 0
    for owner in range(len(start) - 1):
        expected = -1
        for entry in range(start[owner], start[owner + 1]):
            target = members[np.uint64(entry)]
            if seen_in[target] == owner:
                continue
            seen_in[target] = owner
            if target != expected:
                spans[count, 0] = target
                count += 1
            expected = target + 1
            spans[count - 1, 1] = expected
        out[owner + 1] = count


@kernel
def _gather(start: Ints, spans: Spans, sets: Ints, out: Spans) -> None:
    count = 0
    for owner in sets:
        for run in range(start[owner], start[owner + 1]):
            out[count, 0], out[count, 1] = spans[run, 0], spans[run, 1]
            count += 1


@kernel
def _stack(start: Ints, spans: Spans, sets: Ints, amounts: Floats, depth: Floats) -> None:
    for position in range(len(sets)):
        amount = amounts[position]
        if amount != 0:
            for run in range(start[sets[position]], start[sets[position] + 1]):
                depth[spans[run, 0]] += amount
                depth[spans[run, 1]] -= amount
    total = 0.0
    for target in range(len(depth)):
        total += depth[target]
        depth[target] = total
