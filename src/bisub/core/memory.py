"""Refuses a job that cannot fit in memory, before it starts to fill it."""

import sys
from pathlib import Path

from bisub.core.errors import InputError

_TOO_SMALL_TO_CHECK = 64 << 20
_CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def require_memory(n_bytes: float, job: str, remedy: str) -> None:
    """Raise `InputError` unless this process can take `n_bytes` more.

    Args:
        n_bytes: What the job is about to allocate.
        job: What needs it, such as "a log-determinant of 2,000 picks from 1,000,000 rows".
        remedy: What would need less, such as "pick fewer rows".
    """
    if n_bytes > _TOO_SMALL_TO_CHECK and n_bytes > (free := free_memory()):
        raise InputError(
            f"{job} needs {n_bytes / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free;"
            f" {remedy}"
        )


def free_memory() -> int:
    """The bytes that the machine, its container and `ulimit -v` all leave to this process."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(cap - used.vms)
        limits = [file.read_text().strip() for file in _CONTAINER_LIMITS if file.exists()]
        free += [int(limit) - used.rss for limit in limits if limit != "max"]
    return max(int(min(free)), 0)
