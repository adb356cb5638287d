"""RandGreeDi (Barbosa et al. 2015) on Dask: greedy on random blocks, then on their picks."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from bisub.core.dependence import BlockDependence
from bisub.core.options import Items
from bisub.core.selection import Guarantee, ProgressCallback, joined_caveats
from bisub.core.validation import whole_number
from bisub.scale import rounds, survey
from bisub.scale.blocks import Block, is_table, sample_of
from bisub.scale.cluster import Cluster, connected
from bisub.scale.dependence import UNSTATED, UNSTATED_CAVEAT, BlocksDisagree, require_no_obstacle
from bisub.scale.job import Job, MakeObjective, Solved
from bisub.scale.limits import Limit, Limits
from bisub.scale.result import RowSelection, in_whole
from bisub.scale.rounds import Layout
from bisub.scale.sources import Source
from bisub.solvers.settings import checked_settings

_GREEDY = 1 - 1 / math.e
_ROWS_DESCRIBED = 211


def distributed(
    make_objective: MakeObjective,
    data: Any,
    *constraints: Limit,
    keep: Items | None = None,
    exclude: Items | None = None,
    fill: bool = False,
    method: str = "greedy",
    block_rows: int | None = None,
    scheduler: Any = None,
    seed: int = 0,
    progress: ProgressCallback = None,
) -> RowSelection:
    """Choose from rows that stay on a cluster. Items are row numbers; `value` is for all the data.

    Args:
        make_objective: Makes an objective from some rows, with one item a row.
        data: A Dask array or DataFrame, or the path of a folder of Parquet files.
        constraints: On the whole data, or functions that make a constraint from some rows.
        method: The solver of the last round. `keep` and the rest are as for `bisub.maximize`.
        block_rows: About the most rows that one call of `maximize` chooses from.
        scheduler: A Dask client or an address. By default the current client, or this machine.
    """
    job = Job(make_objective, Limits(constraints, keep, exclude), method, fill, seed)
    report = checked_settings(None, 1.0, seed, progress).progress
    if block_rows is not None:
        block_rows = whole_number(block_rows, "block_rows", least=1)
    with connected(scheduler) as client:
        cluster = Cluster(client, report)
        source = data if isinstance(data, Source) else Source(_as_table(data), cluster)
        job.limits.check_rows(source.n_rows)
        asking = cluster.task(_describe, cluster.shared(job), source.parts[0])
        ((stated, types, width),) = cluster.compute("reading", [asking])
        most_picks = job.limits.most_picks(types)

        def run(dependence: BlockDependence) -> RowSelection:
            layout = Layout.of(source.n_rows, width, len(types), dependence, most_picks, block_rows)
            if layout.n_blocks == 1:
                return _RandGreeDi(job, cluster, source, layout, types).run()
            require_no_obstacle(dependence)
            checked = replace(job, dependence=dependence)
            return _RandGreeDi(checked, cluster, source, layout, types).run()

        if stated and stated.obstacle:
            return run(stated)
        if stated:
            # `make_objective` may have made the rows its clients without the objective knowing.
            with suppress(BlocksDisagree):
                return run(stated)
        return run(UNSTATED)


class _RandGreeDi:
    def __init__(
        self, job: Job, cluster: Cluster, source: Source, layout: Layout, types: tuple[str, ...]
    ) -> None:
        self._limits, self._method, self._seed = job.limits, job.method, job.seed
        self._job, self._cluster, self._parts = cluster.shared(job), cluster, source.parts
        self._dependence, self._layout, self._types = job.dependence or UNSTATED, layout, types
        self._most_picks = job.limits.most_picks(types)

    def run(self) -> RowSelection:
        cluster = self._cluster
        firsts, clients = self._first_round()
        if self._layout.n_blocks == 1:
            return in_whole(*cluster.compute("finishing", [cluster.task(rounds.best_of, *firsts)]))
        last, n_rounds = firsts, 1
        while n_rounds == 1 or len(last) > 1:
            n_rounds += 1
            last = self._merge(last, clients, n_rounds)
        # A block's value speaks for the whole only if it does not depend on the block's other rows.
        rivals = [] if self._dependence.has_clients else firsts
        winner = cluster.task(rounds.best_of, *last, *rivals)
        (solved,) = cluster.compute("finishing", [winner])
        known: dict[str, Any] = {"upper_bound": None, "guarantee": None}
        known["method"] = f"distributed: {self._layout.n_blocks} blocks, {n_rounds} rounds"
        if self._dependence is UNSTATED:
            known["caveat"] = joined_caveats(solved.selection.caveat, UNSTATED_CAVEAT)
        if not self._dependence.has_clients:
            known |= self._proofs(solved, n_rounds)
        elif solved.block.size:
            known["value"], known["gains"] = self._worth(solved)
        return in_whole(solved, **known)

    def _first_round(self) -> tuple[list[Any], Any]:
        task, layout, job = self._cluster.task, self._layout, self._job
        size = self._cluster.shared(layout)
        dealt = [task(rounds.deal, job, size, p, nout=layout.n_hands + 2) for p in self._parts]
        *hands, kept, samples = map(list, zip(*dealt, strict=True))
        joined = task(Block.join, kept)
        clients = task(sample_of, task(Block.join, samples), layout.n_clients, self._seed)
        solving = [task(rounds.solve_hand, job, size, shares, joined) for shares in hands]
        *firsts, clients = self._cluster.persist("round 1", [*solving, clients])
        return firsts, clients

    def _merge(self, earlier: list[Any], clients: Any, number: int) -> list[Any]:
        cluster, task = self._cluster, self._cluster.task
        sizes = cluster.compute(f"round {number}", [task(rounds.sizes_of, p) for p in earlier])
        blocks = [
            task(rounds.block_of, picks, place)
            for picks, own in zip(earlier, sizes, strict=True)
            for place in range(len(own))
        ]
        groups = rounds.merges([size for own in sizes for size in own], self._layout.block_rows)
        method = self._method if len(groups) == 1 else "greedy"
        merging = [
            task(rounds.merge, self._job, [blocks[place] for place in group], clients, method)
            for group in groups
        ]
        return cluster.persist(f"round {number}", merging)

    def _worth(self, solved: Solved) -> survey.Worth:
        task, shared = self._cluster.task, self._cluster.shared(solved)
        tasks = [task(survey.worth_added, self._job, shared, part) for part in self._parts]
        tasks.append(task(survey.worth_alone, self._job, shared))
        return survey.Worth.total(self._cluster.compute("valuing", tasks))

    def _proofs(self, solved: Solved, n_rounds: int) -> dict[str, Any]:
        """The bound is f(S) plus the greatest gains at S, as many as the counts allow."""
        counted = self._most_picks < math.inf and not self._dependence.local_properties
        # With several types, a kept row may gain by taking another.
        n_kept = len(self._limits.kept) * (len(self._types) == 1)
        count = int(self._most_picks) - n_kept if counted else 0
        task, shared = self._cluster.task, self._cluster.shared(solved)
        # This pass also confirms that no other row changes the value.
        tasks = [task(survey.greatest_gains, self._job, shared, p, count) for p in self._parts]
        found = self._cluster.compute("bounding", tasks)
        if not counted or any(gains is None for gains in found):
            return {}
        most = float(np.sort(np.concatenate(found))[::-1][:count].sum())
        guarantee = self._guarantee(solved) if n_rounds == 2 else None
        return {"upper_bound": solved.selection.value + most, "guarantee": guarantee}

    def _guarantee(self, solved: Solved) -> Guarantee | None:
        """Two rounds under a count, on a function for which greedy reaches 1 − 1/e."""
        local = solved.selection.guarantee
        plain = self._limits.total is not None and len(self._types) == 1
        if plain and self._method == "greedy" and local and local.ratio >= _GREEDY:
            return Guarantee(_GREEDY / 2, True, "Barbosa et al. 2015")
        return None


def _as_table(data: Any) -> Any:
    """A column of vectors, or a polars or Arrow table, in a form that `Source` can cut up."""
    if hasattr(data, "to_delayed"):
        return data.to_frame() if data.ndim == 1 and hasattr(data, "to_frame") else data
    return Block.numbered(data, 0).rows if is_table(data) else data


def _describe(job: Job, part: Block) -> tuple[BlockDependence | None, tuple[str, ...], int]:
    """What the objective says of itself, its types, and the number of columns."""
    objective = job.objective(sample_of(part, _ROWS_DESCRIBED, job.seed))
    return objective.block_dependence(), objective.options.types, part.width
