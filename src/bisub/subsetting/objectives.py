"""The objectives that compare rows, by the names that the command line gives them."""

import numpy as np

from bisub.core.arrays import Floats, whole_number
from bisub.core.errors import InputError, unknown
from bisub.core.objective import Objective
from bisub.core.runtime import overtime
from bisub.objectives.concave.feature_based import FeatureBased
from bisub.objectives.concave.saturated_coverage import SaturatedCoverage
from bisub.objectives.similarity.facility_location import FacilityLocation
from bisub.objectives.similarity.graph_cut import GraphCut
from bisub.objectives.similarity.log_determinant import LogDeterminant

OBJECTIVES = ("facility-location", "feature-based", "graph-cut", "log-determinant", "saturated")
METRICS = ("euclidean", "cosine", "rbf", "dot")

_MOST_PAIRS = 400_000_000
_FEWEST_CLIENTS = 2000


def check_names(objective: str, metric: str) -> None:
    if objective not in OBJECTIVES:
        raise unknown("objective", objective, OBJECTIVES)
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)


@overtime()
def objective_for(
    rows: Floats,
    name: str,
    metric: str,
    *,
    neighbors: int | None = None,
    sample: int | None = None,
    width: float | None = None,
    n_picks: int = 0,
    seed: int = 0,
) -> Objective:
    """With too many pairs, any row can still be picked, but only a `sample` is represented."""
    check_names(name, metric)
    if neighbors is not None and name != "facility-location":
        raise InputError("--neighbors applies to facility-location only")
    if name not in ("facility-location", "saturated"):
        if sample is not None:
            raise InputError("--sample applies to facility-location and saturated only")
        if name == "feature-based":
            return FeatureBased(rows)
        return (GraphCut if name == "graph-cut" else LogDeterminant)(rows, metric, width=width)
    if sample is None:
        sample = max(_MOST_PAIRS // len(rows), _FEWEST_CLIENTS, 10 * n_picks)
    clients = weights = None
    if whole_number(sample, "sample", least=1) < len(rows):
        drawn = np.random.default_rng(whole_number(seed, "seed")).choice(len(rows), sample, False)
        clients, weights = rows[np.sort(drawn)], np.full(sample, len(rows) / sample)
    objective: Objective
    if name == "saturated":
        share = (n_picks or len(rows) / 10) / len(rows)
        objective = SaturatedCoverage(rows, metric, min(share, 1), clients, weights)
    else:
        objective = FacilityLocation(
            rows, metric, clients, weights, neighbors=neighbors, width=width
        )
    if clients is not None:
        note = f"value and bound are for a random sample of {sample:,} rows, scaled up (--sample)"
        objective.caveat = "; ".join(filter(None, [note, objective.caveat]))
    return objective
