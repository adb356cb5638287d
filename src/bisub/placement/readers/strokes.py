"""Measures of ink: which of it runs straight, and the shape of each connected piece."""

from dataclasses import dataclass

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.kernel import kernel
from bisub.placement.masks import Labels, chosen, parts


@dataclass(frozen=True)
class Pieces:
    """The connected pieces of a mask, each measured as the bar with the same second moments."""

    labels: Labels
    area: Ints
    length: Floats
    breadth: Floats

    @classmethod
    def of(cls, mask: Bools) -> "Pieces":
        labels, area = parts(mask, corners=True)
        row, col = np.divmod(np.flatnonzero(mask), mask.shape[1])
        piece = labels[mask]

        def mean(values: Ints) -> Floats:
            return np.bincount(piece, values, area.size) / np.maximum(area, 1)

        y, x = mean(row), mean(col)
        yy, xx, xy = mean(row * row) - y * y, mean(col * col) - x * x, mean(row * col) - x * y
        middle, apart = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        length, breadth = (np.sqrt(12 * np.abs(middle + s * apart) + 1) for s in (1, -1))
        return cls(labels, area, length, breadth)

    def count(self, mask: Bools) -> Ints:
        """How many of each piece's cells are in `mask`."""
        return np.bincount(self.labels[mask], minlength=self.area.size)

    def cells(self, keep: Bools) -> Bools:
        return chosen(self.labels, keep)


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
    starts = np.flatnonzero(np.pad(ink if through is None else ink & through, margin))
    found = np.zeros_like(path)
    _mark_runs(starts, path, steps, (length / np.hypot(*steps.T)).astype(np.int64), found)
    return ink & found[margin:-margin, margin:-margin]


@kernel
def _mark_runs(starts: Ints, path: Bools, steps: Floats, needed: Ints, found: Bools) -> None:
    for start in starts:
        row, col = divmod(start, path.shape[1])
        if found[row, col]:
            continue
        y, x = row + 1.0, col + 1.0
        for way in range(len(steps)):
            dy, dx, half = steps[way, 0], steps[way, 1], needed[way] // 2
            # A long enough run has half its length on one side, which rules out most ways.
            likely = False
            for far in (half, -half):
                likely |= (
                    path[int(y + far * dy), int(x + far * dx)]
                    & path[int(y + (far // 2) * dy), int(x + (far // 2) * dx)]
                )
            if not likely:
                continue
            ahead = behind = 1
            while path[int(y + ahead * dy), int(x + ahead * dx)]:
                ahead += 1
            while path[int(y - behind * dy), int(x - behind * dx)]:
                behind += 1
            if ahead + behind - 2 >= needed[way]:
                for step in range(1 - behind, ahead):
                    found[int(y + step * dy - 0.5), int(x + step * dx - 0.5)] = True
                break
