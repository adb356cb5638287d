"""The compiled moves of `MultiCoverageSearch`: take a few sensors out, and put others in."""

import math
from typing import NamedTuple

import numpy as np

from bisub.core.arrays import Bools, Floats, Ints
from bisub.core.kernel import kernel
from bisub.objectives.covering.runs import Spans

BLOCK = 5
"""Prefix sums restart every 2**BLOCK points, so that a change rewrites only a few of them."""
MOST_CHANGED = 64
"""The most sensors that one move takes out, or puts in."""


class AnnealingJob(NamedTuple):
    """A job in arrays. Option `o` sees `spans[start[o] : start[o + 1]]`."""

    start: Ints
    spans: Spans
    weight: Ints
    site: Ints
    cost: Floats
    position: Floats
    """Of each site, in metres. Floors lie far apart."""
    row_start: Ints
    row: Ints
    amount: Floats
    """With the two before it, what each option takes from the rows of the constraints."""
    order: Ints
    """Several lists of the options, in each of which neighbours mostly stand close together."""
    rank: Ints
    """Where each option is in each of those lists."""


class AnnealingState(NamedTuple):
    """A plan, and the best so far. `sizes` and `value` hold one number for each of the two."""

    chosen: Ints
    best: Ints
    sizes: Ints
    value: Ints
    missing: Ints
    """How many more sensors each point needs."""
    slack: Floats
    taken: Bools
    within: Ints
    before: Ints
    """The credit of the points before `p` is `within[p] + before[p >> BLOCK]`."""
    block_credit: Ints
    stale: Bools


@kernel
def anneal(
    job: AnnealingJob,
    state: AnnealingState,
    credit: Ints,
    heat: float,
    moves: int,
    group: int,
    seed: int,
) -> None:
    """Try `moves` moves, and keep a loss of value with probability `exp(-loss / heat)`.

    Sensors are put in by the `credit` of what they see, which is indexed by how many sensors a
    point lacks. A move takes out about `group` neighbours, so that a whole team can go elsewhere.
    """
    np.random.seed(seed)  # noqa: NPY002 - Numba's own generator, one for each thread.
    state.stale[:] = True
    chosen, sizes, value = state.chosen, state.sizes, state.value
    removed = np.empty(MOST_CHANGED, np.int64)
    least_cost = job.cost.min()
    for _ in range(moves):
        old_value = value[0]
        n_removed = _below(group + 1) + (_below(4) if _below(4) else _below(3 * group)) // 2
        n_removed = min(max(n_removed, int(_below(4) > 0)), sizes[0], MOST_CHANGED)
        scattered = _below(4) == 0
        for turn in range(n_removed):
            index = _below(sizes[0])
            if turn and not scattered:
                index = _nearest(job, chosen[: sizes[0]], removed[0])
            removed[turn] = chosen[index]
            sizes[0] -= 1
            chosen[index] = chosen[sizes[0]]
            change(job, state, removed[turn], -1)
        n_staying, anchor = sizes[0], _below(len(job.site))
        relocating, by_price = _below(3) == 0 or n_removed == 0, _below(3) > 0
        while sizes[0] - n_staying < MOST_CHANGED and state.slack[0] >= least_cost:
            if not relocating and (sizes[0] == n_staying or _below(2)):
                anchor = removed[_below(n_removed)]
            _refresh(job, state, credit)
            anchor = _good_option(job, state, anchor, by_price)
            if anchor < 0:
                break
            chosen[sizes[0]] = anchor
            sizes[0] += 1
            change(job, state, anchor, 1)
        if value[0] - old_value < heat * math.log(1 - _uniform()):
            for index in range(n_staying, sizes[0]):
                change(job, state, chosen[index], -1)
            for turn in range(n_removed):
                chosen[n_staying + turn] = removed[turn]
                change(job, state, removed[turn], 1)
            sizes[0] = n_staying + n_removed
        elif value[0] > value[1]:
            value[1], sizes[1] = value[0], sizes[0]
            for index in range(sizes[0]):
                state.best[index] = chosen[index]


@kernel
def change(job: AnnealingJob, state: AnnealingState, option: int, step: int) -> None:
    """Put an option in, with a `step` of 1, or take it out, with -1."""
    missing, weight, spans = state.missing, job.weight, job.spans
    turning_point = 1 if step > 0 else 0
    turned = 0
    for run in range(job.start[option], job.start[option + 1]):
        first, stop = np.uint64(spans[run, 0]), np.uint64(spans[run, 1])
        for point in range(first, stop):
            turned += weight[point] * (missing[point] == turning_point)
            missing[point] -= step
        for block in range(first >> np.uint64(BLOCK), (stop >> np.uint64(BLOCK)) + np.uint64(1)):
            state.stale[block] = True
    state.value[0] += step * turned
    state.taken[job.site[option]] = step > 0
    for entry in range(job.row_start[option], job.row_start[option + 1]):
        state.slack[job.row[entry]] -= step * job.amount[entry]


@kernel
def fits(job: AnnealingJob, state: AnnealingState, option: int) -> bool:
    if state.taken[job.site[option]]:
        return False
    for entry in range(job.row_start[option], job.row_start[option + 1]):
        if job.amount[entry] > state.slack[job.row[entry]]:
            return False
    return True


@kernel
def _refresh(job: AnnealingJob, state: AnnealingState, credit: Ints) -> None:
    weight, missing, within, last = job.weight, state.missing, state.within, len(credit) - 1
    total = 0
    for block in range(len(state.stale)):
        if state.stale[block]:
            own = 0
            for point in range(np.uint64(block << BLOCK), np.uint64((block + 1) << BLOCK)):
                within[point] = own
                own += weight[point] * credit[np.uint64(min(max(missing[point], 0), last))]
            state.block_credit[block], state.stale[block] = own, False
        state.before[block] = total
        total += state.block_credit[block]


@kernel
def _good_option(job: AnnealingJob, state: AnnealingState, anchor: int, by_price: bool) -> int:
    """Climb from `anchor` by random steps, most of them short. Returns -1 if nothing gains."""
    within, before, spans, shift = state.within, state.before, job.spans, np.uint64(BLOCK)
    n_options, best, best_score = len(job.site), -1, 0.0
    tries, reach = 4 << _below(5), math.log(n_options + 1)
    for attempt in range(128):
        if attempt >= tries and best >= 0:
            break
        curve, stride = _below(len(job.order)), int(math.exp(reach * _uniform() ** 2))
        rank = job.rank[curve, anchor] + (stride if _below(2) else -stride)
        option = job.order[curve, rank % n_options]
        if not fits(job, state, option):
            continue
        gain = 0
        for run in range(np.uint64(job.start[option]), np.uint64(job.start[option + 1])):
            first, stop = np.uint64(spans[run, 0]), np.uint64(spans[run, 1])
            gain += within[stop] - within[first] + before[stop >> shift] - before[first >> shift]
        score = gain / max(job.cost[option], 1e-30) if by_price else float(gain)
        if score > best_score:
            best, best_score, anchor = option, score, option
    return best


@kernel
def _nearest(job: AnnealingJob, options: Ints, to: int) -> int:
    x, y = job.position[job.site[to], 0], job.position[job.site[to], 1]
    nearest, least = 0, math.inf
    for index in range(len(options)):
        site = job.site[options[index]]
        distance = (job.position[site, 0] - x) ** 2 + (job.position[site, 1] - y) ** 2
        if distance < least:
            nearest, least = index, distance
    return nearest


@kernel
def _uniform() -> float:
    return np.random.random()  # noqa: NPY002


@kernel
def _below(count: int) -> int:
    return int(_uniform() * count)
