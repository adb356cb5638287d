"""RandGreeDi (Barbosa et al. 2015) on Dask: greedy on random blocks, then on their picks."""

import math
import os
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from bisub.core.arrays import MatrixLike
from bisub.core.dependence import BlockDependence
from bisub.core.options import Items
from bisub.core.selection import Guarantee, ProgressCallback
from bisub.core.validation import whole_number
from bisub.scale import rounds
from bisub.scale.block_solver import BlockSolution, BlockSolver, MakeObjective
from bisub.scale.blocks import Block, sample_of
from bisub.scale.cluster import Cluster, connected
from bisub.scale.dependence import trying_stated
from bisub.scale.limits import Limit, RowConstraints
from bisub.scale.result import RowSelection
from bisub.scale.rounds import Partitioning
from bisub.scale.sources import Source
from bisub.scale.valuation import greatest_gains, value_added, value_alone
from bisub.solvers.settings import checked_settings

if TYPE_CHECKING:
    from dask.distributed import Client

_GREEDY_RATIO = 1 - 1 / math.e
_ROWS_DESCRIBED = 211


def distributed(
    make_objective: MakeObjective,
    data: MatrixLike | str | os.PathLike[str] | Source,
    *constraints: Limit,
    keep: Items | None = None,
    exclude: Items | None = None,
    fill: bool = False,
    method: str = "greedy",
    block_rows: int | None = None,
    scheduler: "Client | str | None" = None,
    seed: int = 0,
    progress: ProgressCallback = None,
) -> RowSelection:
    """Choose from rows that stay on a Dask cluster. Only the chosen rows reach the caller.

    Args:
        make_objective: Makes an objective from some rows, with one item per row.
        data: A Dask array or DataFrame, or the path of a folder of Parquet files.
        *constraints: Constraints on the whole data, or functions that make one from some rows.
        keep: The numbers of rows that must be chosen, or a dict of them by type.
        exclude: Those of rows that may not be.
        fill: Go on picking while anything fits, even if it gains nothing.
        method: The method of `maximize` for the last round. The earlier rounds are greedy.
        block_rows: About the most rows that one call of `maximize` chooses from.
        scheduler: A Dask client or an address. By default the current client, or this machine.
        seed: Chooses the blocks. The answer does not depend on the chunks or the workers.
        progress: `True` prints to stderr; a function is called with a `Progress`.

    Returns:
        The chosen rows with their value on all the data, and a bound where one can be proved. Its
            `notes` name the files and columns of a folder that were left out.

    Raises:
        InputError: An argument cannot be used, the scheduler cannot be reached, or the objective
            cannot be solved one block of rows at a time.

    Examples:
        >>> import bisub, dask.array
        >>> data = dask.array.from_array([[1, 0], [0, 4], [9, 0]], chunks=2)
        >>> distributed(bisub.FeatureBased, data, bisub.AtMost(2)).items.tolist()
        [2, 1]
    """
    demands = RowConstraints(constraints, keep, exclude)
    solver = BlockSolver(make_objective, demands, method, fill, seed)
    report = checked_settings(None, 1.0, seed, progress).progress
    if block_rows is not None:
        block_rows = whole_number(block_rows, "block_rows", least=1)
    with connected(scheduler) as client:
        cluster = Cluster(client, report)
        source = data if isinstance(data, Source) else Source(data, cluster)
        demands.check_rows(source.n_rows)
        asking = cluster.task(_describe, cluster.shared(solver), source.parts[0])
        ((stated, types, width),) = cluster.compute("reading", [asking])
        picks = demands.most_picks(types)

        def search(dependence: BlockDependence) -> RowSelection:
            sizes = Partitioning.of(source.n_rows, width, len(types), dependence, picks, block_rows)
            own = solver.assuming(dependence) if sizes.n_blocks > 1 else solver
            return _RandGreeDi(own, cluster, source.parts, sizes).run()

        return replace(trying_stated(stated, search), notes=tuple(source.notes))


class _RandGreeDi:
    """One run of the algorithm. The caller's process only plans tasks, and holds no rows."""

    def __init__(
        self, solver: BlockSolver, cluster: Cluster, parts: list[Any], partitioning: Partitioning
    ) -> None:
        self._solver, self._shared_solver = solver, cluster.shared(solver)
        self._cluster, self._parts, self._partitioning = cluster, parts, partitioning

    def run(self) -> RowSelection:
        cluster, dependence = self._cluster, self._solver.dependence
        firsts, clients = self._first_round()
        last, n_rounds = firsts, 1
        while dependence and (n_rounds == 1 or len(last) > 1):
            n_rounds += 1
            last = self._merge(last, clients, f"round {n_rounds}")
        # A block's value speaks for the whole only if it does not depend on the block's other rows.
        rivals = firsts if dependence and not dependence.has_clients else []
        winner = cluster.task(rounds.best_of, *last, *rivals)
        solved: BlockSolution = cluster.compute("finishing", [winner])[0]
        if not dependence:
            return solved.result()
        bound = None if dependence.has_clients else self._bound(solved, dependence)
        if dependence.has_clients and solved.picked.size:
            alone = cluster.task(value_alone, self._shared_solver, cluster.shared(solved))
            values = cluster.compute("valuing", [alone, *self._on_parts(value_added, solved)])
            solved = solved.revalued(np.sum(values, axis=0))
        guarantee = self._guarantee(solved) if bound is not None and n_rounds == 2 else None
        method = f"distributed: {self._partitioning.n_blocks} blocks, {n_rounds} rounds"
        return self._solver.conclude(solved, method, bound, guarantee)

    def _first_round(self) -> tuple[list[Any], Any]:
        """The picks of each shard and a sample of clients, all of which stay on the workers."""
        task, sizes = self._cluster.task, self._partitioning
        shared = self._shared_solver, self._cluster.shared(sizes)
        split = [task(rounds.partition, *shared, p, nout=sizes.n_shards + 2) for p in self._parts]
        *shards, kept, samples = map(list, zip(*split, strict=True))
        joined = task(Block.join, kept)
        clients = task(sample_of, task(Block.join, samples), sizes.n_clients, self._solver.seed)
        solving = [task(rounds.solve_shard, *shared, shares, joined) for shares in shards]
        *firsts, clients = self._cluster.persist("round 1", [*solving, clients])
        return firsts, clients

    def _merge(self, earlier: list[Any], clients: Any, stage: str) -> list[Any]:
        """Pack the picks of the last round into as few blocks as hold them, and solve each."""
        cluster, task = self._cluster, self._cluster.task
        sizes = cluster.compute(stage, [task(rounds.sizes_of, picks) for picks in earlier])
        blocks = [
            task(rounds.block_of, picks, position)
            for picks, own in zip(earlier, sizes, strict=True)
            for position in range(len(own))
        ]
        groups = rounds.merge_groups(list(chain(*sizes)), self._partitioning.block_rows)
        method = self._solver.method if len(groups) == 1 else "greedy"
        merging = [
            task(rounds.merge, self._shared_solver, blocks[g], clients, method) for g in groups
        ]
        return cluster.persist(stage, merging)

    def _on_parts(self, function: Any, solved: BlockSolution, *more: int) -> list[Any]:
        """A task for each part of the data, which calls a function of `valuation`."""
        shared = self._shared_solver, self._cluster.shared(solved)
        return [self._cluster.task(function, *shared, part, *more) for part in self._parts]

    def _bound(self, solved: BlockSolution, dependence: BlockDependence) -> float | None:
        """The value plus the greatest gains beside the selection, as many as the counts allow."""
        constraints, types = self._solver.constraints, solved.selection.type_names
        picks = constraints.most_picks(types)
        counted = picks < math.inf and not dependence.local_properties
        # With several types, a kept row may gain by taking another.
        count = int(picks) - len(constraints.kept) * (len(types) == 1) if counted else 0
        # This pass also confirms that no other row changes the value.
        found = self._cluster.compute("bounding", self._on_parts(greatest_gains, solved, count))
        if not counted or any(gains is None for gains in found):
            return None
        return solved.selection.value + float(np.sort(np.concatenate(found))[::-1][:count].sum())

    def _guarantee(self, solved: BlockSolution) -> Guarantee | None:
        """That of two rounds under a count, on a function for which greedy reaches 1 − 1/e."""
        local, solver = solved.selection.guarantee, self._solver
        plain = solver.constraints.total is not None and len(solved.selection.type_names) == 1
        if plain and solver.method == "greedy" and local and local.ratio >= _GREEDY_RATIO:
            return Guarantee(_GREEDY_RATIO / 2, True, "Barbosa et al. 2015")
        return None


def _describe(solver: BlockSolver, part: Block) -> tuple[Any, ...]:
    """The `BlockDependence` that the objective states, its types, and the number of columns."""
    objective = solver.objective(sample_of(part, _ROWS_DESCRIBED, solver.seed))
    return objective.block_dependence(), objective.options.types, part.width
