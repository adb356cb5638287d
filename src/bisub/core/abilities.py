"""What an objective or its oracle may offer beyond gains. Solvers use what they find."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

from bisub.core.arrays import Floats, Ints


@runtime_checkable
class Removes(Protocol):
    """An oracle that can take a chosen option back, faster than starting afresh."""

    def remove(self, option: int) -> None: ...

    def losses(self, chosen: Ints) -> Floats:
        """What removing each of these chosen options, alone, would cost."""


@runtime_checkable
class Local(Protocol):
    """An objective in which an option changes the gains of only some others."""

    def affected(self, option: int, among: Ints) -> Ints:
        """The places in `among` whose gain or loss can change when `option` comes or goes."""


class Relaxation(Protocol):
    """A family of linear functions that lie above the objective, one for each vector of prices.

    The solver looks for the member whose maximum is least, by primal-dual steps: it proposes a
    fractional choice, and the relaxation moves its prices to lower the function at that choice.
    """

    def majorant(self, options: Ints) -> tuple[float, Floats]:
        """A constant, and a weight for each of `options`, at the current prices.

        The value of any set is at most the constant plus the weights of its options.
        """

    def focus(self, options: Ints) -> Floats:
        """Prepare for steps on these options, and return the scale of each one's weight.

        That is how far the weight moves when every price moves by its own natural range.
        """

    def step(self, amounts: Floats, size: float) -> None:
        """Lower the majorant at a fractional choice of the options in focus.

        Each price moves against its slope, by `size` times its natural range, divided by the number
        of options in focus that it bears on.
        """


@runtime_checkable
class Relaxes(Protocol):
    """An objective that offers the dual bound."""

    def relaxation(self, chosen: Ints) -> Relaxation:
        """A relaxation whose first prices suit this good set."""


class LinearModel(NamedTuple):
    """Maximize `constant + value @ z` subject to `matrix @ z <= limit` and `0 <= z <= upper`.

    `z` starts with one binary variable an option. Any that follow are continuous.
    """

    constant: float
    value: Floats
    upper: Floats
    matrix: Any
    """A SciPy sparse array."""
    limit: Floats


@runtime_checkable
class Linearizes(Protocol):
    """An objective that `method="exact"` can hand to a mixed-integer solver whole."""

    def linear_model(self, kept: Ints, options: Ints) -> LinearModel:
        """The value of `kept` together with any of `options`."""


class Fractional(Protocol):
    """F(x), the mean value when each option is drawn independently with its chance in x."""

    def slopes(self, options: Ints) -> Floats:
        """The partial derivatives of F, for options whose chance is below 1."""

    def lift(self, option: int, chance: float) -> None:
        """Raise one option's chance to this."""


@runtime_checkable
class Multilinear(Protocol):
    """An objective whose multilinear extension F has a closed form."""

    def fractional(self) -> Fractional | None:
        """F at x = 0, or `None` if this instance has no closed form after all."""
