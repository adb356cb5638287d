"""Words the library's arguments as the flags of the command that is running."""

import ast
import re
import shlex
from collections.abc import Iterable
from typing import Any

from bisub.core.errors import ARGUMENT

_options: dict[str, Any] = {}


def use_flags_of(parameters: Iterable[Any]) -> None:
    """A flag stands for the library's argument that has the name of its parameter."""
    _options.clear()
    _options.update({p.name: p for p in parameters if p.opts[0].startswith("-")})


def as_flags(text: str) -> str:
    """Turn `decimal=','` into --decimal , and so on. What has no flag stays as it is."""
    return ARGUMENT.sub(_flag, text)


def _flag(match: re.Match[str]) -> str:
    if (option := _options.get(match["name"])) is None:
        return match[0]
    try:
        value = ast.literal_eval(match["value"] or "True")
    except (ValueError, SyntaxError):
        return f"{option.opts[0]} {match['value']}"  # A placeholder, such as COLUMN.
    if isinstance(value, bool):
        return str((option.opts if value else option.secondary_opts or option.opts)[0])
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{option.opts[0]} {shlex.quote(str(each))}" for each in values)
