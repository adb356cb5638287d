"""The result of `bisub sites`, as a table, as JSON and in words."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bisub.cli.printing import (
    ending,
    gap_text,
    note_lines,
    note_records,
    number,
    table_lines,
    wrote,
)
from bisub.tables.notes import counted

if TYPE_CHECKING:
    from bisub.siting import Siting


def site_columns(best: "Siting") -> dict[str, list[Any]]:
    """The chosen sites as a table, with types and costs only if the network has them."""
    fields = ["site", *["type"] * ("type" in best.network.columns)]
    fields += [*["cost"] * (best.cost is not None), "clients", "weight"]
    ranks = {"rank": list(range(1, len(best.sites) + 1))}
    return ranks | {name: [getattr(site, name) for site in best.sites] for name in fields}


def document(best: "Siting") -> dict[str, Any]:
    """What `--json` prints."""
    from bisub.tables.write import records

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
        "sites": records(site_columns(best)),
        "columns": best.network.columns,
        "missing_pairs": best.network.missing_pairs,
        "notes": note_records(best.network.notes),
    }


def summary(best: "Siting", written: list[Path]) -> list[str]:
    """The lines that a person reads: the result, its proof, the sites, and what was read."""
    network, bound, gap = best.network, best.bound, best.gap
    total = float(network.weights.sum())
    chosen = counted(len(best.sites), "site")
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
    lines += ["", *table_lines(site_columns(best)), ""]
    read = ", ".join(f"{part} from {name!r}" for part, name in network.columns.items())
    sizes = f"Read {len(network.sites):,} sites and {len(network.clients):,} clients"
    lines.append(f"{sizes}: {read}." if read else f"{sizes}.")
    if network.distance is not None and network.missing_pairs:
        lines.append(
            f"Missing pairs: {network.missing_pairs:,} of"
            f" {len(network.options) * len(network.clients):,} have no distance, so there the site"
            " cannot serve the client."
        )
    lines += [*note_lines(network.notes), *ending(best.selection.status)]
    return lines + wrote(written)
