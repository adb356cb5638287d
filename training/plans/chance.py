"""Seeded random choices."""

import colorsys
import math
import random
from typing import TypeVar

T = TypeVar("T")
Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)


def grey(level: float) -> Colour:
    return (int(level),) * 3


class Chance(random.Random):
    """A random number generator with the draws that a plan needs."""

    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def sign(self) -> int:
        return self.choice((-1, 1))

    def colour(self, saturation: tuple[float, float], value: tuple[float, float]) -> Colour:
        """A colour of any hue, with its saturation and value in these ranges."""
        rgb = colorsys.hsv_to_rgb(self.random(), self.uniform(*saturation), self.uniform(*value))
        return int(255 * rgb[0]), int(255 * rgb[1]), int(255 * rgb[2])

    def pastel(self) -> Colour:
        return self.colour((0.03, 0.35), (0.8, 1))

    def vivid(self) -> Colour:
        return self.colour((0.6, 1), (0.6, 1))
