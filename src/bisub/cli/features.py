"""`bisub features`: a table in, the columns that best predict its targets out."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.printing import note_lines, note_records, table_lines, wrote
from bisub.cli.table_flags import ColumnFlags, TableFlags, TablePath
from bisub.cli.terminal import AsJson, Out, Seed, Threads, working
from bisub.core.errors import InputError, unknown

if TYPE_CHECKING:
    from bisub.learning.columns import Columns
    from bisub.learning.rules import Choice, Rules
    from bisub.learning.targets import Target
    from bisub.tables.table import Table

_UNITS = {
    "information": "Information gain in bits",
    "variance": "R²",
    "coupled": "Mean R²",
    "biset": "Biset information in nats",
}


def _limit(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Limits")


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
    from bisub.cli.saving import saved
    from bisub.core.outputs import check_outputs
    from bisub.core.runtime import call_limits
    from bisub.learning.rules import Rules
    from bisub.learning.tables import training_data
    from bisub.subset.curve import PICTURE_FORMATS
    from bisub.tables.encode.encoder import Overrides, TableEncoder
    from bisub.tables.read.formats import read_table
    from bisub.tables.write import TABLE_FORMATS, records, table_writers

    out = out or []
    check_outputs(out, TABLE_FORMATS + PICTURE_FORMATS, [table])
    if criterion is not None and criterion not in _UNITS:
        raise unknown("criterion", criterion, _UNITS)
    with working("Picking features"), call_limits(threads):
        source = read_table(table, **table_flags._asdict())
        only, ignore, include, *retyping = column_flags
        wanted, kept, ignored = (_names(source, given) for given in (target, keep, ignore))
        groups, costs = [_names(source, [text]) for text in together or []], _costs(source, cost)
        named = {*kept, *costs, *(name for group in groups for name in group)}
        if clash := sorted(named & {*wanted, *ignored}):
            raise InputError(f"column {clash[0]!r} is a target or is ignored, so it is no feature")
        retyped = (_names(source, given) for given in retyping)
        included = [*_names(source, include), *named]
        overrides = Overrides(_names(source, only), wanted + ignored, included, *retyped)
        encoder = TableEncoder(overrides, compares_rows=False).fit(source)
        columns, targets = training_data(source, encoder, wanted, task, fill_target)
        rules = Rules(10 if k is None and budget is None else k, keep=kept, budget=budget)
        rules.groups, rules.method, rules.seed = groups or None, method, seed
        rules.costs = dict.fromkeys(columns.names, 1.0) | costs if costs else None
        criterion = criterion or _usual_criterion(targets)
        choice = _choose(criterion, columns, targets, rules)
        filling = "a value of its own" if criterion == "information" else "its mean"
        notes = [*source.notes, *columns.notes, *encoder.notes(filling)]

    chosen = [columns.names[position] for position in choice.order]
    picked: dict[str, Any] = {"rank": range(1, len(chosen) + 1), "feature": chosen}
    best, n_rows = choice.selection, len(columns.values)
    document: dict[str, Any] = {"criterion": criterion, "targets": wanted, "features": chosen}
    if criterion in ("coupled", "biset"):
        picked["target"] = choice.types
        document["sets"] = {
            name: [columns.names[position] for position in choice.of(name)] for name in wanted
        }
    picked |= {"gain": choice.gains, "total": choice.gains.cumsum()}
    document |= {"value": best.value, "cost": best.cost, "method": best.method}
    document |= {"caveat": best.caveat, "rows_used": n_rows, "skipped_columns": encoder.skipped}
    document["notes"] = note_records(notes)
    text = json.dumps(document | {"picks": records(picked)}, indent=2)

    def draw(path: Path) -> None:
        from bisub.learning.pictures import draw_gains

        draw_gains(chosen, choice.gains, choice.types, _UNITS[criterion], path)

    writers = table_writers(picked, source.delimiter, source.decimal or ".")
    writers |= dict.fromkeys(PICTURE_FORMATS, draw)
    writers[".json"] = lambda path: path.write_text(text)
    spent = "" if budget is None else f", costing {best.cost:g},"
    lines = [
        f"Picked {len(chosen):,} of {len(columns):,} columns{spent} for {', '.join(wanted)}.",
        f"{_UNITS[criterion]}, on {n_rows:,} rows: {best.value:.4f}.",
        "",
        *table_lines(
            picked | {name: [f"{x:.4f}" for x in picked[name]] for name in ("gain", "total")}
        ),
    ]
    with saved(out, writers, status=best.status, empty=not chosen) as written:
        print(text if as_json else "\n".join([*lines, *note_lines(notes), *wrote(written)]))


def _names(table: "Table", given: list[str] | None) -> list[str]:
    """Each text is a column's name, or several with commas between."""
    parts = ([text] if table.find(text) else text.split(",") for text in given or [])
    return list(dict.fromkeys(table.name(name.strip()) for part in parts for name in part))


def _costs(table: "Table", given: list[str] | None) -> dict[Any, float]:
    costs = {}
    for text in given or []:
        name, _, amount = text.rpartition("=")
        if not (name and amount.strip().replace(".", "", 1).isdecimal()):
            raise InputError(f"--cost takes COLUMN=NUMBER, such as weight=2.5, not {text!r}")
        costs[table.name(name.strip())] = float(amount)
    return costs


def _usual_criterion(targets: list["Target"]) -> str:
    return "coupled" if len(targets) > 1 else "information" if targets[0].is_class else "variance"


def _choose(
    criterion: str, columns: "Columns", targets: list["Target"], rules: "Rules"
) -> "Choice":
    from bisub.learning.coupled import coupled
    from bisub.learning.information import by_information
    from bisub.learning.regression import by_regression

    if criterion == "information":
        return by_information(columns, targets, rules)
    if criterion == "variance":
        return by_regression(columns, targets, rules)
    return coupled(columns, targets, rules, "biset" if criterion == "biset" else "variance")
