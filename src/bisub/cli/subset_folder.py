"""The part of `bisub subset` that runs on a Dask cluster, for a folder of Parquet files."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bisub.core.constraints import AtMost
from bisub.core.errors import unknown
from bisub.core.selection import Progress, Selection
from bisub.files.table import Table
from bisub.scale.cluster import Cluster, connected
from bisub.scale.limits import Limit
from bisub.scale.randgreedi import distributed
from bisub.scale.sources import Source, parquet_files
from bisub.subsetting.recipe import Recipe, block_table, budget_of, groups_in, quota_of

_SAMPLE = 5000


class Found(NamedTuple):
    selection: Selection
    rows: Table
    recipe: Recipe
    n_rows: int


def pick_from_folder(
    folder: Path,
    scheduler: str | None,
    fit: Callable[[Table], Recipe],
    k: int | None,
    budget: tuple[float, str] | None,
    quota: tuple[int | Mapping[str, int], str] | None,
    progress: Callable[[Progress], object],
    **search: Any,
) -> Found:
    """`budget` and `quota` are each a limit and the column that it applies to."""
    name = str(folder)
    parquet_files(folder)
    limits: list[Limit] = [] if k is None else [AtMost(k)]
    with connected(scheduler) as client:
        source = Source(folder, Cluster(client, progress), index_as_columns=True)
        sample = block_table(name, source.sample(_SAMPLE, search["seed"]).data())
        recipe = fit(sample)
        if budget:
            limits.append(partial(budget_of, name, budget[0], sample.name(budget[1])))
        if quota:
            most, column = quota[0], sample.name(quota[1])
            limits.append(partial(quota_of, name, most, column))
            if isinstance(most, Mapping):
                groups = set().union(*source.each("reading", partial(groups_in, name, column)))
                if absent := most.keys() - groups:
                    raise unknown("group", min(absent), sorted(groups)[:20])
        best = distributed(recipe, source, *limits, scheduler=client, progress=progress, **search)
    if recipe.width and source.n_rows > _SAMPLE:
        caveat = f"value is for all rows, with distances scaled to fit a sample of {_SAMPLE:,}"
        best = replace(best, caveat=caveat)
    return Found(best, block_table(name, best.rows), recipe, source.n_rows)
