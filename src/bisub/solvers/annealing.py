"""Local search that breaks up part of a set, refills it greedily, and may accept a small loss."""

import math
import random

import numpy as np

from bisub.core.arrays import Floats, Ints
from bisub.core.runtime import checkpoint
from bisub.solvers.run import Run
from bisub.solvers.state import State
from bisub.solvers.workbench import Workbench

_MOVE_WORK = 25_000.0
_NOISE = 0.04
_HOT, _COLD = 0.008, 0.001
"""The loss that a move may bring at the start and at the end, as a share of a typical pick."""
_INSERTIONS = 0.3
_MOST_NEIGHBOURS = 3


class Annealing:
    """Searches among the options of `pool`, from `state`."""

    _leanings: tuple[float, ...] = (0.0, 0.0, 0.2)
    """How strongly a refill may favour the options of the dual's fractional choice."""

    def __init__(self, run: Run, state: State, pool: Ints) -> None:
        problem = run.problem
        self._run = run
        pool = np.setdiff1d(np.union1d(pool, np.array(state.chosen, np.int64)), problem.kept)
        self._bench = Workbench(problem, state, pool)
        self._random = random.Random(int(run.rng.integers(2**63)))
        self._burden = np.ones(len(pool)) if problem.burden is None else problem.burden[pool]
        # Each refill ranks by its own mix of gain and cost, with its own noise.
        powers = run.rng.choice([1.0, 1.0, 0.8, 0.5], (32, 1))
        noise = run.rng.lognormal(0, _NOISE, (32, len(pool)))
        noise *= (run.fractions[pool] + 0.02) ** run.rng.choice(self._leanings, (32, 1))
        self._scales: list[Floats] = list(self._burden**-powers * noise)

    def cool(self, moves: int, until: float, heat: float = 1.0) -> None:
        """Make `moves` moves, or as many as fit before the meter reads `until`, ever stricter."""
        run, bench, meter = self._run, self._bench, self._run.problem.meter
        run.begin("local search")
        if not len(bench.pool):
            return
        self._refill()
        score, started, typical = self._score(), meter.work, self._typical_pick()
        self._accept()
        for move in range(moves):
            if self._done() or meter.work >= until:
                break
            checkpoint()
            meter.work += _MOVE_WORK
            elapsed = max(move / moves, (meter.work - started) / (until - started))
            temperature = heat * typical * _HOT * (_COLD / _HOT) ** elapsed
            self._move()
            if self._score() >= score + temperature * math.log(1 - self._random.random()):
                score = self._score()
                self._accept()
            else:
                bench.roll_back()
            run.report()

    def _score(self) -> float:
        return self._bench.state.value

    def _typical_pick(self) -> float:
        held = np.flatnonzero(self._bench.held)
        return float(np.abs(self._bench.losses(held)).mean()) if len(held) else 0.0

    def _accept(self) -> None:
        self._bench.commit()
        self._run.offer(self._bench.state.chosen, self._bench.state.value)

    def _done(self) -> bool:
        return self._run.done

    def _sated(self) -> bool:
        """Whether a refill should stop although more would fit and gain."""
        return False

    def _move(self) -> None:
        bench, draw = self._bench, self._random
        held = np.flatnonzero(bench.held)
        place = draw.randrange(len(bench.pool))
        if len(held) and (bench.held[place] or draw.random() > _INSERTIONS):
            place = int(draw.choice(held))
            bench.remove(place, *self._held_near(place, draw.randrange(_MOST_NEIGHBOURS + 1)))
            self._refill(avoid=place)
        else:
            self._force_in(place)
            self._refill()

    def _held_near(self, place: int, count: int) -> list[int]:
        near = self._bench.neighbours(place)
        others = [p for p in near[self._bench.held[near]].tolist() if p != place]
        return self._random.sample(others, min(count, len(others)))

    def _force_in(self, place: int) -> None:
        """Add an option, and then drop whatever is in its way that is missed the least."""
        bench = self._bench
        tracker, option = bench.state.tracker, int(bench.pool[place])
        held = np.flatnonzero(bench.held)
        slots = tracker.packing.slot
        bench.remove(*held[slots[bench.pool[held]] == slots[option]].tolist())
        bench.add(place)
        while True:
            held = np.flatnonzero(bench.held)
            excess = held[tracker.in_excess(bench.pool[held])]
            if not len(excess):
                return
            others = excess[excess != place]
            if not len(others):
                bench.remove(place)
                return
            bench.remove(int(others[(bench.losses(others) * self._scale()[others]).argmin()]))

    def _refill(self, avoid: int | None = None) -> None:
        bench, scale = self._bench, self._scale()
        if avoid is not None and not self._sated():
            first = scale.copy()
            first[avoid] = 0.0
            if (place := bench.best_addition(first)) is None:
                return
            bench.add(place)
        while not self._sated() and (place := bench.best_addition(scale)) is not None:
            bench.add(place)

    def _scale(self) -> Floats:
        return self._random.choice(self._scales)
