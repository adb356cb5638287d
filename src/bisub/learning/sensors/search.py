"""Chooses which sensors to keep from their past readings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bisub.core.arrays import MatrixLike
from bisub.core.constraints import Constraint
from bisub.core.errors import InputError, unknown
from bisub.core.options import Amounts, by_type
from bisub.learning.columns import ColumnNames, EncodedColumns
from bisub.learning.search import Count, choose, constraints_of
from bisub.learning.sensors.selection import SensorSelection, positions_in, readings_of

# `bisub.learning` offers this too, and can only take it from one of its own modules.
from bisub.linalg.covariance_estimate import estimate_covariance as estimate_covariance
from bisub.objectives.information.gaussian_entropy import GaussianEntropy
from bisub.objectives.information.gaussian_information import GaussianMutualInformation
from bisub.objectives.information.variance_reduction import VarianceReduction

CRITERIA: dict[str, Any] = {
    "variance": VarianceReduction.from_covariance,
    "mutual-information": GaussianMutualInformation,
    "entropy": GaussianEntropy,
}


def select_sensors(
    readings: MatrixLike | Mapping[str, MatrixLike],
    k: Count = None,
    *,
    criterion: str = "variance",
    costs: Amounts | None = None,
    budget: float | None = None,
    keep: ColumnNames = None,
    exclude: ColumnNames = None,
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
        costs: A number, an array by location, or a dict of either by type.
        budget: The most that the sensors may cost.
        keep: Locations that must be chosen, by name or position, or a dict of them by type.
        exclude: Locations that must not be chosen, in the same form.
        overlap: Let a location keep several types.
        constraints: Further ones, such as `Quota`, on the locations.
        method: A solver's name, as in `maximize`.
        seed: Seeds the search.

    Returns:
        The chosen sensors, with a model that predicts the other readings from theirs.

    Raises:
        InputError: The readings or an argument cannot be used.

    Examples:
        >>> rng = np.random.default_rng(0)
        >>> past = rng.normal(size=(100, 2)).repeat(3, axis=1) + rng.normal(0, 0.1, (100, 6))
        >>> best = select_sensors(past, 2)  # There are two rooms, with three sensors in each.
        >>> sorted((best.items // 3).tolist()), best.predict(past[:, best.items]).shape
        ([0, 1], (100, 6))
    """
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    tables = {kind: readings_of(table, kind) for kind, table in by_type(readings).items()}
    first = next(iter(tables.values()))
    if len(shapes := {table.values.shape for table in tables.values()}) > 1:
        raise InputError(f"the readings of every type must have one shape, not {sorted(shapes)}")
    constraints = [*constraints_of(k, _by_location(costs, first), budget), *constraints]
    joint = np.hstack(
        [table.values[:, positions_in(first.names, table)] for table in tables.values()]
    )
    mean, covariance = estimate_covariance(joint)

    totals = covariance.diagonal().reshape(len(tables), -1).sum(axis=1) * len(tables)
    scale = np.repeat(np.where(totals > 0, totals, 1.0) ** -0.5, len(first))
    scaled = covariance * scale * scale[:, None]
    if criterion == "entropy" and (varies := scaled.diagonal() > 0).any():
        # In units this small, every sensor that varies adds entropy, so a budget gets spent.
        scaled /= np.linalg.eigvalsh(scaled[np.ix_(varies, varies)])[0]
    objective = CRITERIA[criterion](scaled, types=tables)
    excluded = _by_type(first.positions(exclude), tables)
    kept = first.positions(keep)
    for kind, silent in zip(tables, np.isnan(mean).reshape(len(tables), -1), strict=True):
        excluded[kind] += np.setdiff1d(
            np.flatnonzero(silent), _by_type(kept, tables)[kind]
        ).tolist()
    settings = {"overlap": overlap, "method": method, "seed": seed}
    best = choose(objective, constraints, keep=kept, exclude=excluded, **settings)
    return SensorSelection(**vars(best), locations=first.names, mean=mean, covariance=covariance)


def _by_location(costs: Any, table: EncodedColumns) -> Any:
    """The costs, with any Series that is labelled by location put in the table's order."""
    if isinstance(costs, Mapping):
        return {kind: _by_location(own, table) for kind, own in costs.items()}
    labelled = hasattr(costs, "loc") and set(table.names) <= set(costs.index)
    return costs.loc[table.names] if labelled else costs


def _by_type(items: Any, types: Mapping[str, object]) -> dict[str, list[int]]:
    """A list for every type, from a dict that may lack some, or from one list for them all."""
    if isinstance(items, dict):
        return {kind: [] for kind in types} | items
    return {kind: list(items) for kind in types}
