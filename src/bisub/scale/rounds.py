"""The tasks that workers run: deal rows into random blocks, solve each, and merge the picks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bisub.core.dependence import BlockDependence
from bisub.scale.blocks import Block, chance_of, sample_of
from bisub.scale.dependence import UNSTATED
from bisub.scale.job import Job, Solved

_ROWS_IF_CLIENTS = 8192
"""The similarities of these rows to each other fill 256 MB."""
_MOST_ENTRIES, _MOST_ROWS = 1 << 22, 1 << 16
_FEWEST_BLOCKS, _FEWEST_HANDS = 8, 16
_ENTRIES_A_HAND = 1 << 24
_SHRINKAGE = 8
"""A block has at least this many rows for each pick."""


class Layout(NamedTuple):
    """It follows from the data and the request alone, so that any cluster gives one answer."""

    block_rows: int
    n_blocks: int
    n_hands: int
    """A hand is the blocks of one task. Few hands keep the number of transfers down."""
    n_clients: int
    """The random rows that join each merge, to stand for all the others."""

    @staticmethod
    def of(
        n_rows: int,
        width: int,
        n_types: int,
        dependence: BlockDependence,
        picks: float,
        asked: int | None,
    ) -> "Layout":
        least = max(256, _SHRINKAGE * int(picks) if picks < math.inf else 0)
        usual = min(_MOST_ENTRIES // max(width, 1), _MOST_ROWS)
        in_doubt = dependence is UNSTATED or bool(dependence.obstacle)
        usual = (_ROWS_IF_CLIENTS if dependence.has_clients or in_doubt else usual) // n_types
        block_rows = asked or max(usual, least)
        n_blocks = -(-n_rows // block_rows)
        if not (in_doubt or asked):
            n_blocks = max(n_blocks, min(_FEWEST_BLOCKS, n_rows // least))
        n_hands = min(n_blocks, max(_FEWEST_HANDS, n_rows * width // _ENTRIES_A_HAND))
        n_clients = min(block_rows, n_rows // 2) if dependence.has_clients and n_blocks > 1 else 0
        return Layout(block_rows, n_blocks, n_hands, n_clients)


class Picks(NamedTuple):
    """What some blocks of one round pass on."""

    blocks: list[Block]
    best: Solved | None


def deal(job: Job, layout: Layout, part: Block) -> list[Block]:
    """A part's share of each hand, then its kept rows, then its candidates to be clients."""
    hand = chance_of(part.numbers, job.seed) % layout.n_blocks % layout.n_hands
    order = np.argsort(hand.astype(np.min_scalar_type(layout.n_hands)), kind="stable")
    shares = np.split(order, np.cumsum(np.bincount(hand, minlength=layout.n_hands))[:-1])
    kept = part.take(part.holds(job.limits.kept))
    return [*map(part.take, shares), kept, sample_of(part, layout.n_clients, job.seed)]


def solve_hand(job: Job, layout: Layout, shares: list[Block], kept: Block) -> Picks:
    hand = Block.join(shares)
    block_of = chance_of(hand.numbers, job.seed) % layout.n_blocks
    method = job.method if layout.n_blocks == 1 else "greedy"
    solved = [
        job.solve(Block.join([kept, hand.take(block_of == number)]), method=method)
        for number in np.unique(block_of)
    ]
    best = max(solved, key=lambda each: each.selection.value, default=None)
    return Picks([each.block for each in solved], best)


def merge(job: Job, blocks: list[Block], clients: Block, method: str) -> Picks:
    picked = Block.join(blocks)
    solved = job.solve(Block.join([picked, clients]), picked.numbers, method=method)
    return Picks([solved.block], solved)


def sizes_of(picks: Picks) -> list[int]:
    return [block.size for block in picks.blocks]


def block_of(picks: Picks, place: int) -> Block:
    return picks.blocks[place]


def best_of(*found: Picks) -> Solved:
    return max((picks.best for picks in found if picks.best), key=lambda s: s.selection.value)


def merges(sizes: Sequence[int], room: int) -> list[range]:
    """Consecutive blocks that fit in `room` together, and at least two where there are two."""
    groups, first, total = [], 0, 0
    for place, size in enumerate(sizes):
        if place - first >= 2 and total + size > room:
            groups.append(range(first, place))
            first, total = place, 0
        total += size
    return [*groups, range(first, len(sizes))]
