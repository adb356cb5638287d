"""`bisub subset`: a table in, its most representative rows out."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from bisub.cli.subset_report import document, summary, with_ranks
from bisub.cli.table_flags import ColumnFlags, TableFlags, TablePath, counts_of
from bisub.cli.terminal import AsJson, Out, SearchFlags, working
from bisub.core.errors import InputError

_MOST_BYTES_WHOLE = 256 << 20


def _limit(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Limits")


def _measure(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="What is representative")


def subset(
    table: TablePath,
    *,
    k: Annotated[int | None, _limit("The number of rows to pick.", "-k")] = None,
    budget: Annotated[float | None, _limit("The most that the rows may cost.")] = None,
    cost: Annotated[str | None, _limit("The cost of each row.", metavar="COLUMN")] = None,
    group: Annotated[str | None, _limit("The group of each row.", metavar="COLUMN")] = None,
    quota: Annotated[
        list[str] | None, _limit("The most from a group, or GROUP=N for each.", metavar="N")
    ] = None,
    keep: Annotated[
        list[int] | None, _limit("A row to include; the first row of data is 0. Repeatable.")
    ] = None,
    objective: Annotated[
        str, _measure("facility-location, feature-based, graph-cut, log-determinant or saturated.")
    ] = "facility-location",
    metric: Annotated[str, _measure("euclidean, cosine, rbf or dot.")] = "euclidean",
    standardize: Annotated[
        bool | None,
        _measure("Give columns equal spread; the default for distances.", "--standardize/--raw"),
    ] = None,
    neighbors: Annotated[int | None, _measure("Keep only each row's nearest rows.")] = None,
    sample: Annotated[
        int | None, _measure("The number of rows to represent; all, up to 20,000.")
    ] = None,
    column_flags: ColumnFlags,
    table_flags: TableFlags,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="The Dask cluster that reads Parquet files."),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    search: SearchFlags,
) -> None:
    """Pick the rows that best represent a table, or a folder of Parquet files.

    Writes them unchanged, with rank and gain, as CSV, TSV, XLSX, Parquet or JSON, and draws the
    value against k as PNG, SVG or PDF.
    """
    from bisub.cli.saving import saved
    from bisub.core.outputs import check_outputs
    from bisub.core.runtime import call_limits, overtime
    from bisub.core.selection import Progress
    from bisub.subset.curve import PICTURE_FORMATS, draw_curve
    from bisub.subset.objectives import Criterion
    from bisub.subset.request import SubsetRequest
    from bisub.tables.encode.encoder import Overrides, TableEncoder
    from bisub.tables.read.formats import read_table
    from bisub.tables.write import TABLE_FORMATS, table_writers

    method, gap, time_limit, seed, threads = search
    out = out or []
    check_outputs(out, TABLE_FORMATS + PICTURE_FORMATS, [table])
    if inside := [
        path
        for path in out
        if table.resolve() in path.resolve().parents and path.suffix.lower() in (".parquet", ".pq")
    ]:
        raise InputError(f"cannot write {inside[0]}: it would be one of the files in {table}")
    criterion = Criterion(objective, metric, neighbors, sample, n_picks=k or 0, seed=seed)
    most = counts_of(quota, "--quota")
    if k is None and budget is None and most is None:
        raise InputError("give the number of rows to pick, such as -k 100, or a --budget")
    if (budget is None) != (cost is None):
        raise InputError("--budget and --cost COLUMN go together")
    if (most is None) != (group is None):
        raise InputError("--quota and --group COLUMN go together")
    encoder = TableEncoder(
        Overrides(*column_flags),
        standardize=criterion.measures_distance if standardize is None else standardize,
        reserved={name: job for name, job in [(cost, "the cost"), (group, "the group")] if name},
    )
    request = SubsetRequest(
        encoder, criterion, k, budget, cost, group, most, keep or [], method, gap
    )
    needs_memory = (neighbors, sample, gap, time_limit) != (None,) * 4 or objective == "saturated"
    if scheduler and needs_memory:
        raise InputError(
            "--scheduler takes no --neighbors, --sample, --gap, --time-limit or saturated objective"
        )
    with working("Picking rows") as progress, call_limits(threads, time_limit):
        progress(Progress("reading"))
        if scheduler or (table.is_dir() and not needs_memory and _is_large(table)):
            from bisub.cli.subset_folder import pick_from_folder

            found = pick_from_folder(table, scheduler, request, progress)
        else:
            with overtime():  # Reading counts against the limit, but half a table is no use.
                source = read_table(table, **table_flags._asdict())
            found = request.pick(source, progress)
    best, picked = found.selection, with_ranks(found)
    text = json.dumps(document(found, picked), indent=2) if as_json or out else ""
    writers = table_writers(picked, found.table.delimiter, found.table.decimal or ".")
    writers |= dict.fromkeys(PICTURE_FORMATS, partial(draw_curve, best, objective))
    writers[".json"] = lambda path: path.write_text(text)
    with saved(out, writers, status=best.status, empty=not len(best)) as written:
        print(text if as_json else "\n".join(summary(found, picked, budget, written)))


def _is_large(folder: Path) -> bool:
    """Whether a folder is to be read in blocks. A smaller one is read whole, as one file is."""
    from pyarrow.parquet import read_metadata

    from bisub.tables.read.parquet_folders import list_parquet

    files = (read_metadata(part.path) for part in list_parquet(folder).parts)
    groups = (file.row_group(n) for file in files for n in range(file.num_row_groups))
    chunks = (group.column(n) for group in groups for n in range(group.num_columns))
    return sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks) > _MOST_BYTES_WHOLE
