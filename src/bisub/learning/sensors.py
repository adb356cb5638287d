"""Chooses which sensors to keep from their past readings, and predicts the others from them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bisub.core.arrays import Floats, refuse
from bisub.core.constraints import Constraint
from bisub.core.errors import InputError, unknown
from bisub.core.options import ONLY_TYPE, by_type
from bisub.core.selection import Selection
from bisub.learning.covariance import estimate_covariance, filled_in
from bisub.learning.encoding import Columns
from bisub.learning.limits import Count, choose, limits_of
from bisub.learning.rules import positions
from bisub.objectives.covariances import definite_correlation
from bisub.objectives.gaussian_entropy import GaussianEntropy
from bisub.objectives.gaussian_information import GaussianMutualInformation
from bisub.objectives.variance_reduction import VarianceReduction

CRITERIA: dict[str, Any] = {
    "variance": VarianceReduction.from_covariance,
    "mutual-information": GaussianMutualInformation,
    "entropy": GaussianEntropy,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class SensorSelection(Selection):
    """A `Selection` of locations, with the model that was fitted to the readings."""

    locations: list[Hashable] = field(repr=False)
    """The name of every location: a DataFrame's columns, or else their positions."""
    mean: Floats = field(repr=False)
    covariance: Floats = field(repr=False)
    """Of every location in the first type, then in the second, and so on."""

    @property
    def names(self) -> list[Hashable]:
        return [self.locations[item] for item in self.items]

    def predict(self, readings: Any) -> Any:
        """The readings of every location and type, from those of the chosen sensors.

        Each table has a column for every location, of which only the chosen are read, or just the
        chosen ones in the order of `sets`. NaN is a gap. The result has the form of `readings`.
        """
        tables, size = by_type(readings), len(self.locations)
        if extra := [kind for kind in tables if kind not in self.type_names]:
            raise unknown("type", extra[0], self.type_names)
        seen = [self._chosen_columns(kind, tables.get(kind)) for kind in self.type_names]
        lengths = {len(table) for table in tables.values()}
        if len(lengths) > 1:
            raise InputError("the readings of every type must have the same rows")
        values = np.hstack([part for part in seen if part is not None])
        known = np.concatenate([t * size + items for t, items in enumerate(self.sets.values())])
        predicted = np.hsplit(self._given(values, known), len(self.type_names))
        like = next(iter(tables.values()))
        if hasattr(like, "iloc"):
            predicted = [type(like)(part, like.index, self.locations) for part in predicted]
        by_kind = dict(zip(self.type_names, predicted, strict=True))
        return by_kind if isinstance(readings, Mapping) else by_kind[ONLY_TYPE]

    def _chosen_columns(self, kind: str, table: Any) -> Floats | None:
        items = self.sets[kind]
        if table is None:
            if len(items):
                raise InputError(f"readings has no table for type {kind!r}")
            return None
        columns = _numbers(table, kind)
        if hasattr(table, "columns") and self.locations != list(range(len(self.locations))):
            return columns.values[:, _places([self.locations[i] for i in items], columns)]
        if len(columns) not in (len(self.locations), len(items)):
            raise InputError(
                f"readings has {len(columns)} columns, but needs all {len(self.locations)} or the "
                f"{len(items)} chosen"
            )
        return columns.values[:, items] if len(columns) == len(self.locations) else columns.values

    def _given(self, values: Floats, known: Any) -> Floats:
        among = self.covariance[np.ix_(known, known)]
        spread = np.sqrt(np.where(among.diagonal() > 0, among.diagonal(), np.inf))
        correlation, gaps = definite_correlation(among), np.isnan(values)
        scores = filled_in((values - self.mean[known]) / spread, gaps, correlation)
        slopes = np.linalg.solve(correlation, self.covariance[known] / spread[:, None])
        predicted: Floats = self.mean + scores @ slopes
        predicted[:, known] = np.where(gaps, predicted[:, known], values)
        return predicted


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
    limits = [*limits_of(k, costs, budget), *constraints]
    tables = {kind: _numbers(table, kind) for kind, table in by_type(readings).items()}
    first = next(iter(tables.values()))
    if len(shapes := {table.values.shape for table in tables.values()}) > 1:
        raise InputError(f"the readings of every type must have one shape, not {sorted(shapes)}")
    joint = np.hstack([table.values[:, _places(first.names, table)] for table in tables.values()])
    mean, covariance = estimate_covariance(joint)

    totals = covariance.diagonal().reshape(len(tables), -1).sum(axis=1) * len(tables)
    scale = np.repeat(np.where(totals > 0, totals, 1.0) ** -0.5, len(first))
    objective = CRITERIA[criterion](covariance * scale * scale[:, None], types=tables)
    banned = _by_type(positions(first, exclude), tables)
    kept = positions(first, keep)
    for kind, silent in zip(tables, np.isnan(mean).reshape(len(tables), -1), strict=True):
        banned[kind] += np.setdiff1d(np.flatnonzero(silent), _by_type(kept, tables)[kind]).tolist()
    settings = {"overlap": overlap, "method": method, "seed": seed}
    best = choose(objective, limits, keep=kept, exclude=banned, **settings)
    return SensorSelection(**vars(best), locations=first.names, mean=mean, covariance=covariance)


def _by_type(items: Any, types: Mapping[str, object]) -> dict[str, list[int]]:
    if isinstance(items, dict):
        return {kind: [] for kind in types} | items
    return {kind: list(items) for kind in types}


def _numbers(table: Any, kind: str) -> Columns:
    name = "readings" if kind == ONLY_TYPE else f"readings[{kind!r}]"
    columns = Columns.read(table, name)
    if columns.categorical.any():
        raise InputError(
            f"{name} has text in column {columns.names[columns.categorical.argmax()]!r}"
        )
    refuse(np.isinf(columns.values), columns.values, name, "must be finite, or NaN for a gap")
    return columns


def _places(names: list[Hashable], table: Columns) -> list[int]:
    """Where these locations are in a table, whose columns may be in another order."""
    if names == table.names:
        return list(range(len(names)))
    place = {name: position for position, name in enumerate(table.names)}
    if missing := [name for name in names if name not in place]:
        raise InputError(f"a table of readings has no column {missing[0]!r}")
    return [place[name] for name in names]
