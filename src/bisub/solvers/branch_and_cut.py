"""Hands a problem to HiGHS: whole if the objective has a linear model, and otherwise cut by cut."""

import math

import numpy as np
from scipy import sparse

from bisub.core.abilities import Linearizes
from bisub.core.arrays import Bools, Ints, common_unit
from bisub.core.runtime import overtime, time_left
from bisub.solvers.majorants import Majorant, Majorants
from bisub.solvers.milp import Milp
from bisub.solvers.run import Run

_SPAN = 1e5
"""Values are scaled to about this size, far above the absolute tolerances of HiGHS."""
_TOLERANCE = 1e-5


class BranchAndCut:
    """Only `options` can be part of a set that is better than the best so far."""

    def __init__(self, run: Run, options: Ints) -> None:
        problem, objective = run.problem, run.problem.objective
        self._run = run
        picks = np.setdiff1d(np.array(run.best, np.int64), problem.kept)
        self._options = options = np.union1d(options, picks)
        self._scale = _SPAN / max(abs(run.value), abs(run.upper_bound), 1e-300)
        self._seen: set[bytes] = set()
        self._majorants = None
        n, seed = len(options), run.settings.seed
        if isinstance(objective, Linearizes):
            model = objective.linear_model(problem.kept, options)
            self._constant = model.constant
            lower = np.zeros(len(model.value))
            self._milp = Milp(model.value * self._scale, lower, model.upper, n, seed)
            self._milp.add_rows(model.matrix, model.limit)
        else:
            # One more variable stands for the value, and each cut holds it down.
            self._constant = run.value
            value, upper = np.append(np.zeros(n), 1.0), np.append(np.ones(n), 2 * _SPAN)
            self._milp = Milp(value, np.append(np.zeros(n), -np.inf), upper, n, seed)
            self._majorants = Majorants(problem)
            for majorant in [*self._majorants.at([]), *self._majorants.at(run.best)]:
                self.cut(majorant)
        rows, limit = problem.packing.restricted(options, problem.slack).with_slots()
        matrix = sparse.csr_array((rows.amount, rows.column, rows.start), (len(limit), n))
        # HiGHS has one tolerance for all rows, so each is given in shares of its limit.
        unit = np.where(limit > 0, limit, 1.0) / np.clip(limit, 1, 1000)
        self._milp.add_rows(sparse.diags_array(1 / unit) @ matrix, limit / unit)

    def cut(self, majorant: Majorant) -> None:
        if self._majorants:
            row = np.append(-majorant.weights[self._options] * self._scale, 1.0)
            limit = (majorant.constant - self._constant) * self._scale
            self._milp.add_rows(row[None], np.array([limit]))

    def solve(self) -> None:
        run, milp = self._run, self._milp
        run.begin("branch and cut")
        close_enough = max(0.99 * self._negligible(), _TOLERANCE)
        while not run.done:
            n_seen = len(self._seen)
            try:
                start = np.flatnonzero(np.isin(self._options, run.best))
                solved = milp.solve(start, close_enough, self._prove)
            finally:
                self._prove()
                for solution in milp.found[:]:
                    self._examine(solution)
            if not solved or len(self._seen) == n_seen:
                return

    def _negligible(self) -> float:
        """A difference between the model's value and its bound that is not worth closing."""
        run = self._run
        return max(run.problem.objective.value_unit, run.wanted_gap * abs(run.value)) * self._scale

    def _prove(self) -> None:
        if math.isfinite(self._milp.bound):
            bound = self._constant + (self._milp.bound + _TOLERANCE) / self._scale
            self._run.prove(max(bound, self._run.value))

    def _examine(self, solution: Bools) -> None:
        """Offer a solution and cut at it, or forbid it if a constraint that HiGHS lacks does."""
        run, problem = self._run, self._run.problem
        if solution.tobytes() in self._seen:
            return
        self._seen.add(solution.tobytes())
        picks = self._options[solution].tolist()
        if not self._feasible(picks):
            for pick in picks[:]:
                if not self._feasible(rest := [other for other in picks if other != pick]):
                    picks = rest
            circuit = np.isin(self._options, picks).astype(float)
            self._milp.add_rows(circuit[None], np.array([len(picks) - 1.0]))
            return
        with overtime():
            chosen = [*problem.kept.tolist(), *picks]
            run.offer(chosen, problem.objective.evaluate(np.array(chosen, np.int64)))
        for majorant in self._majorants.at(picks) if self._majorants and time_left() > 0 else []:
            self.cut(majorant)

    def _feasible(self, picks: list[int]) -> bool:
        tracker = self._run.problem.tracker()
        for pick in picks:
            if not tracker.allows(pick):
                return False
            tracker.add(pick)
        return True


class LeastCost(BranchAndCut):
    """A linear model turned round: reach `target` at the least cost of the first budget."""

    def __init__(self, run: Run, options: Ints, target: float) -> None:
        super().__init__(run, options)
        problem = run.problem
        costs = problem.budgets[0][self._options]
        self._kept_cost = math.fsum(problem.budgets[0][problem.kept])
        self._cost_unit, self._cost_scale = common_unit(costs), _SPAN / (problem.slack[0] or 1.0)
        least_value = (target - self._constant) * self._scale
        self._milp.require_value(least_value, then_maximize=-costs * self._cost_scale)

    def _negligible(self) -> float:
        return self._cost_unit * self._cost_scale

    def _prove(self) -> None:
        least = (-self._milp.bound - _TOLERANCE) / self._cost_scale
        if self._cost_unit and math.isfinite(least):
            least = math.ceil(least / self._cost_unit - 1e-6) * self._cost_unit
        self._run.least_cost = max(self._run.least_cost, self._kept_cost + least)
