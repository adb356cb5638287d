"""Picks the rows that best represent a table in a file or a folder."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.core.runtime import overtime, time_left
from bisub.core.selection import ProgressCallback, Selection, Status
from bisub.core.validation import indices
from bisub.solvers.api import maximize
from bisub.subset.problem import SubsetProblem
from bisub.subset.request import SubsetReport, SubsetRequest
from bisub.tables.read.formats import read_table
from bisub.tables.table import Table

_MOST_BYTES_WHOLE = 256 << 20
_SAMPLE = 2000


def pick_subset(
    path: Path,
    request: SubsetRequest,
    *,
    scheduler: str | None = None,
    progress: ProgressCallback = None,
    **reading: Any,
) -> SubsetReport:
    """Pick rows within the limits of the enclosing `call_limits`.

    A large folder is read in blocks on a Dask cluster, unless the request needs all rows at once.

    Args:
        path: A table file, or a folder of Parquet files.
        request: What to pick.
        scheduler: The address of a Dask cluster. With one, Parquet is always read in blocks.
        progress: As for `maximize`.
        reading: The arguments of `read_table`.
    """
    criterion = request.criterion
    settings = criterion.neighbors, criterion.sample, request.gap
    needs_all = settings != (None,) * 3 or time_left() < math.inf or criterion.name == "saturated"
    if scheduler and needs_all:
        raise InputError(
            "`scheduler` takes no `neighbors`, `sample`, `gap`, `time_limit` or saturated objective"
        )
    if scheduler or (path.is_dir() and not needs_all and _is_large(path)):
        from bisub.subset.folder import pick_from_folder

        return pick_from_folder(path, request, scheduler, progress)
    with overtime():  # Reading counts against the limit, but half a table is no use.
        table = read_table(path, **reading)
    problem = SubsetProblem(request, table, lambda job: [job(table)])
    best = _search(request, problem, table, progress)
    return SubsetReport(best, table, best.items, len(table), problem.encoder, problem.notes)


def _search(
    request: SubsetRequest, problem: SubsetProblem, table: Table, progress: ProgressCallback
) -> Selection:
    """Under a time limit, the answer is at least as good as greedy's on a small sample of rows."""
    vectors, criterion = problem.vectors(table), request.criterion
    keep = indices(request.keep, "keep", len(table))
    absent = np.setdiff1d(table.lines.searchsorted(problem.encoder.absent_lines), keep)

    def solve(objective: Objective, rows: Table, **settings: Any) -> Selection:
        constraints = [*problem.count, *(build(rows) for _, build in problem.row_constraints)]
        fill = request.budget is None
        return maximize(objective, *constraints, fill=fill, seed=criterion.seed, **settings)

    fallback, size = keep, max(_SAMPLE, 3 * (request.k or 0) // 2)
    if time_left() < math.inf and size < len(table) - len(absent):
        drawn = np.random.default_rng(criterion.seed).choice(len(table), size, replace=False)
        sample = np.union1d(np.setdiff1d(drawn, absent), keep)
        rows = table.without(np.delete(np.arange(len(table)), sample))
        with overtime():
            small = criterion.objective(vectors[sample], request.k)
            first = solve(small, rows, method="greedy", keep=sample.searchsorted(keep))
        if first.status is Status.INTERRUPTED:
            caveat = f"picks and value are for a random sample of {len(sample):,} rows"
            return first.renumbered(sample).with_bounds().with_caveat(caveat)
        fallback = sample[first.items]
    objective = criterion.objective(vectors, request.k)
    whole = partial(solve, objective, table, keep=keep, exclude=absent, progress=progress)
    best = whole(method=request.method, gap=request.gap)
    if best.status is Status.TIME_LIMIT and len(fallback) >= len(best):
        with overtime():
            is_better = objective.evaluate(fallback) > best.value
        return whole(start=fallback) if is_better else best
    return best


def _is_large(folder: Path) -> bool:
    from bisub.tables.read.parquet_folders import bytes_when_read, list_parquet

    return bytes_when_read(list_parquet(folder).parts, least_per_value=8) > _MOST_BYTES_WHOLE
