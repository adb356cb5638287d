"""The objectives that compare rows, by the names that the command line gives them."""

from dataclasses import dataclass

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.errors import InputError, unknown
from bisub.core.objective import Objective
from bisub.core.validation import whole_number
from bisub.objectives.concave.feature_based import FeatureBased
from bisub.objectives.concave.saturated_coverage import SaturatedCoverage
from bisub.objectives.similarity.facility_location import FacilityLocation
from bisub.objectives.similarity.graph_cut import GraphCut
from bisub.objectives.similarity.log_determinant import LogDeterminant

OBJECTIVES = ("facility-location", "feature-based", "graph-cut", "log-determinant", "saturated")
METRICS = ("euclidean", "cosine", "rbf", "dot")

_WITH_CLIENTS = ("facility-location", "saturated")
_MOST_PAIRS = 400_000_000
_FEWEST_CLIENTS = 2000


@dataclass(frozen=True)
class Criterion:
    """What makes rows representative.

    Attributes:
        name: One of `OBJECTIVES`.
        metric: One of `METRICS`.
        neighbors: Keep only this many most similar rows for each row.
        sample: The number of rows to represent. By default all, unless they make too many pairs.
        width: That of the metric, if it is not to be fitted to the rows.
        n_picks: The number of rows to be picked, or 0 if that is not known.
    """

    name: str = "facility-location"
    metric: str = "euclidean"
    neighbors: int | None = None
    sample: int | None = None
    width: float | None = None
    n_picks: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in OBJECTIVES:
            raise unknown("objective", self.name, OBJECTIVES)
        if self.metric not in METRICS:
            raise unknown("metric", self.metric, METRICS)
        if self.neighbors is not None and self.name != "facility-location":
            raise InputError("--neighbors applies to facility-location only")
        if self.sample is not None and self.name not in _WITH_CLIENTS:
            raise InputError("--sample applies to facility-location and saturated only")
        if self.sample is not None:
            whole_number(self.sample, "sample", least=1)
        whole_number(self.seed, "seed")

    @property
    def measures_distance(self) -> bool:
        return self.metric in ("euclidean", "rbf") and self.name != "feature-based"

    def objective(
        self, rows: Floats, among: Ints | None = None, most_clients: int | None = None
    ) -> Objective:
        """Its items are the rows `among`, or all, and it represents up to `most_clients` rows."""
        items = rows if among is None else rows[among]
        if self.name == "feature-based":
            return FeatureBased(items)
        if self.name not in _WITH_CLIENTS:
            make = GraphCut if self.name == "graph-cut" else LogDeterminant
            return make(items, self.metric, width=self.width)
        clients = weights = None
        if (size := self._n_clients(len(rows), most_clients or len(rows))) < len(rows):
            drawn = np.random.default_rng(self.seed).choice(len(rows), size, False)
            clients, weights = rows[np.sort(drawn)], np.full(size, len(rows) / size)
        objective: Objective
        if self.name == "saturated":
            share = min((self.n_picks or len(items) / 10) / len(items), 1)
            objective = SaturatedCoverage(items, self.metric, share, clients, weights)
        else:
            objective = FacilityLocation(
                items, self.metric, clients, weights, neighbors=self.neighbors, width=self.width
            )
        if clients is not None:
            facts = "value and bound are" if among is None else "value is"
            note = f"{facts} for a random sample of {size:,} rows, scaled up (--sample)"
            objective.caveat = "; ".join(filter(None, [note, objective.caveat]))
        return objective

    def work(self, n_rows: int, n_items: int, most_clients: int) -> float:
        """What picking from `n_items` of the rows takes, in units that serve only for ratios."""
        if self.name in _WITH_CLIENTS:
            return n_items * self._n_clients(n_rows, most_clients)
        return n_items**2 if self.name == "graph-cut" else n_items

    def _n_clients(self, n_rows: int, most: int) -> int:
        usual = max(_MOST_PAIRS // n_rows, _FEWEST_CLIENTS, 10 * self.n_picks)
        return min(self.sample or usual, most)
