"""`bisub features`: a table in, the columns that best predict its targets out."""

from typing import TYPE_CHECKING, Annotated

import typer

from bisub.cli.flags import panel
from bisub.cli.printing import table_lines
from bisub.cli.table_flags import ColumnFlags, TableFlags, TablePath
from bisub.cli.terminal import AsJson, Out, Seed, Threads, working
from bisub.core.errors import InputError

if TYPE_CHECKING:
    from bisub.tables.table import Table


_limit = panel("Limits")


def features(
    table: TablePath,
    *,
    target: Annotated[
        list[str],
        typer.Option(metavar="COLUMN", help="What to predict. Repeat it for coupled sets."),
    ],
    k: Annotated[int | None, _limit("How many to pick; 10 without a budget.", "-k")] = None,
    budget: Annotated[float | None, _limit("The most that the columns may cost.")] = None,
    cost: Annotated[
        list[str] | None, _limit("That of a column; others cost 1. Repeatable.", metavar="COLUMN=N")
    ] = None,
    keep: Annotated[list[str] | None, _limit("A column to include. Repeatable.")] = None,
    together: Annotated[
        list[str] | None, _limit("Columns that make one pick. Repeatable.", metavar="A,B,...")
    ] = None,
    criterion: Annotated[
        str | None,
        typer.Option(
            help="information (for classes), variance (for numbers; one set for all targets), "
            "coupled (for several targets) or biset."
        ),
    ] = None,
    task: Annotated[
        str, typer.Option(help="Whether numbers in a target are for classification or regression.")
    ] = "auto",
    method: Annotated[
        str, typer.Option(help="greedy, local-search (swaps), omp (for variance) or exact.")
    ] = "greedy",
    fill_target: Annotated[
        str | None,
        typer.Option(
            metavar="VALUE", help="What an empty target counts as; else its row is left out."
        ),
    ] = None,
    column_flags: ColumnFlags,
    table_flags: TableFlags,
    out: Out = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Pick the columns that best predict a target, or share them out among several.

    Writes the list as CSV, TSV, XLSX, Parquet or JSON, and draws it as PNG, SVG or PDF.
    """
    from bisub.cli.picks import FORMATS, deliver
    from bisub.core.outputs import check_outputs
    from bisub.core.runtime import call_limits
    from bisub.learning.features.problem import FeatureRequest
    from bisub.learning.features.report import pick_features
    from bisub.tables.encode.encoder import Overrides
    from bisub.tables.read.formats import read_table

    check_outputs(out := out or [], FORMATS, [table])
    k = 10 if k is None and budget is None else k
    request = FeatureRequest(k, budget=budget, method=method, seed=seed, task=task)
    with working("Picking features"), call_limits(threads):
        source = read_table(table, **table_flags._asdict())
        targets, request.keep = _names(source, target), _names(source, keep)
        request.groups = [_names(source, [text]) for text in together or []]
        request.costs = _costs(source, cost) if cost else None
        overrides = Overrides(*(_names(source, given) for given in column_flags))
        report = pick_features(source, targets, request, overrides, criterion, fill_target)

    picks, best = report.picks, report.selection
    spent = "" if budget is None else f", costing {best.cost:g},"
    count = f"{len(picks['rank']):,} of {report.n_columns:,}"
    rounded = {name: [f"{x:.4f}" for x in picks[name]] for name in ("gain", "total")}
    lines = [
        f"Picked {count} columns{spent} for {', '.join(targets)}.",
        f"{report.unit}, on {report.summary['rows_used']:,} rows: {best.value:.4f}.",
        "",
        *table_lines(picks | rounded),
    ]
    deliver(report, source, {"picks": picks}, None if as_json else lines, out)


def _names(table: "Table", given: list[str] | None) -> list[str]:
    """Each text is a column's name, or several with commas between."""
    parts = ([text] if table.find(text) else text.split(",") for text in given or [])
    return list(dict.fromkeys(table.name(name.strip()) for part in parts for name in part))


def _costs(table: "Table", given: list[str]) -> dict[str, float]:
    costs = {}
    for text in given:
        name, _, amount = text.rpartition("=")
        if not (name and amount.strip().replace(".", "", 1).isdecimal()):
            raise InputError(f"--cost takes COLUMN=NUMBER, such as weight=2.5, not {text!r}")
        costs[table.name(name.strip())] = float(amount)
    return costs
