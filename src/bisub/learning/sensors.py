"""Chooses which sensors to keep from their past readings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bisub.core.constraints import Constraint
from bisub.core.errors import InputError, unknown
from bisub.core.options import by_type
from bisub.learning.columns import Columns
from bisub.learning.covariance import estimate_covariance
from bisub.learning.limits import Count, choose, limits_of
from bisub.learning.rules import positions
from bisub.learning.sensor_selection import SensorSelection, places_in, readings_of
from bisub.objectives.information.gaussian_entropy import GaussianEntropy
from bisub.objectives.information.gaussian_information import GaussianMutualInformation
from bisub.objectives.information.variance_reduction import VarianceReduction

CRITERIA: dict[str, Any] = {
    "variance": VarianceReduction.from_covariance,
    "mutual-information": GaussianMutualInformation,
    "entropy": GaussianEntropy,
}


def select_sensors(
    readings: Any,
    k: Count = None,
    *,
    criterion: str = "variance",
    costs: object = None,
    budget: float | None = None,
    keep: Any = None,
    exclude: Any = None,
    overlap: bool = False,
    constraints: Sequence[Constraint] = (),
    method: str = "auto",
    seed: int = 0,
) -> SensorSelection:
    """Choose where to keep which type of sensor, so that the rest can be predicted.

    Args:
        readings: A table whose rows are times and whose columns are locations, with NaN for gaps,
            or a dict of such tables by type. Each type counts alike, whatever its units.
        k: The number of sensors, or a dict of numbers by type.
        criterion: "variance" is the share of all the readings' variance that is explained. The
            others are "mutual-information" and "entropy", in nats.
        costs: A number, an array by location, or a dict of either by type, for `budget`.
        keep: Locations by name or position, or a dict of them by type; likewise `exclude`.
        overlap: Let a location keep several types.
    """
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    tables = {kind: readings_of(table, kind) for kind, table in by_type(readings).items()}
    first = next(iter(tables.values()))
    if len(shapes := {table.values.shape for table in tables.values()}) > 1:
        raise InputError(f"the readings of every type must have one shape, not {sorted(shapes)}")
    limits = [*limits_of(k, _by_location(costs, first), budget), *constraints]
    joint = np.hstack([table.values[:, places_in(first.names, table)] for table in tables.values()])
    mean, covariance = estimate_covariance(joint)

    totals = covariance.diagonal().reshape(len(tables), -1).sum(axis=1) * len(tables)
    scale = np.repeat(np.where(totals > 0, totals, 1.0) ** -0.5, len(first))
    scaled = covariance * scale * scale[:, None]
    if criterion == "entropy" and (varies := scaled.diagonal() > 0).any():
        # In units this small, every sensor that varies adds entropy, so a budget gets spent.
        scaled /= np.linalg.eigvalsh(scaled[np.ix_(varies, varies)])[0]
    objective = CRITERIA[criterion](scaled, types=tables)
    banned = _by_type(positions(first, exclude), tables)
    kept = positions(first, keep)
    for kind, silent in zip(tables, np.isnan(mean).reshape(len(tables), -1), strict=True):
        banned[kind] += np.setdiff1d(np.flatnonzero(silent), _by_type(kept, tables)[kind]).tolist()
    settings = {"overlap": overlap, "method": method, "seed": seed}
    best = choose(objective, limits, keep=kept, exclude=banned, **settings)
    return SensorSelection(**vars(best), locations=first.names, mean=mean, covariance=covariance)


def _by_location(costs: Any, table: Columns) -> Any:
    """A Series that is labelled by location may be in any order."""
    if isinstance(costs, Mapping):
        return {kind: _by_location(own, table) for kind, own in costs.items()}
    labelled = hasattr(costs, "loc") and set(table.names) <= set(costs.index)
    return costs.loc[table.names] if labelled else costs


def _by_type(items: Any, types: Mapping[str, object]) -> dict[str, list[int]]:
    if isinstance(items, dict):
        return {kind: [] for kind in types} | items
    return {kind: list(items) for kind in types}
