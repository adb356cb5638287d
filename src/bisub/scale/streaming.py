"""One pass over batches of rows, in memory that does not grow with their number."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.arrays import Ints
from bisub.core.dependence import BlockDependence
from bisub.core.errors import InputError
from bisub.core.objective import Objective
from bisub.core.options import Items
from bisub.core.properties import Property
from bisub.core.runtime import call_limits
from bisub.core.selection import Progress, ProgressCallback, joined_caveats
from bisub.core.validation import whole_number
from bisub.scale.blocks import Block, is_table, sample_of
from bisub.scale.dependence import UNSTATED, UNSTATED_CAVEAT, BlocksDisagree, require_no_obstacle
from bisub.scale.job import Job, MakeObjective
from bisub.scale.limits import Limit, Limits
from bisub.scale.result import RowSelection, in_whole
from bisub.scale.sieves import GUARANTEE, Sieves
from bisub.scale.survey import worth_added, worth_alone
from bisub.solvers.settings import checked_settings

_FIRST_ROWS = 2048
_MOST_ENTRIES, _MOST_ROWS = 1 << 21, 1 << 15


def stream(
    make_objective: MakeObjective,
    batches: Iterable[Any],
    *constraints: Limit,
    keep: Items | None = None,
    exclude: Items | None = None,
    fill: bool = False,
    sample: int = 2048,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback = None,
) -> RowSelection:
    """Choose from rows that are seen once. The result has their numbers, and the `rows` too.

    Args:
        make_objective: Makes an objective from some rows, with one item a row.
        batches: Arrays, sparse matrices or DataFrames of any heights. Rows are numbered from 0.
        constraints: On the whole stream, or functions that make a constraint from some rows.
        keep: Row numbers, which may come at any point. The rest is as for `bisub.maximize`.
        sample: How many rows stand for the stream, if the objective has its own rows as clients.
    """
    job = Job(make_objective, Limits(constraints, keep, exclude), "greedy", fill, seed)
    report = checked_settings(None, 1.0, seed, progress).progress
    search = _Search(job, whole_number(sample, "sample", least=1))
    if is_table(batches):
        batches = [batches]
    if not isinstance(batches, Iterable):
        raise InputError(f"batches must be an iterable of matrices, not {batches!r:.60}")
    with call_limits(threads):
        for batch in batches:
            search.read(batch)
            if report:
                report(Progress(f"{search.n_rows:,} rows read"))
        return search.finish()


class _Search:
    """Gathers rows into blocks, so that the answer does not depend on the sizes of the batches.

    Beside the sieves, greedy runs on each block together with its own last picks.
    """

    def __init__(self, job: Job, sample_size: int) -> None:
        self._job, self._sample_size = job, sample_size
        self.n_rows, self._block_end = 0, _FIRST_ROWS
        self._waiting: list[Block] = []
        self._held: list[Block] = []
        self._clients: list[Block] = []
        self._picks: Ints = np.empty(0, np.int64)
        self._sieves: Sieves | None = None

    def read(self, batch: Any) -> None:
        block = Block.numbered(batch, self.n_rows)
        first, stop = self.n_rows, self.n_rows + block.size
        while self.n_rows < stop:
            if self.n_rows == self._block_end:
                self._digest()
            end = min(stop, self._block_end)
            self._waiting.append(block.take(np.arange(self.n_rows, end) - first))
            self.n_rows = end

    def finish(self) -> RowSelection:
        job = self._job
        if not self.n_rows:
            raise InputError("the stream has no rows")
        job.limits.check_rows(self.n_rows)
        if job.dependence is None:
            return in_whole(job.solve(Block.join(self._waiting)))
        self._digest()
        block = Block.join([*self._held, *self._clients])
        objective = job.objective(block)
        if self._sieves:
            start, bound = self._sieves.finish(objective, block, job.limits.kept)
            solved = job.solve(block, objective=objective, start=start)
            known = {"upper_bound": bound, "guarantee": GUARANTEE, "method": "stream: sieves"}
            return in_whole(solved, **known)
        start = (
            block.places(self._picks // (n := len(objective.options.types))) * n + self._picks % n
        )
        solved = job.solve(block, objective=objective, start=start)
        known = {"upper_bound": None, "guarantee": None, "method": "stream: greedy"}
        caveats = [solved.selection.caveat, UNSTATED_CAVEAT if job.dependence is UNSTATED else None]
        if job.dependence.has_clients and solved.block.size:
            alone, added = worth_alone(job, solved), worth_added(job, solved, self._clients[0])
            # Picks were made to suit the sample, so the estimate leans high.
            seen = int((~self._clients[0].holds(solved.numbers)).sum())
            weight = (self.n_rows - solved.block.size) / max(seen, 1)
            known["value"] = alone.value + weight * added.value
            known["gains"] = alone.gains + weight * added.gains
            if weight > 1:
                caveats.append(f"value and gains are estimates from a sample of {seen:,} rows")
        return in_whole(solved, caveat=joined_caveats(*caveats), **known)

    def _digest(self) -> None:
        new, self._waiting = Block.join(self._waiting), []
        if self._job.dependence:
            self._take_in(new, self._job.dependence)
            return
        stated = self._job.objective(new).block_dependence()
        require_no_obstacle(stated)
        if stated:
            # `make_objective` may have made the rows its clients without the objective knowing.
            with suppress(BlocksDisagree):
                self._take_in(new, stated)
                return
        self._take_in(new, UNSTATED)

    def _take_in(self, new: Block, dependence: BlockDependence) -> None:
        first = not self._held
        job = self._job = replace(self._job, dependence=dependence)
        if dependence.has_clients:
            self._clients = [
                sample_of(Block.join([*self._clients, new]), self._sample_size, job.seed)
            ]
        block = Block.join([*self._held, *self._clients, new])
        objective = job.objective(block)
        if dependence.has_clients or dependence.local_properties or not _suits_sieves(objective):
            self._sieves = None
        elif first and (job.limits.total or 0) > len(job.limits.kept):
            self._sieves = Sieves((job.limits.total or 0) - len(job.limits.kept))
        solved = job.solve(block, objective=objective)
        self._picks = in_whole(solved).options
        held = solved.numbers
        if self._sieves:
            barred = np.append(job.limits.kept, job.limits.excluded)
            self._sieves.offer(objective, block, block.places(new.numbers[~new.holds(barred)]))
            held = np.append(held, self._sieves.held)
        self._held = [block.take(block.holds(held))]
        usual = min(_MOST_ENTRIES // max(new.width, 1), _MOST_ROWS)
        if dependence.has_clients:
            usual = self._sample_size // len(objective.options.types)
        self._block_end += max(usual, 2 * solved.block.size, 256)


def _suits_sieves(objective: Objective) -> bool:
    if len(objective.options.types) > 1:
        return False
    at_empty = objective.evaluate(np.empty(0, np.int64))
    known = objective.properties.implied(one_per_item=True, overlap=False, at_empty=at_empty)
    return Property.POLYMATROID in known
