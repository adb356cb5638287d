"""The error for bad input, and the messages that many places share."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bisub.core.selection import Selection


class InputError(ValueError):
    """The input cannot be used. The message is one line that names the cause."""


class Unreachable(InputError):
    """No selection was found that reaches a target. `best` is the one that came closest."""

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
