"""A caller's choices about how to search, checked."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from bisub.core.errors import InputError
from bisub.core.selection import Progress, ProgressCallback
from bisub.core.validation import real_number, whole_number
from bisub.solvers.params import SolveParams


@dataclass(frozen=True)
class Settings:
    """The arguments of `maximize` that say how to search. They mean what they do there."""

    gap: float | None = None
    effort: float = 1.0
    seed: int = 0
    progress: Callable[[Progress], object] | None = None
    fill: bool = False
    as_published: bool = False
    params: SolveParams = field(default_factory=SolveParams)


def checked_settings(
    gap: float | None, effort: float, seed: int, progress: ProgressCallback
) -> Settings:
    if gap is not None and (gap := real_number(gap, "gap")) >= 1:
        raise InputError(f"gap is a fraction below 1, such as 0.01 for 1%, not {gap!r}")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise InputError(f"progress must be True, False or a function, not {progress!r}")
    report = _print_progress if progress is True else progress or None
    return Settings(gap, real_number(effort, "effort"), whole_number(seed, "seed"), report)


def _print_progress(progress: Progress) -> None:
    print(progress, file=sys.stderr)
