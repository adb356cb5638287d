"""One floor of a job: its corrected plan, and the rules that its zones give each cell."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bisub.core.arrays import Bools, Floats, Ints
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.geometry.visibility import Sight
from bisub.placement.spec.regions import Correction, Doors, Zone, corrected


class Floor:
    """One floor of a job, made from those of the job's zones and corrections that are on it.

    Attributes:
        plan: The floor plan, with its doors shut or open and the corrections made.
        zones: The floor cells of each zone.
        from_file: Whether the plan was read from a file. Such a plan has many small cells and some
            noise, so it is sampled and its specks are ignored. Any other is used cell for cell.
    """

    def __init__(
        self,
        name: str,
        plan: FloorPlan,
        zones: Sequence[Zone],
        corrections: Sequence[Correction],
        doors: Doors = "shut",
    ) -> None:
        plan = corrected(plan, name, corrections, doors)
        self.name, self.plan = name, plan
        self.zones = {z: z.cells(plan) & plan.floor for z in zones if z.floor in (None, name)}
        self.from_file = plan.source is not None

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("name", "plan", "zones", "from_file")}

    @cached_property
    def sight(self) -> Sight:
        return Sight(self.plan.opaque)

    @cached_property
    def priority(self) -> Floats:
        return self._rule("priority", 1.0)

    @cached_property
    def seen_by(self) -> Ints:
        return self._rule("seen_by", 1)

    @cached_property
    def mountable(self) -> Bools:
        return self._rule("mount", True)

    @cached_property
    def wanted(self) -> Bools:
        """The floor that needs covering."""
        return np.asarray(self.plan.floor & (self.priority > 0))

    @cached_property
    def n_cells(self) -> int:
        return int(np.count_nonzero(self.plan.floor))

    @cached_property
    def n_wanted(self) -> int:
        return int(np.count_nonzero(self.wanted))

    @cached_property
    def total(self) -> float:
        """The floor's square metres, times their priority."""
        return self.worth(self.plan.floor)

    def worth(self, cells: Bools) -> float:
        """The square metres of some cells, times their priority."""
        weighted = self.has_rule("priority")
        count = self.priority[cells].sum() if weighted else np.count_nonzero(cells)
        return float(count) * self.plan.cell**2

    def has_rule(self, name: str) -> bool:
        return any(getattr(zone, name) is not None for zone in self.zones)

    def _rule(self, name: str, default: float) -> NDArray[Any]:
        if not self.has_rule(name):
            return np.broadcast_to(default, self.plan.shape)
        rule = np.full(self.plan.shape, default)
        for zone, cells in self.zones.items():
            if (value := getattr(zone, name)) is not None:
                rule[cells] = value
        return rule
