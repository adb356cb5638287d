"""What an objective tells the solvers about its arithmetic and about how best to search it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rounding:
    """How far the numbers of an objective's oracle can be trusted. Bounds are widened by it.

    Args:
        relative: The error of a bound made from those numbers, as a share of that bound.
        absolute: A further error, which does not shrink with the bound.
        unit: A step of which every value is a multiple, or 0. Bounds are rounded down to it.
    """

    relative: float = 1e-12
    absolute: float = 0.0
    unit: float = 0.0

    def error(self, magnitude: float) -> float:
        """The most by which a sum of this size can be off."""
        return self.relative * abs(magnitude) + self.absolute

    @staticmethod
    def of_sum(terms: Iterable[tuple[float, "Rounding"]]) -> "Rounding":
        """That of a sum of objectives, each with its weight."""
        listed = [(abs(weight), part) for weight, part in terms]
        units = {weight * part.unit for weight, part in listed}
        return Rounding(
            relative=max(part.relative for _, part in listed),
            absolute=sum(weight * part.absolute for weight, part in listed),
            unit=units.pop() if len(units) == 1 else 0.0,
        )


@dataclass(frozen=True)
class SearchHints:
    """Which search suits an objective. A wrong hint costs time, but never makes a bound false.

    Args:
        keeps_gains: `add` updates every gain, so asking for them lazily would save nothing.
        default_gap: A gap too small to be worth closing, as the objective is itself a rough proxy.
        large_model: Its linear model is so large that it is better to branch on the dual bound.
    """

    keeps_gains: bool = False
    default_gap: float = 0.0
    large_model: bool = False

    @staticmethod
    def of_sum(parts: Iterable["SearchHints"]) -> "SearchHints":
        """Those of a sum of objectives."""
        listed = list(parts)
        return SearchHints(
            keeps_gains=all(part.keeps_gains for part in listed),
            default_gap=min(part.default_gap for part in listed),
            large_model=any(part.large_model for part in listed),
        )
