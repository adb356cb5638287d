"""A plan in plain words. Coverage rounds to the nearest, and bounds round outward."""

import math
import re
from collections.abc import Sized

from bisub.core.selection import Status
from bisub.placement.result import Placement

_ENDINGS = {
    Status.INTERRUPTED: "Interrupted: this is the best plan found so far.",
    Status.TIME_LIMIT: "The time limit was reached: this is the best plan found so far.",
    Status.NOTHING_FITS: "No sensor fits the budget and the limits.",
}
_LEAST_FLOOR, _LEAST_RANGE = 2.0, 4  # Square metres, and cells.


def percent(share: float) -> str:
    """Only all of the floor is called 100%."""
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def percent_up(share: float, decimals: int = 1) -> str:
    return f"{math.ceil(share * 10 ** (decimals + 2) - 1e-9) / 10**decimals:.{decimals}f}%"


def money(amount: float) -> str:
    text = f"{amount:,.12g}"
    return f"{text}0" if re.search(r"\.\d$", text) else text


def count(sensors: Sized) -> str:
    return f"{len(sensors):,} sensor{'' if len(sensors) == 1 else 's'}"


def covered_share(plan: Placement) -> str:
    """The share at the sample points, called an estimate if the recount finds less."""
    if plan.coverage == 1:
        return percent(plan.recount)
    flattered = plan.recount < plan.coverage and percent(plan.recount) != percent(plan.coverage)
    return "about " * flattered + percent(plan.coverage)


def gap(plan: Placement) -> str:
    """The gap in coverage for a budget, or in cost for a target. It is empty if none is proved."""
    share = plan.cost_gap if plan.budget is None else plan.gap
    if share is None or (share == 1 and plan.budget is None):
        return ""
    return f"at most {percent_up(share, decimals=2)}" if share else "none"


def gap_name(plan: Placement) -> str:
    return "Proved gap" if plan.target is None else "Proved cost gap"


def caveats(plan: Placement) -> list[str]:
    """Sentences on how the search fell short of what was asked."""
    sentences = [_ENDINGS[status]] if (status := plan.selection.status) in _ENDINGS else []
    if plan.model.detail.coarseness > 1:
        sentences.append("Fewer sites were tried, to save time; closer ones may do better.")
    if plan.target is not None and not plan.reaches(plan.target):
        sentences.append(f"This plan does not reach the target of {plan.target * 100:g}%.")
    return sentences


def reading_notes(plan: Placement) -> list[str]:
    """What was left out of the user's files, or read on an assumption."""
    doubts = [
        f"Check {floor.plan.source.name if floor.plan.source else 'the plan'}: {doubt.message}"
        for floor in plan.floors
        for doubt in floor.plan.doubts
    ]
    return [*dict.fromkeys(doubts), *map(str, plan.notes)]


def headline(plan: Placement) -> str:
    rules = [floor.rules for floor in plan.floors]
    weighted = any(rule.has_rule("priority") for rule in rules)
    return f"Covers {covered_share(plan)} of the floor{', by priority' if weighted else ''}"


def proof(plan: Placement) -> str:
    """What is proved about the best possible plan, as a clause. It is empty if nothing is."""
    if plan.target is not None and plan.lower_bound:
        least = money(min(math.floor(plan.lower_bound * 100 + 1e-9) / 100, plan.cost))
        return f"no plan on these sites reaches {plan.target * 100:g}% for less than {least}"
    if plan.budget is None or plan.upper_bound is None:
        return ""
    if plan.gap and plan.upper_bound > 0.999:
        return "a better plan for this budget might cover all of it"
    limit = "" if plan.upper_bound == plan.coverage else f" than {percent_up(plan.upper_bound)}"
    return f"no plan on these sites for this budget covers more{limit}"


def sampling(plan: Placement) -> str:
    """Which sites and points the figures speak for."""
    surveys = plan.model.surveys
    site_steps = _steps([metres for survey in surveys for metres in survey.site_spacings])
    point_steps = _steps([survey.sample_spacing for survey in surveys])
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


def recount(plan: Placement) -> str:
    """Empty if every cell was a sample point."""
    if all(survey.steps.sample == 1 for survey in plan.model.surveys):
        return ""
    return f"A recount on every cell gives {percent(plan.recount)}."


def _steps(metres: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{step:.2g}" for step in (min(metres), max(metres)))) + " m"


def _doubtful_scale(plan: Placement) -> str:
    longest = max(kind.range for kind in plan.types.values())
    for floor in plan.floors:
        if floor.plan.source and floor.plan.area < _LEAST_FLOOR:
            return f"{floor.plan.source} has only {floor.plan.area:.2g} m² of floor"
        if floor.plan.source and longest < _LEAST_RANGE * floor.plan.cell:
            return (
                f"a cell of {floor.plan.source} is {floor.plan.cell:.3g} m, near a sensor's range"
            )
    return ""


def summary(plan: Placement) -> str:
    lines = ["; ".join(filter(None, [headline(plan), proof(plan)])) + ".", ""]
    spare = "" if math.isclose(plan.wanted_area, plan.floor_area) else " that need covering"
    facts = [("Covered", f"{plan.covered_area:,.1f} of {plan.wanted_area:,.1f} m²{spare}")]
    if proved := gap(plan):
        facts.append((gap_name(plan), proved))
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
    if recounted := recount(plan):
        lines.append(recounted)
    if doubt := _doubtful_scale(plan):
        lines.append(f"Check the scale: {doubt}.")
    return "\n".join([*lines, *reading_notes(plan), *caveats(plan)])
