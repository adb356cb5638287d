"""`bisub sites`: a long table of sites and clients in, a choice of sites out."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bisub.cli.printing import ending, gap_text, number, table_lines
from bisub.cli.specs import share_of
from bisub.cli.table_flags import Decimal, Encoding, Header, Sheet, TablePath, counts_of
from bisub.cli.terminal import AsJson, Gap, Method, Out, Seed, Threads, TimeLimit, working

if TYPE_CHECKING:
    from bisub.siting import Siting


def _job(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="The job")


def _column(text: str, *names: str) -> Any:
    panel = "Columns, where their headings are not the usual ones ('none' leaves one out)"
    return typer.Option(*names, help=text, metavar="COLUMN", rich_help_panel=panel)


def sites(
    table: TablePath,
    k: Annotated[
        list[str] | None, _job("The most sites, or TYPE=N for each type.", "-k", metavar="N")
    ] = None,
    budget: Annotated[float | None, _job("The most that the sites may cost.")] = None,
    radius: Annotated[float | None, _job("A site covers the clients within this distance.")] = None,
    coverage: Annotated[
        str | None, _job("Cover this much of the weight (95%) at the least cost.", metavar="SHARE")
    ] = None,
    unserved: Annotated[
        float | None, _job("The distance or impact of a client that no site serves.")
    ] = None,
    keep: Annotated[list[str] | None, _job("A site that is open already. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, _job("A site that may not be used. Repeatable.")] = None,
    site: Annotated[str | None, _column("The site or sensor.")] = None,
    client: Annotated[str | None, _column("The client or scenario.")] = None,
    distance: Annotated[str | None, _column("Between the two.", "--distance", "--impact")] = None,
    weight: Annotated[str | None, _column("The client's demand or probability.")] = None,
    kind: Annotated[str | None, _column("Each site takes one of its types.", "--type")] = None,
    cost: Annotated[str | None, _column("That of the site, in its type.")] = None,
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    out: Out = None,
    assignments: Annotated[
        Path | None, typer.Option(help="A table to write, of the site that serves each client.")
    ] = None,
    as_json: AsJson = False,
    method: Method = "auto",
    gap: Gap = None,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Choose sites for facilities or monitors, from a table with a row for each site and client.

    With -k or --budget: the least total distance or mean impact, or with --radius the most covered.
    With --radius alone: the cheapest sites that cover all. Also reads OR-Library files.
    """
    from bisub.files.outputs import check_outputs, write_outputs
    from bisub.files.table_writers import TABLE_FORMATS, table_writers
    from bisub.siting import choose_sites, read_network

    out, extra = out or [], [assignments] if assignments else []
    check_outputs([*out, *extra], TABLE_FORMATS, [table])
    columns = {"site": site, "client": client, "distance": distance}
    columns |= {"weight": weight, "type": kind, "cost": cost}
    job: dict[str, Any] = {"budget": budget, "radius": radius, "unserved": unserved}
    job |= {
        "coverage": coverage and share_of(coverage),
        "keep": keep or (),
        "exclude": exclude or (),
    }
    job |= {
        "method": method,
        "gap": gap,
        "time_limit": time_limit,
        "seed": seed,
        "threads": threads,
    }
    with working("Choosing sites") as progress:
        network = read_network(
            table, columns, encoding=encoding, header=header, decimal=decimal, sheet=sheet
        )
        best = choose_sites(network, counts_of(k, "-k"), progress=progress, **job)
    text = json.dumps(_document(best), indent=2)
    write_outputs(
        out, table_writers(_columns(best)) | {".json": lambda path: path.write_text(text)}
    )
    if assignments:
        write_outputs(extra, table_writers(best.assignments))
    print(text if as_json else "\n".join(_summary(best, [*out, *extra])))


def _columns(best: "Siting") -> dict[str, list[Any]]:
    absent = {"type": "type" not in best.network.columns, "cost": best.cost is None}
    fields = [
        name for name in ("site", "type", "cost", "clients", "weight") if not absent.get(name)
    ]
    ranks = {"rank": list(range(1, len(best.sites) + 1))}
    return ranks | {name: [getattr(site, name) for site in best.sites] for name in fields}


def _document(best: "Siting") -> dict[str, Any]:
    from bisub.files.table_writers import records

    return {
        "goal": best.goal,
        "value": best.value if best.complete else None,
        "upper_bound" if best.goal == "covered weight" else "lower_bound": best.bound,
        "gap": best.gap,
        "cost": best.cost,
        "covered_weight": best.covered,
        "total_weight": float(best.network.weights.sum()),
        "status": best.selection.status,
        "method": best.selection.method,
        "sites": records(_columns(best)),
    }


def _summary(best: "Siting", written: list[Path]) -> list[str]:
    network, bound, gap = best.network, best.bound, best.gap
    total, count = float(network.weights.sum()), len(best.sites)
    chosen = f"{count:,} site{'s' * (count != 1)}"
    chosen += "" if best.cost is None else f" costing {number(best.cost)}"
    if not best.complete:
        lines = [f"With {chosen}, some clients are not served."]
    elif best.goal in ("total distance", "mean impact"):
        lines = [f"With {chosen}, the {best.goal} is {number(best.value)}."]
    else:
        share = math.floor(best.covered / (total or 1) * 1000) / 10
        lines = [f"With {chosen}, {number(best.covered)} of {number(total)} is covered ({share}%)."]
    if gap == 0:
        lines.append("That is proved to be the best possible.")
    elif gap is not None and bound is not None:
        more = best.goal == "covered weight"
        limit = (
            f"above {number(bound, math.ceil)}" if more else f"below {number(bound, math.floor)}"
        )
        lines.append(f"No choice has a {best.goal} {limit}: {gap_text(gap)}.")
    lines += ["", *table_lines(_columns(best)), ""]
    read = ", ".join(f"{part} from {name!r}" for part, name in network.columns.items())
    sizes = f"Read {len(network.sites):,} sites and {len(network.clients):,} clients"
    lines += [f"{sizes}: {read}." if read else f"{sizes}.", *ending(best.selection.status)]
    return lines + [f"Wrote {', '.join(map(str, written))}"] * bool(written)
