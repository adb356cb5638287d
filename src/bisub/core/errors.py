"""The error for bad input, and the messages that many places share."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message is one line that names the cause."""


def unknown(what: str, name: object, choices: Iterable[object]) -> InputError:
    return InputError(f"unknown {what} {name!r}; choose from {', '.join(map(repr, choices))}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f'this needs {module}: pip install "bisub[{extra}]"') from error
