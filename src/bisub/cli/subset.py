"""`bisub subset`: a table in, its most representative rows out."""

import json
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.subset_report import Compared, document, summary, with_ranks
from bisub.cli.table_flags import Decimal, Encoding, Header, Sheet, TablePath, counts_of
from bisub.cli.terminal import AsJson, Gap, Method, Out, Seed, Threads, TimeLimit, working
from bisub.core.errors import InputError

if TYPE_CHECKING:
    from bisub.core.constraints import Constraint
    from bisub.files.table import Table


def _limit(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Limits")


def _measure(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="What is representative")


def subset(
    table: TablePath,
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
    column: Annotated[list[str] | None, _measure("Compare by only these. Repeatable.")] = None,
    ignore: Annotated[list[str] | None, _measure("A column to leave out. Repeatable.")] = None,
    standardize: Annotated[
        bool | None,
        _measure("Give columns equal spread; the default for distances.", "--standardize/--raw"),
    ] = None,
    neighbors: Annotated[int | None, _measure("Keep only each row's nearest rows.")] = None,
    sample: Annotated[
        int | None, _measure("The number of rows to represent; all, up to 20,000.")
    ] = None,
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="The Dask cluster that reads Parquet files."),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    method: Method = "auto",
    gap: Gap = None,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Pick the rows that best represent a table, or a folder of Parquet files.

    Writes them unchanged, with rank and gain, as CSV, TSV, XLSX, Parquet or JSON, and draws the
    value against k as PNG, SVG or PDF.
    """
    from bisub.core.runtime import limits
    from bisub.files.outputs import check_outputs, write_outputs
    from bisub.files.table_writers import TABLE_FORMATS, table_writers
    from bisub.files.tables import read_table
    from bisub.solvers.maximize import maximize
    from bisub.subsetting.curve import PICTURE_FORMATS, draw_curve
    from bisub.subsetting.features import features_of
    from bisub.subsetting.objectives import check_names, objective_for

    out = out or []
    check_outputs(out, TABLE_FORMATS + PICTURE_FORMATS, [table])
    if inside := [
        path
        for path in out
        if table.resolve() in path.resolve().parents and path.suffix.lower() in (".parquet", ".pq")
    ]:
        raise InputError(f"cannot write {inside[0]}: it would be one of the files in {table}")
    check_names(objective, metric)
    if k is None and budget is None and not quota:
        raise InputError("give the number of rows to pick, such as -k 100, or a --budget")
    if standardize is None:
        standardize = metric in ("euclidean", "rbf") and objective != "feature-based"
    most = counts_of(quota, "--quota")
    if (budget is None) != (cost is None):
        raise InputError("--budget and --cost COLUMN go together")
    if (most is None) != (group is None):
        raise InputError("--quota and --group COLUMN go together")
    left_out = [*(ignore or []), *filter(None, [] if column else [cost, group])]
    search: dict[str, Any] = {"method": method, "seed": seed, "keep": keep, "fill": budget is None}
    with working("Picking rows") as progress, limits(threads, time_limit):
        if table.is_dir() or scheduler:
            from bisub.cli.subset_folder import pick_from_folder
            from bisub.subsetting.recipe import Recipe

            if (neighbors, sample, gap, time_limit) != (None,) * 4:
                raise InputError(
                    "a folder or --scheduler takes no --neighbors, --sample, --gap or --time-limit"
                )
            best, source, recipe, n_rows = pick_from_folder(
                table,
                scheduler,
                lambda rows: Recipe(rows, objective, metric, column or [], left_out, standardize),
                k,
                None if budget is None or cost is None else (budget, cost),
                None if most is None or group is None else (most, group),
                progress,
                **search,
            )
            compared, places = (
                Compared(n_rows, recipe.used, recipe.skipped, None),
                list(range(len(best))),
            )
        else:
            source = read_table(
                table, encoding=encoding, header=header, decimal=decimal, sheet=sheet
            )
            constraints = _constraints(source, k, budget, cost, group, most)
            features = features_of(source, column or [], left_out, standardize)
            for name in filter(
                source.is_numeric, features.used if objective == "feature-based" else []
            ):
                source.numbers(name, allow_empty=True, non_negative=True)
            function = objective_for(
                features.rows,
                objective,
                metric,
                neighbors=neighbors,
                sample=sample,
                n_picks=k or 0,
                seed=seed,
            )
            best = maximize(function, *constraints, gap=gap, progress=progress, **search)
            compared, places = Compared(len(source), *features[1:]), best.items.tolist()
    picked = with_ranks(source.take(places), best)
    text = json.dumps(document(best, compared, picked), indent=2) if as_json or out else ""
    writers = table_writers(picked, source.delimiter, source.decimal or ".")
    writers |= dict.fromkeys(PICTURE_FORMATS, partial(draw_curve, best, objective))
    write_outputs(out, writers | {".json": lambda path: path.write_text(text)})
    print(text if as_json else "\n".join(summary(best, compared, picked, budget, out)))


def _constraints(
    table: "Table",
    k: int | None,
    budget: float | None,
    cost: str | None,
    group: str | None,
    most: int | dict[str, int] | None,
) -> list["Constraint"]:
    from bisub.core.constraints import AtMost, Budget, Quota

    constraints: list[Constraint] = [] if k is None else [AtMost(k)]
    if budget is not None and cost is not None:
        constraints.append(Budget(budget, table.numbers(cost, non_negative=True)))
    if most is not None and group is not None:
        constraints.append(Quota(table.text(group), most))
    return constraints
