"""RandGreeDi (Barbosa et al. 2015) on Dask: greedy on random blocks, then on their picks."""

import math
from typing import Any

import numpy as np

from bisub.core.arrays import whole_number
from bisub.core.options import Items
from bisub.core.selection import Guarantee
from bisub.scale import rounds, survey
from bisub.scale.blocks import Block, sample_of
from bisub.scale.cluster import Cluster, connected
from bisub.scale.job import Job, MakeObjective, Nature, Solved
from bisub.scale.limits import Limit, Limits
from bisub.scale.result import RowSelection, in_whole
from bisub.scale.rounds import Layout
from bisub.scale.sources import Source
from bisub.solvers.request import Reporter, checked_settings

_GREEDY = 1 - 1 / math.e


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
    progress: Reporter = None,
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
        source = data if isinstance(data, Source) else Source(data, cluster)
        return _RandGreeDi(job, cluster, source, block_rows).run()


class _RandGreeDi:
    def __init__(self, job: Job, cluster: Cluster, source: Source, block_rows: int | None) -> None:
        job.limits.check_rows(source.n_rows)
        self._limits, self._method, self._seed = job.limits, job.method, job.seed
        self._job, self._cluster, self._parts = cluster.shared(job), cluster, source.parts
        probe = cluster.task(_probe, self._job, source.parts[0], source.parts[-1])
        ((self._nature, width),) = cluster.compute("reading", [probe])
        self._most_picks = job.limits.most_picks(self._nature.types)
        self._layout = Layout.of(source.n_rows, width, self._nature, self._most_picks, block_rows)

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
        rivals = [] if self._nature.has_clients else firsts
        winner = cluster.task(rounds.best_of, *last, *rivals)
        (solved,) = cluster.compute("finishing", [winner])
        known: dict[str, Any] = {"upper_bound": None, "guarantee": None}
        known["method"] = f"distributed: {self._layout.n_blocks} blocks, {n_rounds} rounds"
        if not self._nature.has_clients:
            known["upper_bound"] = self._bound(solved)
            known["guarantee"] = self._guarantee(solved) if n_rounds == 2 else None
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

    def _bound(self, solved: Solved) -> float | None:
        """f(S) plus the greatest gains at S, as many as the counts allow."""
        if self._most_picks == math.inf:
            return None
        # With several types, a kept row may gain by taking another.
        count = int(self._most_picks) - len(self._limits.kept) * (len(self._nature.types) == 1)
        task, shared = self._cluster.task, self._cluster.shared(solved)
        tasks = [task(survey.greatest_gains, self._job, shared, p, count) for p in self._parts]
        found = self._cluster.compute("bounding", tasks)
        if any(gains is None for gains in found):
            return None
        return solved.selection.value + float(np.sort(np.concatenate(found))[::-1][:count].sum())

    def _guarantee(self, solved: Solved) -> Guarantee | None:
        """Two rounds under a count, on a function for which greedy reaches 1 − 1/e."""
        local = solved.selection.guarantee
        plain = self._limits.total is not None and len(self._nature.types) == 1
        if plain and self._method == "greedy" and local and local.ratio >= _GREEDY:
            return Guarantee(_GREEDY / 2, True, "Barbosa et al. 2015")
        return None


def _probe(job: Job, *parts: Block) -> tuple[Nature, int]:
    few = Block.join(sample_of(part, 100, job.seed) for part in parts)
    return job.nature(few), few.rows.shape[1]
