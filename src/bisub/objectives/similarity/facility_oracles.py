"""The oracles of facility location, for a matrix of clients by options."""

from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.kernel import kernel
from bisub.core.objective import Oracle
from bisub.linalg.matrices import DenseMatrix, Matrix, SparseMatrix
from bisub.objectives.similarity.gain_totals import GainTotals, excess
from bisub.objectives.similarity.nearest_two import (
    NearestTwo,
    add_losses,
    release,
    serve,
    serve_from_block,
    serve_from_entries,
)

ROUNDING = 1e-14
"""A kept gain below this share of its first value is what the subtractions have left over."""


def noise_of(matrix: Matrix, weights: Floats) -> float:
    """A gain that float32 alone can make, between one client and two nearly equal options."""
    return 0.1 * matrix.error * float(weights.sum()) / max(len(weights), 1)


class FacilityOracle(Oracle):
    def __init__(self, matrix: Matrix, weights: Floats, at_empty: float) -> None:
        self._matrix = matrix
        self.service = NearestTwo.empty(weights, matrix.floor)
        self._held = np.zeros(matrix.shape[1], dtype=bool)
        self.value = at_empty

    def losses(self, chosen: Ints) -> Floats:
        losses = np.zeros(len(self._held))
        add_losses(self.service[:], losses)
        return losses[chosen]

    def remove(self, option: int) -> None:
        self._held[option] = False
        clients, lost = release(self.service[:], option, self._matrix.floor)
        self.value += self._serve_again(clients) - lost

    @abstractmethod
    def _serve_again(self, clients: Ints) -> float:
        """Offer every chosen option to these clients. Returns the value gained."""

    def copy(self) -> Self:
        twin = copy(self)
        twin.service, twin._held = self.service.copy(), self._held.copy()
        return twin


class SparseOracle(FacilityOracle):
    """Each gain is a short sum, made when it is asked for."""

    _matrix: SparseMatrix

    def gains(self, options: Ints) -> Floats:
        return excess(self._matrix, self.service.weights, self.service.best, options)

    def add(self, option: int) -> None:
        start, clients, values = self._matrix.by_column
        own = slice(start[option], start[option + 1])
        self.value += serve(self.service[:], option, clients[own], values[own])
        self._held[option] = True

    def _serve_again(self, clients: Ints) -> float:
        return serve_from_entries(self.service[:], clients, *self._matrix.by_row, self._held)


class DenseOracle(FacilityOracle):
    """Keeps every gain, and brings them up to date when they are asked for.

    Options with the same vector share the column `copies[option]`, so that their ties are exact.
    """

    def __init__(
        self,
        matrix: Matrix,
        weights: Floats,
        at_empty: float,
        first_tally: Callable[[], GainTotals],
        copies: Ints,
    ) -> None:
        super().__init__(matrix, weights, at_empty)
        self._first_tally, self._copies = first_tally, copies
        self._copies_held = np.zeros(len(copies), np.int64)
        self._clients = np.arange(len(weights), dtype=np.int32)
        self._noise = noise_of(matrix, weights)
        self._wide: GainTotals | None = None
        self._narrow: GainTotals | None = None
        self._narrow_place = self._wide_place = np.arange(len(copies))
        self._credit, self._has_removed = 0.0, False
        self._peaks = np.zeros(len(copies))
        """The greatest gain seen of each column, for want of its first one."""

    def gains(self, options: Ints) -> Floats:
        if self._wide is None and self._avoids_a_pass(options):
            tally, place = self._tally_alone(self._copies[options]), self._narrow_place
            peaks = self._peaks
        else:
            first = self._first_tally()
            tally = self._wide = self._wide or first.copy()
            place, peaks = self._wide_place, first.totals
            if len(options) * 4 < len(place) and self._narrows_to(self._copies[options], tally):
                tally, place = self._narrow or tally, self._narrow_place
            tally.move_to(self.service.best)
        gains = np.empty(len(options))
        _read(
            tally.totals,
            place,
            self._copies,
            self._copies_held,
            peaks,
            self._noise,
            options,
            gains,
        )
        return gains

    def _avoids_a_pass(self, options: Ints) -> bool:
        """Whether these few gains cost far less than computing all the similarities would."""
        return 2 * len(options) <= len(self._copies) and not isinstance(
            self._matrix.at_hand(), DenseMatrix
        )

    def _tally_alone(self, columns: Ints) -> GainTotals:
        """A tally of these columns at the present levels, made without one of all the columns."""
        tally = self._narrow
        if tally is None or self._narrow_place[columns].min(initial=0) < 0:
            tally = self._narrow_to(columns, self._matrix)
        tally.move_to(self.service.best)
        own, self._peaks = self._narrow_columns, self._peaks.copy()
        self._peaks[own] = np.maximum(self._peaks[own], tally.totals)
        return tally

    def _narrow_to(self, columns: Ints, matrix: Matrix) -> GainTotals:
        """A search that takes options back will ask about the held ones, so they come too."""
        held = self._copies[self._held]
        cheap = isinstance(matrix, DenseMatrix) or len(held) <= len(columns)
        columns = np.union1d(columns, held if cheap or self._has_removed else held[:0])
        self._narrow = GainTotals(matrix.narrowed(columns), self.service.weights, self.service.best)
        self._narrow_columns, self._narrow_place = columns, np.full(len(self._held), -1)
        self._narrow_place[columns] = np.arange(len(columns))
        return self._narrow

    def _narrows_to(self, columns: Ints, wide: GainTotals) -> bool:
        """Whether a tally of a few columns serves, as it does a search that keeps to a pool.

        One is built once that costs no more than such questions have made the wide tally work.
        """
        if self._narrow and self._narrow_place[columns].min(initial=0) >= 0:
            return True
        wide_work = wide.work_to(self.service.best)
        if self._credit + wide_work < 1e5 + len(columns) * len(self._clients):
            self._credit += wide_work
            return False
        self._credit -= 1e5 + len(self._narrow_to(columns, wide.matrix).totals) * len(self._clients)
        return True

    def add(self, option: int) -> None:
        column = self._copies[option]
        values = self._matrix.at_hand().column(column)
        self.value += serve(self.service[:], option, self._clients, values)
        self._held[option] = True
        self._copies_held[column] += 1

    def remove(self, option: int) -> None:
        self._copies_held[self._copies[option]] -= 1
        self._has_removed = True
        super().remove(option)

    def _serve_again(self, clients: Ints) -> float:
        chosen = np.flatnonzero(self._held)
        block = self._matrix.at_hand().part(clients, self._copies[chosen])
        return serve_from_block(self.service[:], clients, chosen, block)

    def copy(self) -> Self:
        twin = super().copy()
        twin._copies_held = self._copies_held.copy()
        twin._wide = self._wide and self._wide.copy()
        twin._narrow = self._narrow and self._narrow.copy()
        return twin


@kernel
def _read(
    totals: Floats,
    place: Ints,
    copies: Ints,
    copies_held: Ints,
    first: Floats,
    noise: float,
    options: Ints,
    out: Floats,
) -> None:
    for asked in range(len(options)):
        column = np.uint64(copies[np.uint64(options[asked])])
        gain = totals[np.uint64(place[column])]
        real = (gain > noise + ROUNDING * first[column]) & (copies_held[column] == 0)
        out[asked] = gain if real else 0.0
