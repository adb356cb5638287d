"""`bisub label`: a partly labelled table in, the rows to label next out."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.printing import beside, note_lines, note_records, table_lines, wrote
from bisub.cli.table_flags import ColumnFlags, TableFlags, TablePath
from bisub.cli.terminal import AsJson, Out, Seed, Threads, working
from bisub.core.errors import InputError

if TYPE_CHECKING:
    from bisub.learning.labelling import Round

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
    import numpy as np

    from bisub.cli.saving import saved
    from bisub.core.outputs import check_outputs
    from bisub.core.runtime import call_limits
    from bisub.learning.labelling import next_round
    from bisub.learning.tables import class_column
    from bisub.subset.curve import PICTURE_FORMATS
    from bisub.tables.encode.encoder import Overrides, TableEncoder
    from bisub.tables.read.formats import read_table
    from bisub.tables.write import TABLE_FORMATS, listed, records, table_writers

    out = out or []
    check_outputs(out, TABLE_FORMATS + PICTURE_FORMATS, [table])
    if (budget is None) != (cost is None):
        raise InputError("--budget and --cost COLUMN go together")
    with working("Picking rows"), call_limits(threads):
        source = read_table(table, **table_flags._asdict())
        given = column_flags._replace(ignore=[target, *column_flags.ignore])
        overrides = Overrides(*given).in_table(source)
        labels, label_notes = class_column(source, source.name(target), overrides)
        encoder = TableEncoder(overrides, reserved={cost: "the cost"} if cost else None).fit(source)
        rows, absent = encoder.transform(source), source.lines.searchsorted(encoder.absent_lines)
        costs = None if cost is None else source.numbers(cost, non_negative=True)
        k = 20 if k is None and budget is None else k
        found = next_round(rows, labels, k, criterion, costs, budget, seed, absent)
        notes = [*source.notes, *label_notes, *encoder.notes()]

    best = found.selection
    own: dict[str, Any] = {"rank": range(1, len(best) + 1), "row": best.items}
    if found.confidence is not None:
        own["confidence"] = found.confidence.round(4)
    picked = beside(own, source.take(best.items), "label")
    document = {
        "items": best.items.tolist(),
        "criterion": "representative" if _is_representative(found) else criterion,
        "note": _basis(found),
        "labelled": found.n_labelled,
        "classes": found.n_classes,
        "cost": best.cost,
        "columns": encoder.used,
        "skipped_columns": encoder.skipped,
        "notes": note_records(notes),
    }
    text = json.dumps(document | {"rows": records(picked)}, indent=2)

    def draw(path: Path) -> None:
        from bisub.learning.pictures import draw_batch

        draw_batch(rows, ~np.isnan(labels), best.items, path)

    writers = table_writers(picked, source.delimiter, source.decimal or ".")
    writers |= dict.fromkeys(PICTURE_FORMATS, draw)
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
    writers[".json"] = lambda path: path.write_text(text)
    with saved(out, writers, status=best.status, empty=not len(best)) as written:
        print(text if as_json else "\n".join([*lines, *note_lines(notes), *wrote(written)]))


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
