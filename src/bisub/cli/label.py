"""`bisub label`: a partly labelled table in, the rows to label next out."""

from typing import Annotated

import typer

from bisub.cli.printing import beside, table_lines
from bisub.cli.table_flags import ColumnFlags, TableFlags, TablePath
from bisub.cli.terminal import AsJson, Out, Seed, Threads, working
from bisub.core.errors import InputError

_COLUMNS_SHOWN = 7


def label(
    table: TablePath,
    *,
    target: Annotated[
        str, typer.Option(metavar="COLUMN", help="The class, left empty where it is unknown.")
    ],
    k: Annotated[
        int | None, typer.Option("-k", help="How many rows to pick; 20 without a budget.")
    ] = None,
    budget: Annotated[float | None, typer.Option(help="The most that the labels may cost.")] = None,
    cost: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The cost of labelling each row.")
    ] = None,
    criterion: Annotated[str, typer.Option(help="hoi or fisher.")] = "hoi",
    column_flags: ColumnFlags,
    table_flags: TableFlags,
    out: Out = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Fit a classifier to the labelled rows, and pick the rows to label next.

    Writes them unchanged, with their rank, as CSV, TSV, XLSX, Parquet or JSON, and draws them among
    the others as PNG, SVG or PDF.
    """
    from bisub.cli.picks import FORMATS, deliver
    from bisub.core.outputs import check_outputs
    from bisub.core.runtime import call_limits
    from bisub.learning.active.report import pick_rows_to_label
    from bisub.tables.encode.encoder import Overrides
    from bisub.tables.read.formats import read_table
    from bisub.tables.write import listed

    check_outputs(out := out or [], FORMATS, [table])
    if (budget is None) != (cost is None):
        raise InputError("--budget and --cost COLUMN go together")
    k = 20 if k is None and budget is None else k
    settings = {"k": k, "budget": budget, "criterion": criterion, "seed": seed}
    with working("Picking rows"), call_limits(threads):
        source = read_table(table, **table_flags._asdict())
        report = pick_rows_to_label(source, target, Overrides(*column_flags), cost, **settings)

    best = report.selection
    rows = beside(report.picks, source.take(best.items), "label")
    shown = {name: listed(cells) for name, cells in list(rows.items())[:_COLUMNS_SHOWN]}
    spent = "" if budget is None else f", costing {best.cost:g}"
    title = f"Label these {len(best):,} of {(~report.labelled).sum():,} unlabelled rows{spent}."
    lines = [title, report.summary["note"], "", *table_lines(shown)]
    lines += ["", "The first row of data is row 0."]
    deliver(report, source, {"rows": rows}, None if as_json else lines, out)
