"""Sets and gains in words, for the witnesses that show a property to be false."""

from collections.abc import Iterable

import numpy as np

from bisub.core.listing import some_of
from bisub.core.options import Options

_MOST_SHOWN = 30


def set_text(options: Options, chosen: Iterable[int]) -> str:
    """Such as `(A={0, 2}, B={})`, or `{0, 2}` where there is one type."""
    sets = options.sets(np.array(sorted(chosen), np.int64))
    texts = {name: "{" + some_of(items.tolist(), _MOST_SHOWN) + "}" for name, items in sets.items()}
    if len(texts) == 1:
        return texts[options.types[0]]
    return f"({', '.join(f'{name}={text}' for name, text in texts.items())})"


def gain_text(options: Options, option: int, gain: float, chosen: Iterable[int]) -> str:
    kind = f" as {options.types[options.type[option]]}" if len(options.types) > 1 else ""
    return f"item {options.item[option]}{kind} adds {gain:.10g} to {set_text(options, chosen)}"
