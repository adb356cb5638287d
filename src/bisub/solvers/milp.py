"""A mixed-integer program in HiGHS that takes new rows, and can be stopped at any moment."""

import math
import threading
from collections.abc import Callable
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.runtime import OutOfTime, checkpoint, time_left

_POLL = 0.05
_TIME_TO_STOP = 0.5


class Milp:
    """Maximizes `value @ z`. The first `n_binary` variables are binary."""

    def __init__(
        self, value: Floats, lower: Floats, upper: Floats, n_binary: int, seed: int
    ) -> None:
        self._value, self._n_binary = value, n_binary
        self.bound = math.inf
        """No solution exceeds this."""
        self.found: list[Bools] = []
        """The improving solutions of the last call, the best last."""
        highs = self._highs = highspy.Highs()
        self._set(output_flag=False, threads=1, random_seed=seed % 2**31)
        self._set(mip_rel_gap=0.0, mip_feasibility_tolerance=1e-9)
        columns = np.arange(len(value), dtype=np.int32)
        highs.addVars(len(value), lower, upper)
        highs.changeColsCost(len(value), columns, value)
        highs.changeColsIntegrality(n_binary, columns[:n_binary], np.ones(n_binary, np.uint8))
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        self._stop = threading.Event()
        highs.cbMipImprovingSolution.subscribe(lambda e: self._keep(e.data_out.mip_solution))
        highs.cbMipInterrupt.subscribe(self._check_in)

    def add_rows(self, matrix: Any, limit: Floats) -> None:
        """Require `matrix @ z <= limit`. Columns that the matrix lacks are zero."""
        rows = sparse.csr_array(matrix)
        lower = np.full(len(limit), -np.inf)
        self._highs.addRows(
            len(limit), lower, limit, rows.nnz, rows.indptr, rows.indices, rows.data
        )

    def require_value(self, least: float, then_maximize: Floats) -> None:
        """Make the objective a constraint, and put a function of the binaries in its place."""
        self.add_rows(-self._value[None], np.array([-least]))
        size = len(self._value)
        self._value = np.pad(then_maximize, (0, size - self._n_binary))
        self._highs.changeColsCost(size, np.arange(size, dtype=np.int32), self._value)

    def solve(self, start: Ints, absolute_gap: float, on_wait: Callable[[], object]) -> bool:
        """Search from the solution whose binary ones are `start`. False if there is no optimum."""
        highs, n = self._highs, self._n_binary
        checkpoint()
        self._set(mip_abs_gap=absolute_gap, time_limit=max(time_left(), 1e-3))
        highs.setSolution(n, np.arange(n, dtype=np.int32), np.bincount(start, minlength=n) * 1.0)
        self.found = []
        # On its own thread, so that this one stays free to take Ctrl-C.
        finished = threading.Event()
        threading.Thread(target=self._run, args=[finished]).start()
        try:
            while not finished.wait(_POLL):
                on_wait()
                checkpoint()
        except BaseException:
            self._stop.set()
            finished.wait(_TIME_TO_STOP)
            raise
        status = highs.getModelStatus()
        if status == highspy.HighsModelStatus.kTimeLimit:
            raise OutOfTime
        if status == highspy.HighsModelStatus.kInfeasible:
            self.bound = -math.inf
        if status != highspy.HighsModelStatus.kOptimal:
            return False
        self.bound = min(self.bound, highs.getInfo().mip_dual_bound)
        self._keep(highs.getSolution().col_value)
        return True

    def _run(self, finished: threading.Event) -> None:
        try:
            self._highs.run()
        finally:
            finished.set()

    def _keep(self, solution: Any) -> None:
        self.found.append(np.asarray(solution[: self._n_binary]) > 0.5)

    def _check_in(self, event: Any) -> None:
        self.bound = min(self.bound, event.data_out.mip_dual_bound)
        if self._stop.is_set():
            event.interrupt()

    def _set(self, **options: object) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)
