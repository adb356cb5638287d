"""The error for bad input, and the messages that many places share."""

import re
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bisub.core.selection import Selection

ARGUMENT = re.compile(r"`(?P<name>[a-z_]+)(?:=(?P<value>[^`]*))?`")
"""How a message names an argument, with or without a Python value for it."""


class InputError(ValueError):
    """The input cannot be used. The message is one line that names the cause.

    Where an argument would mend it, the message has that argument in backquotes, such as
    `decimal=','`. The command line shows the flag that stands for it.

    Examples:
        >>> import bisub
        >>> bisub.AtMost(-1)
        Traceback (most recent call last):
        bisub.core.errors.InputError: k must be a whole number of at least 0, not -1
    """

    @property
    def parameters(self) -> list[str]:
        """The names of the arguments that the message mentions."""
        return [match["name"] for match in ARGUMENT.finditer(str(self))]


class Unreachable(InputError):
    """No selection was found that reaches a target.

    Attributes:
        target: The value that was asked for.
        best: The selection that came closest. Its `upper_bound` may prove that none reaches it.
    """

    def __init__(self, target: float, best: "Selection") -> None:
        super().__init__(target, best)
        self.target, self.best = target, best

    def __str__(self) -> str:
        best, bound = self.best.value, self.best.upper_bound
        if self.best.status == "optimal" or bound == best:
            return f"the target {self.target:.10g} is out of reach: the most is {best:.10g}"
        proof = "" if bound is None else f", and none exceeds {bound:.10g}"
        return (
            f"the target {self.target:.10g} was not reached: the most found is {best:.10g}{proof}"
        )


def unknown(what: str, name: object, choices: Iterable[object]) -> InputError:
    return InputError(f"unknown {what} {name!r}; choose from {', '.join(map(repr, choices))}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise InputError(f'this needs {package}: pip install "bisub[{extra}]"') from error
