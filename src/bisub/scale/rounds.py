"""The tasks that workers run: partition the rows at random, solve blocks, and merge picks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bisub.core.dependence import BlockDependence
from bisub.scale.block_solver import BlockSolution, BlockSolver
from bisub.scale.blocks import Block, row_hashes, sample_of
from bisub.scale.dependence import UNSTATED

_ROWS_IF_CLIENTS = 8192
"""The similarities of these rows to each other fill 256 MB."""
_MOST_ENTRIES, _MOST_ROWS = 1 << 22, 1 << 16
_FEWEST_BLOCKS, _FEWEST_SHARDS = 8, 16
_ENTRIES_PER_SHARD = 1 << 24
_ROWS_PER_PICK = 8


class Partitioning(NamedTuple):
    """The sizes of the random blocks into which the rows are split.

    They follow from the data and the request alone, so that every cluster gives the same answer.

    Attributes:
        block_rows: About the most rows in a block.
        n_blocks: The number of blocks in the first round.
        n_shards: A shard is the blocks that one task solves. Few shards mean few transfers.
        n_clients: The number of random rows that join each merge, to stand for all the others.
    """

    block_rows: int
    n_blocks: int
    n_shards: int
    n_clients: int

    @staticmethod
    def of(
        n_rows: int,
        width: int,
        n_types: int,
        dependence: BlockDependence,
        picks: float,
        asked: int | None,
    ) -> "Partitioning":
        """For data of this size and at most `picks` picks. `asked` is the caller's block size."""
        least = max(256, _ROWS_PER_PICK * int(picks) if picks < math.inf else 0)
        usual = min(_MOST_ENTRIES // max(width, 1), _MOST_ROWS)
        in_doubt = dependence is UNSTATED or bool(dependence.obstacle)
        usual = (_ROWS_IF_CLIENTS if dependence.has_clients or in_doubt else usual) // n_types
        block_rows = asked or max(usual, least)
        n_blocks = -(-n_rows // block_rows)
        if not (in_doubt or asked):
            n_blocks = max(n_blocks, min(_FEWEST_BLOCKS, n_rows // least))
        n_shards = min(n_blocks, max(_FEWEST_SHARDS, n_rows * width // _ENTRIES_PER_SHARD))
        n_clients = min(block_rows, n_rows // 2) if dependence.has_clients and n_blocks > 1 else 0
        return Partitioning(block_rows, n_blocks, n_shards, n_clients)


class RoundPicks(NamedTuple):
    """What one task passes to the next round: the rows picked from each block, and the best set."""

    blocks: list[Block]
    best: BlockSolution | None


def partition(solver: BlockSolver, partitioning: Partitioning, part: Block) -> list[Block]:
    """A part's rows for each shard, then its kept rows, then its sample of possible clients."""
    shard = row_hashes(part.numbers, solver.seed) % partitioning.n_blocks % partitioning.n_shards
    order = np.argsort(shard.astype(np.min_scalar_type(partitioning.n_shards)), kind="stable")
    shares = np.split(order, np.cumsum(np.bincount(shard, minlength=partitioning.n_shards))[:-1])
    kept = part.take(part.is_among(solver.constraints.kept))
    return [*map(part.take, shares), kept, sample_of(part, partitioning.n_clients, solver.seed)]


def solve_shard(
    solver: BlockSolver, partitioning: Partitioning, shares: list[Block], kept: Block
) -> RoundPicks:
    """The first round: choose from each block of one shard, together with the kept rows."""
    shard = Block.join(shares)
    block_of = row_hashes(shard.numbers, solver.seed) % partitioning.n_blocks
    method = solver.method if partitioning.n_blocks == 1 else "greedy"
    solved = [
        solver.solve(Block.join([kept, shard.take(block_of == number)]), method=method)
        for number in np.unique(block_of)
    ]
    best = max(solved, key=lambda each: each.selection.value, default=None)
    return RoundPicks([each.picked for each in solved], best)


def merge(solver: BlockSolver, blocks: list[Block], clients: Block, method: str) -> RoundPicks:
    """A later round: choose among earlier picks, as valued by themselves and the `clients`."""
    picked = Block.join(blocks)
    solved = solver.solve(Block.join([picked, clients]), picked.numbers, method=method)
    return RoundPicks([solved.picked], solved)


def sizes_of(picks: RoundPicks) -> list[int]:
    return [block.size for block in picks.blocks]


def block_of(picks: RoundPicks, position: int) -> Block:
    return picks.blocks[position]


def best_of(*found: RoundPicks) -> BlockSolution:
    return max((picks.best for picks in found if picks.best), key=lambda s: s.selection.value)


def merge_groups(sizes: Sequence[int], room: int) -> list[slice]:
    """Consecutive blocks that fit in `room` together, and at least two where there are two."""
    groups, first, total = [], 0, 0
    for position, size in enumerate(sizes):
        if position - first >= 2 and total + size > room:
            groups.append(slice(first, position))
            first, total = position, 0
        total += size
    return [*groups, slice(first, None)]
