"""The part of `bisub subset` that runs on a Dask cluster, for a large folder of Parquet files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bisub.core.constraints import AtMost, Budget, Quota
from bisub.core.objective import Objective
from bisub.core.selection import Progress
from bisub.linalg.metrics import Metric
from bisub.scale.cluster import Cluster, connected
from bisub.scale.limits import Limit
from bisub.scale.randgreedi import distributed
from bisub.scale.sources import Source
from bisub.subset.limits import Groups, SubsetLimits
from bisub.subset.request import Subset, SubsetRequest
from bisub.tables.notes import Note
from bisub.tables.read.formats import frame_table
from bisub.tables.read.parquet_folders import list_parquet
from bisub.tables.table import Table

Read = Callable[[Any], Table]
"""Makes a table of a block's DataFrame."""

_SAMPLE = 5000


def pick_from_folder(
    folder: Path,
    scheduler: str | None,
    request: SubsetRequest,
    progress: Callable[[Progress], object],
) -> Subset:
    """The encoder is fitted to every row. Only the metric's width comes from a sample."""
    list_parquet(folder)  # A fault in the folder is found before a cluster is started.
    read, seed = partial(_block_table, str(folder)), request.criterion.seed
    with connected(scheduler) as client:
        source = Source(folder, Cluster(client, progress), index_as_columns=True)

        def each_block(job: Callable[[Table], Any]) -> list[Any]:
            return source.each("reading", partial(_on_table, read, job))

        sample = read(source.sample(_SAMPLE, seed).data())
        limits, notes = request.fit(sample, each_block)
        by_block = each_block(partial(_reading_notes, request.encoder.textual))
        retyped = dict.fromkeys(note for own in by_block for note in own)
        request = _with_width(request, sample)
        best = distributed(
            partial(_objective, read, request),
            source,
            *_constraints(read, limits),
            keep=request.keep,
            exclude=sorted({line - 1 for line in request.encoder.absent_lines} - {*request.keep}),
            fill=request.budget is None,
            method=request.method,
            seed=seed,
            scheduler=client,
            progress=progress,
        )
    if request.criterion.width and source.n_rows > _SAMPLE:
        caveat = f"value is for all rows, with distances scaled to fit a sample of {_SAMPLE:,}"
        best = replace(best, caveat=caveat)
    notes = [*source.notes, *retyped, *notes]
    return Subset(
        best, read(best.rows), np.arange(len(best)), source.n_rows, request.encoder, notes
    )


def _block_table(source: str, frame: Any) -> Table:
    """`frame` is indexed by row number, so that errors and notes name a place in the whole."""
    return replace(frame_table(frame), source=source, lines=frame.index.to_numpy() + 1)


def _on_table(read: Read, job: Callable[[Table], Any], frame: Any) -> Any:
    return job(read(frame))


def _reading_notes(textual: set[str], block: Table) -> tuple[Note, ...]:
    """One block of a column of text may hold only numerals, but it is not read as numbers."""
    others = {name: column for name, column in block.columns.items() if name not in textual}
    return replace(block, columns=others).notes


def _with_width(request: SubsetRequest, sample: Table) -> SubsetRequest:
    """Every block must measure distances on one scale."""
    criterion = request.criterion
    if not criterion.measures_distance:
        return request
    metric = "rbf" if criterion.name == "log-determinant" else criterion.metric
    width = Metric.fitted(metric, None, request.vectors(sample))[0].width or 1.0
    return replace(request, criterion=replace(criterion, width=width))


def _objective(read: Read, request: SubsetRequest, frame: Any) -> Objective:
    rows, criterion = request.vectors(read(frame[request.encoder.used])), request.criterion
    everyone = len(rows) if criterion.name == "facility-location" else None
    return replace(criterion, sample=everyone).objective(rows)


def _constraints(read: Read, limits: SubsetLimits) -> list[Limit]:
    constraints: list[Limit] = [] if limits.k is None else [AtMost(limits.k)]
    if limits.budget is not None and limits.cost is not None:
        constraints.append(partial(_budget, read, limits.budget, limits.cost))
    if limits.groups is not None:
        constraints.append(partial(_quota, read, limits.groups))
    return constraints


def _budget(read: Read, limit: float, column: str, frame: Any) -> Budget:
    return Budget(limit, read(frame[[column]]).numbers(column, non_negative=True))


def _quota(read: Read, groups: Groups, frame: Any) -> Quota:
    return groups.quota(groups.codes(read(frame[[groups.column]])))
