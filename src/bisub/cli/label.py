"""`bisub label`: a partly labelled table in, the rows to label next out."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.printing import table_lines
from bisub.cli.table_flags import Decimal, Encoding, Header, Sheet, TablePath
from bisub.cli.terminal import AsJson, Out, Seed, Threads, working
from bisub.core.errors import InputError

if TYPE_CHECKING:
    from bisub.learning.labelling import Round

_COLUMNS_SHOWN = 7


def label(
    table: TablePath,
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
    column: Annotated[list[str] | None, typer.Option(help="Use only these. Repeatable.")] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column to leave out. Repeatable.")
    ] = None,
    criterion: Annotated[str, typer.Option(help="hoi or fisher.")] = "hoi",
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    out: Out = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Fit a classifier to the labelled rows, and pick the rows to label next.

    Writes them unchanged, with their rank, as CSV, TSV, XLSX, Parquet or JSON, and draws them among
    the others as PNG, SVG or PDF.
    """
    import numpy as np

    from bisub.core.runtime import limits
    from bisub.files.outputs import check_outputs, write_outputs
    from bisub.files.table_writers import TABLE_FORMATS, listed, records, table_writers
    from bisub.files.tables import read_table
    from bisub.learning.labelling import next_round
    from bisub.learning.tables import class_column
    from bisub.subsetting.curve import PICTURE_FORMATS
    from bisub.subsetting.features import features_of

    out = out or []
    check_outputs(out, TABLE_FORMATS + PICTURE_FORMATS, [table])
    if (budget is None) != (cost is None):
        raise InputError("--budget and --cost COLUMN go together")
    with working("Picking rows"), limits(threads):
        source = read_table(table, encoding=encoding, header=header, decimal=decimal, sheet=sheet)
        labels = class_column(source, source.name(target))
        left_out = [target, *(ignore or []), *([cost] if cost and not column else [])]
        features = features_of(source, column or [], left_out, standardize=True)
        costs = None if cost is None else source.numbers(cost, non_negative=True)
        k = 20 if k is None and budget is None else k
        found = next_round(features.rows, labels, k, criterion, costs, budget, seed)

    best = found.selection
    own: dict[str, Any] = {"rank": range(1, len(best) + 1), "row": best.items}
    if found.confidence is not None:
        own["confidence"] = found.confidence.round(4)
    picked = {f"label_{name}" if name in source.columns else name: own[name] for name in own}
    picked |= source.take(best.items)
    document = {
        "items": best.items.tolist(),
        "criterion": "representative" if _is_representative(found) else criterion,
        "note": _basis(found),
        "labelled": found.n_labelled,
        "classes": found.n_classes,
        "cost": best.cost,
        "columns": features.used,
        "skipped_columns": features.skipped,
    }
    text = json.dumps(document | {"rows": records(picked)}, indent=2)

    def draw(path: Path) -> None:
        from bisub.learning.pictures import draw_batch

        draw_batch(features.rows, ~np.isnan(labels), best.items, path)

    writers = table_writers(picked, source.delimiter, source.decimal or ".")
    writers |= dict.fromkeys(PICTURE_FORMATS, draw)
    write_outputs(out, writers | {".json": lambda path: path.write_text(text)})
    shown = {name: listed(cells) for name, cells in list(picked.items())[:_COLUMNS_SHOWN]}
    spent = "" if budget is None else f", costing {best.cost:g}"
    lines = [
        f"Label these {len(best):,} of {len(source) - found.n_labelled:,} unlabelled rows{spent}.",
        _basis(found),
        "",
        *table_lines(shown),
        "",
        "The first row of data is row 0.",
    ]
    if features.skipped:
        lines.append(f"Left out as identifiers or free text: {', '.join(features.skipped)}.")
    lines += [f"Wrote {', '.join(map(str, out))}"] * bool(out)
    print(text if as_json else "\n".join(lines))


def _is_representative(found: "Round") -> bool:
    from bisub.learning.batch import REPRESENTATIVE

    return found.selection.caveat == REPRESENTATIVE


def _basis(found: "Round") -> str:
    if _is_representative(found):
        reasons = ["There are no labels yet", "Only one class has labels", "No row is uncertain"]
        return f"{reasons[min(found.n_classes, 2)]}, so this is a representative batch."
    return (
        f"A logistic regression on the {found.n_labelled:,} labelled rows, in {found.n_classes} "
        "classes, has most to learn from them."
    )
