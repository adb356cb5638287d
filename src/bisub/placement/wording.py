"""A plan in plain words. Coverage rounds to the nearest, and bounds round outward."""

import math
from collections.abc import Sized

from bisub.core.selection import Status
from bisub.placement.result import Placement

NOTES = {
    Status.INTERRUPTED: "Interrupted: this is the best plan found so far.",
    Status.TIME_LIMIT: "The time limit was reached: this is the best plan found so far.",
    Status.NOTHING_FITS: "No sensor fits the budget and the limits.",
}


def percent(share: float) -> str:
    """Only all of the floor is called 100%."""
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def percent_up(share: float) -> str:
    return f"{math.ceil(share * 1000 - 1e-9) / 10:.1f}%"


def money(amount: float) -> str:
    return f"{amount:,.12g}"


def count(sensors: Sized) -> str:
    return f"{len(sensors):,} sensor{'' if len(sensors) == 1 else 's'}"


def headline(plan: Placement) -> str:
    rules = [floor.rules for floor in plan.floors]
    weighted = any(rule.has_rule("priority") for rule in rules)
    return f"Covers {percent(plan.coverage)} of the floor{', by priority' if weighted else ''}"


def proof(plan: Placement) -> str:
    """What is proved about the best possible plan, as a clause. It is empty if nothing is."""
    if plan.target is not None and plan.lower_bound is not None:
        least = money(min(math.floor(plan.lower_bound * 100 + 1e-9) / 100, plan.cost))
        return f"no plan on these sites reaches {plan.target * 100:g}% for less than {least}"
    if plan.budget is None or plan.upper_bound is None:
        return ""
    limit = "" if plan.upper_bound == plan.coverage else f" than {percent_up(plan.upper_bound)}"
    return f"no plan on these sites for this budget covers more{limit}"


def sampling(plan: Placement) -> str:
    """Which sites and points the figures speak for."""
    surveys = plan.model.surveys
    site_steps = _steps([survey.steps.site * survey.floor.plan.cell for survey in surveys])
    point_steps = _steps([survey.steps.sample * survey.floor.plan.cell for survey in surveys])
    points = f"{len(plan.model.objective.weights):,} sample points {point_steps} apart"
    if not (n_sites := sum(survey.n_sites for survey in surveys)):
        return f"Coverage is counted at {points}."
    for_sale = plan.model.job.for_sale
    sites = f"{n_sites:,} sites"
    if any(kind.mount != "points" for kind in for_sale):
        sites += f" about {site_steps} apart"
    if turns := sorted({kind.headings for kind in for_sale if kind.fov < 360}):
        sites += f", {' or '.join(map(str, turns))} headings"
    return f"The figures speak for {sites} and {points}."


def _steps(metres: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{step:.2g}" for step in (min(metres), max(metres)))) + " m"


def summary(plan: Placement) -> str:
    lines = ["; ".join(filter(None, [headline(plan), proof(plan)])) + ".", ""]
    wanted = sum(floor.rules.wanted.sum() * floor.plan.cell**2 for floor in plan.floors)
    spare = "" if math.isclose(wanted, plan.floor_area) else " that need covering"
    facts = [("Covered", f"{plan.covered_area:,.1f} of {wanted:,.1f} m²{spare}")]
    if plan.budget is not None and plan.gap is not None:
        facts.append(("Proved gap", f"at most {percent_up(plan.gap)}" if plan.gap else "none"))
    limit = "" if plan.budget is None else f" of {money(plan.budget)}"
    facts.append(("Cost", money(plan.cost) + limit))
    for kind, new, existing, cost in plan.bill:
        old = f", and {existing} existing" if existing else ""
        facts.append((kind.name, f"{new} × {money(kind.cost)} = {money(cost)}{old}"))
    several = len(plan.floors) > 1
    for floor in plan.floors:
        if several and floor.rules.total:
            share = percent(floor.rules.worth(floor.covered) / floor.rules.total)
            facts.append((f"Floor {floor.name}", f"{share} with {count(floor.sensors)}"))
        facts += [
            (f"Zone {zone.name}", f"{percent(zone.coverage)} of {zone.area:,.1f} m²")
            for zone in floor.zones
        ]
    width = max(len(name) for name, _ in facts)
    lines += [f"  {name:<{width}}  {fact}" for name, fact in facts]
    lines += ["", sampling(plan)]
    if any(survey.steps.sample > 1 for survey in plan.model.surveys):
        lines.append(f"A recount on every cell of the plan gives {percent(plan.recount)}.")
    if note := NOTES.get(plan.selection.status):
        lines.append(note)
    return "\n".join(lines)
