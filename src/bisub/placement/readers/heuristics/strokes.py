"""Finds the ink that runs straight."""

import numpy as np

from bisub.core.arrays import Bools, Ints
from bisub.core.kernel import kernel


def straight(ink: Bools, length: float, through: Bools | None = None) -> Bools:
    """The ink on straight runs of at least `length` cells, at any angle, that meet `through`."""
    length = max(length, 3)
    if length > np.hypot(*ink.shape):
        return np.zeros_like(ink)
    margin = int(length / 2) + 3
    # A thin line's pixels stray from the true line, so the walk may use their neighbours.
    path = np.pad(ink, margin)
    path[1:] |= path[:-1]
    path[:, 1:] |= path[:, :-1]
    count = 8 * int(np.clip(length / 5, 2, 16))
    angles = np.arange(count).reshape(4, -1).T.ravel() * np.pi / count  # The axes come first.
    steps = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    steps /= np.abs(steps).max(axis=1, keepdims=True)
    # For each way, the places from `reach` steps behind a cell to as many ahead, as flat offsets.
    # Where all ink is a start, the next start carries a run on.
    reach = int(length) + 1 if through is None else max(*ink.shape, int(length))
    walks = np.arange(-reach, reach + 1)[:, None] * steps[:, None]
    probes, cells = (np.floor(walks + s).astype(np.int64) @ [path.shape[1], 1] for s in (1, 0.5))
    needed = (length / np.hypot(*steps.T)).astype(np.int64)
    starts = np.flatnonzero(np.pad(ink if through is None else ink & through, margin))
    found = np.zeros_like(path)
    _mark_runs(starts, path.ravel(), probes, cells, needed, found.ravel())
    return ink & found[margin:-margin, margin:-margin]


@kernel
def _mark_runs(
    starts: Ints, path: Bools, probes: Ints, cells: Ints, needed: Ints, found: Bools
) -> None:
    middle, last = probes.shape[1] // 2, probes.shape[1] - 1
    for start in starts:
        if found[start]:
            continue
        for way in range(len(needed)):
            # A long enough run has half its length on one side, which rules out most ways.
            half, likely = needed[way] // 2, 0
            for far in (half, -half):
                hits = 0
                for step in (far, far // 2, far // 4):
                    hits += path[np.uint64(start + probes[way, np.uint64(middle + step)])]
                likely += hits == 3
            if not likely:
                continue
            back = front = middle
            while back > 0 and path[start + probes[way, back - 1]]:
                back -= 1
            while front < last and path[start + probes[way, front + 1]]:
                front += 1
            if front - back >= needed[way]:
                for step in range(back, front + 1):
                    found[start + cells[way, step]] = True
                break
