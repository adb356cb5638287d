"""Runs the solvers on a model, and turns their selections into plans."""

import math
from dataclasses import dataclass
from typing import Any

from bisub.core.constraints import Budget
from bisub.core.selection import Selection
from bisub.placement.model import Model
from bisub.placement.result import Placement
from bisub.solvers.maximize import maximize
from bisub.solvers.request import Reporter


@dataclass(frozen=True, eq=False)
class Search:
    """`settings` are passed to the solvers."""

    model: Model
    settings: dict[str, Any]

    def within(self, budget: float, progress: Reporter = None, **changes: Any) -> Placement:
        model = self.model
        selection = maximize(
            model.objective,
            Budget(budget, model.cost),
            *model.constraints,
            keep=model.keep,
            progress=progress,
            **(self.settings | changes),
        )
        return self._plan(selection, budget=budget)

    def reaching(self, target: float, progress: Reporter = None) -> Placement:
        raise NotImplementedError

    def curve(self, plan: Placement, points: int, progress: Reporter) -> list[Placement]:
        return [plan]

    def _plan(
        self, selection: Selection, budget: float | None = None, target: float | None = None
    ) -> Placement:
        model = self.model
        sensors = tuple(map(model.sensor, selection.options.tolist(), selection.gains.tolist()))
        covered_area, coverage = model.covered(selection.options)
        bound = selection.upper_bound
        return Placement(
            sensors=sensors,
            cost=math.fsum(sensor.cost for sensor in sensors),
            covered_area=covered_area,
            coverage=coverage,
            upper_bound=None if bound is None else max(model.share(bound), coverage),
            lower_bound=selection.lower_bound,
            budget=budget,
            target=target,
            selection=selection,
            search=self,
        )
