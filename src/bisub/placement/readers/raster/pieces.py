"""The size and shape of each connected piece of a mask."""

from dataclasses import dataclass

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.placement.geometry.masks import Labels, chosen, parts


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
