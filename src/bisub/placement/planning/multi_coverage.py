"""The search for floor that several sensors must see.

The area that enough sensors see is not submodular. The solvers therefore work on a relaxation, in
which one sensor of two earns half, and that proves the bounds. Its best plans spread out and finish
little, so the plan itself comes from simulated annealing on the true area.
"""

from collections.abc import Iterator

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.constraints import Budget
from bisub.core.packing import Packing
from bisub.placement.planning import multi_coverage_kernels as kernels
from bisub.placement.planning.problem import CoverageProblem

_CURVES = 4
_MOVES_PER_SENSOR, _FEWEST_SENSORS = 1_500, 8
_MOVES_PER_OPTION = 50
_MOST_WORK = 6e7
"""At an effort of 1, the moves times the sample points in a view."""
_LEAST_ROUNDS, _WORK_PER_ROUND = 24, 2e6
_HOT, _COLD = 0.05, 0.002
"""The first and last temperature, as shares of what one sensor covers."""
_CREDIT_POWERS = 1.0, 2.0, 0.5
"""A point that lacks `n` sensors draws the next one by `n ** -power` of its weight."""


class MultiCoverageSearch:
    """Simulated annealing on the weight of the sample points that enough sensors see."""

    def __init__(self, problem: CoverageProblem) -> None:
        self._problem, objective = problem, problem.objective
        # The budget is row 0. Its limit is set for each search.
        constraints = [Budget(0, problem.cost), *problem.constraints]
        packing = Packing.compile(objective.options, constraints, overlap=False)
        self._limits = packing.limit
        block = 1 << kernels.BLOCK
        self._padding = 0, block - len(objective.weights) % block
        weight = np.ceil(objective.weights / problem.job.total * 2.0**48).astype(np.int64)
        position = problem.positions()
        order = _z_orders(position)[:, objective.options.item].argsort(axis=1, kind="stable")
        self._job = kernels.AnnealingJob(
            objective.runs.start,
            objective.runs.spans,
            np.pad(weight, self._padding),
            objective.options.item,
            problem.prices,
            position,
            *packing.by_option,
            np.ascontiguousarray(order),
            np.ascontiguousarray(order.argsort(axis=1)),
        )

    def improvements(self, start: Ints, budget: float, effort: float, seed: int) -> Iterator[Ints]:
        """The best plan within `budget` after each short round, from what fits of `start`."""
        job, kept, rng = self._job, self._problem.kept_options, np.random.default_rng(seed)
        state = self._state_of(start, budget)
        group = min(int(self._problem.objective.times.max()), kernels.MOST_CHANGED)
        size = max(int(state.sizes[0]), 1)
        view = 100 + self._problem.objective.runs.depth(start).sum() / max(len(start), 1)
        thorough = min(
            _MOVES_PER_SENSOR * max(size, _FEWEST_SENSORS), _MOVES_PER_OPTION * len(job.site)
        )
        moves = effort * min(thorough, _MOST_WORK / view)
        rounds = max(_LEAST_ROUNDS, int(moves * view / _WORK_PER_ROUND))
        lacking = np.arange(1.0, group + 1)
        for turn, heat in enumerate(np.geomspace(_HOT, _COLD, rounds)):
            power = _CREDIT_POWERS[turn % len(_CREDIT_POWERS)]
            credit = np.append(0, np.ceil(4096 * lacking**-power)).astype(np.int64)
            scale = state.value[1] / (state.sizes[1] + len(kept) or 1)
            length = max(int(moves / rounds), min(4 * size, int(_WORK_PER_ROUND / view)), 20)
            kernels.anneal(
                job, state, credit, heat * scale, length, group, int(rng.integers(2**32))
            )
            yield np.concatenate([kept, state.best[: state.sizes[1]]])

    def _state_of(self, start: Ints, budget: float) -> kernels.AnnealingState:
        job, problem = self._job, self._problem
        n_sites, n_blocks = len(job.position), len(job.weight) >> kernels.BLOCK
        state = kernels.AnnealingState(
            chosen=np.zeros(n_sites, np.int64),
            best=np.zeros(n_sites, np.int64),
            sizes=np.zeros(2, np.int64),
            value=np.zeros(2, np.int64),
            missing=np.pad(problem.objective.times, self._padding).astype(np.int64),
            slack=np.append(budget * (1 + 1e-12), self._limits[1:]),
            taken=np.zeros(n_sites, dtype=bool),
            within=np.zeros_like(job.weight),
            before=np.zeros(n_blocks, np.int64),
            block_credit=np.zeros(n_blocks, np.int64),
            stale=np.ones(n_blocks, dtype=bool),
        )
        for option in problem.kept_options.tolist():
            kernels.change(job, state, option, 1)
        for option in start.tolist():
            if kernels.fits(job, state, option):
                kernels.change(job, state, option, 1)
                state.chosen[state.sizes[0]] = option
                state.sizes[0] += 1
        state.best[:], state.sizes[1], state.value[1] = state.chosen, state.sizes[0], state.value[0]
        return state


def _z_orders(position: Floats) -> Ints:
    """Each site's number along several Z-order curves, shifted so that their seams differ."""
    scaled = (position - position.min(axis=0)) / (np.ptp(position, axis=0).max() or 1)
    shifts = np.random.default_rng(0).random((_CURVES, 1, 2))
    cells = ((scaled + shifts) * 2**19).astype(np.int64)
    woven = np.zeros_like(cells)
    for bit in range(20):
        woven |= (cells >> bit & 1) << 2 * bit
    return np.asarray(woven[..., 0] | woven[..., 1] << 1)
