"""Which properties an objective has, whatever it declares."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bisub.core.objective import Objective, checked_objective
from bisub.core.properties import Property
from bisub.core.validation import real_number, whole_number
from bisub.objectives.function import Function
from bisub.theory.faces import Face, slots
from bisub.theory.violations import Counterexample, Violations, rounding_noise

_MOST_CALLS = 4**10
_MOST_EVALUATIONS = 2**16
_SAMPLING_WORK = 1e9
_PROPERTIES = "non-negative", "monotone", "submodular", "orthant-submodular", "k-submodular"


@dataclass(frozen=True)
class Report:
    """What `check` found. A property is true if it was tested and no counterexample was found.

    Printing the report gives one line per property.

    Attributes:
        normalised: The empty set has the value 0.
        non_negative: No set has a negative value.
        monotone: Adding an item never lowers the value.
        submodular: Gains diminish over all options at once. With two types, this is simple
            bisubmodularity.
        orthant_submodular: Gains diminish as long as no item is chosen in two types.
        k_submodular: With two types, this is directed bisubmodularity.
        exhaustive: Whether every set was tried. If not, a true property is likely but not proved.
        overlap: Whether every kind of set was open to the test. If not, `submodular` was not
            tested.
        n_sets: The number of sets that were tried.
        counterexamples: One for each property that fails, under its name in `Function(assume=)`.
    """

    normalised: bool
    non_negative: bool
    monotone: bool
    submodular: bool
    orthant_submodular: bool
    k_submodular: bool
    exhaustive: bool
    overlap: bool
    n_sets: int
    counterexamples: Mapping[str, Counterexample]

    @property
    def assume(self) -> frozenset[str]:
        """The true properties, as `Function` takes them."""
        return frozenset(name for name in _PROPERTIES if getattr(self, name.replace("-", "_")))

    def __str__(self) -> str:
        how = "exhaustive: all" if self.exhaustive else "sampled:"
        lines = [f"{how} {self.n_sets:,} {'sets' if self.overlap else 'disjoint sets'}"]
        for name in ("normalised", *_PROPERTIES):
            if name in self.counterexamples:
                verdict = f"no; {self.counterexamples[name]}"
            elif getattr(self, name.replace("-", "_")):
                verdict = "yes" if self.exhaustive else "no counterexample found"
            else:
                verdict = "not tested; pass overlap=True if f is defined on sets that overlap"
            lines.append(f"{name}: {verdict}")
        return "\n".join(lines)


def check(
    f: Objective,
    *,
    overlap: bool | None = None,
    most_sets: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> Report:
    """Test each property on every set or, where there are too many, on a random sample.

    Args:
        f: Any objective. What it declares of itself is not taken on trust.
        overlap: Whether `f` may be called with an item in several sets, which the test of
            "submodular" needs. By default it may if it declares that property.
        most_sets: The most sets of an exhaustive test: 4¹⁰ for a `Function`, otherwise 2¹⁶.
        tolerance: The share of the largest value that is put down to rounding.
        seed: Seeds the sample.

    Returns:
        The properties that hold, and a counterexample for each of the others.

    Raises:
        InputError: An argument cannot be used.

    Examples:
        >>> import bisub
        >>> report = check(bisub.Function(lambda items: len(items) ** 2, 3))
        >>> report.monotone, report.submodular, report.exhaustive
        (True, False, True)
    """
    options = checked_objective(f).options
    if overlap is None:
        overlap = Property.SUBMODULAR in f.properties
    if most_sets is None:
        most_sets = _MOST_CALLS if isinstance(f, Function) else _MOST_EVALUATIONS
    most_sets = whole_number(most_sets, "most_sets")
    tolerance = None if tolerance is None else real_number(tolerance, "tolerance")
    rng = np.random.default_rng(whole_number(seed, "seed"))

    domains = [False, True] if overlap and not options.one_per_item else [False]
    doublings = sum(math.log2(1 + len(slot)) for slot in slots(options, domains[-1]))
    exhaustive = doublings <= math.log2(max(most_sets, 1)) + 1e-9
    faces = [(Face([]), False)]
    for domain in domains:
        drawn = [Face.whole(options, domain)] if exhaustive else _sample(f, domain, rng)
        faces += [(face, domain) for face in drawn]
    tables = [face.tabulate(f) for face, _ in faces]
    noise = rounding_noise(np.concatenate([table.ravel() for table in tables]), tolerance)

    found: dict[str, Counterexample] = {}
    for (face, overlapping), table in zip(faces, tables, strict=True):
        _search(Violations(options, face, table, noise), overlapping, found)
    if abs(at_empty := float(tables[0])) > noise:
        empty = (frozenset[int](),) * len(options.types)
        text = f"the value of the empty set is {at_empty:.10g}"
        found["normalised"] = Counterexample(text, (empty,), (at_empty,))
    complete = bool(overlap) or options.one_per_item
    holds = {name.replace("-", "_"): name not in found for name in ("normalised", *_PROPERTIES)}
    holds["submodular"] &= complete
    return Report(
        **holds,
        exhaustive=exhaustive,
        overlap=complete,
        n_sets=tables[-1].size if exhaustive else sum(table.size for table in tables),
        counterexamples=found,
    )


def _sample(f: Objective, overlap: bool, rng: np.random.Generator) -> list[Face]:
    """Random grids of sets: fewer of them where `f` is slow to evaluate."""
    groups = slots(f.options, overlap)
    count = int(np.clip(_SAMPLING_WORK / (f.gain_work * len(groups)), 50, 1000))
    return [Face.random(groups, rng) for _ in range(count)]


def _search(violations: Violations, overlapping: bool, found: dict[str, Counterexample]) -> None:
    """Add a counterexample for each property that has none yet."""
    diminishing = ["submodular"]
    tests = [
        (violations.negative_value, ["non-negative"]),
        (violations.negative_gain, ["monotone"]),
    ]
    if not overlapping:
        # Ando's conditions: gains diminish in every orthant, and no pair of types does harm.
        diminishing = ["orthant-submodular", "k-submodular", "submodular"]
        tests.append((violations.harmful_pair, ["k-submodular"]))
    for test, names in [*tests, (violations.growing_gain, diminishing)]:
        if names[0] not in found and (example := test()):
            for name in names:
                found.setdefault(name, example)
