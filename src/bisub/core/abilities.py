"""What the optional methods of an `Objective` return. The solvers use whichever they are given."""

from typing import Any, NamedTuple, Protocol

from bisub.core.arrays import Floats, Ints


class Relaxation(Protocol):
    """A family of linear functions that lie above the objective, one for each vector of prices.

    The solver looks for the member whose maximum is least, by primal-dual steps: it proposes a
    fractional choice, and the relaxation moves its prices to lower the function at that choice.
    To branch, the solver calls `copy.copy` on it.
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


class LinearModel(NamedTuple):
    """An objective as a mixed-integer program, which `method="exact"` hands to HiGHS.

    It says: maximize `constant + value @ z` subject to `matrix @ z <= limit` and
    `0 <= z <= upper`. `z` starts with one binary variable per option. Any that follow are
    continuous. `matrix` is a SciPy sparse array.
    """

    constant: float
    value: Floats
    upper: Floats
    matrix: Any
    limit: Floats


class Fractional(Protocol):
    """The multilinear extension F(x): the mean value if x is each option's chance of a pick."""

    def slopes(self, options: Ints) -> Floats:
        """The partial derivatives of F, for options whose chance is below 1."""

    def lift(self, option: int, chance: float) -> None:
        """Raise one option's chance to this."""
