"""Checks the arguments of a search ahead of it, for callers with long work to do first."""

from collections.abc import Callable

from bisub.core.selection import Progress, ProgressCallback
from bisub.solvers.methods.registry import method_named
from bisub.solvers.settings import checked_settings


def checked_progress(
    progress: ProgressCallback,
    method: str = "auto",
    gap: float | None = None,
    effort: float = 1.0,
    seed: int = 0,
) -> Callable[[Progress], object] | None:
    """Refuse what `maximize` would refuse, and return `progress` as a function or `None`."""
    method_named(method)
    return checked_settings(gap, effort, seed, progress).progress
