"""Finds or starts a Dask cluster, and waits on it with progress."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Any
from uuid import uuid4

from bisub.core.errors import InputError, import_extra
from bisub.core.runtime import call_limits, thread_count
from bisub.core.selection import Progress

_SECONDS_TO_CONNECT = 5.0


class Cluster:
    """A Dask client that runs tasks in named stages, and reports the progress of each.

    Args:
        client: A Dask `Client`, such as `connected` gives.
        report: Called whenever a task finishes.
    """

    def __init__(self, client: Any, report: Callable[[Progress], object] | None) -> None:
        self._client, self._report = client, report or (lambda _: None)
        self._dask = import_extra("dask", "dask")

    def task(
        self, function: Callable[..., object], *arguments: object, nout: int | None = None
    ) -> Any:
        """A lazy call. If its worker dies, Dask makes it again, with the same result."""
        key = f"{function.__name__.strip('_')}-{uuid4().hex}"
        return self._dask.delayed(_on_one_thread, nout=nout)(
            function, *arguments, dask_key_name=key
        )

    def shared(self, value: object) -> Any:
        """A value that travels to each worker once, however many tasks use it."""
        return self._dask.delayed(value, traverse=False)

    def compute(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
        """Run the tasks and bring their results, which must be small, to the caller."""
        return list(self._client.gather(self.persist(stage, tasks)))

    def persist(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
        """Run the tasks and leave their results on the workers, as arguments for later tasks."""
        from dask.distributed import KilledWorker, as_completed

        waiting = "" if self._client.nthreads() else ", once a worker joins"
        self._report(Progress(stage + waiting))
        futures = list(self._client.compute(list(tasks), optimize_graph=False))
        try:
            for done, future in enumerate(as_completed(futures, loop=self._client.loop), 1):
                if future.status in ("error", "cancelled"):
                    future.result()
                self._report(Progress(f"{stage}: {done} of {len(futures)}"))
        except BaseException as error:
            self._client.cancel(futures)
            if isinstance(error, KilledWorker):
                message = "workers keep dying, perhaps for want of memory; lower `block_rows`"
                raise InputError(message) from error
            raise
        return futures


def connected(scheduler: Any) -> Any:
    """A Dask client for a `with` statement, which closes it only if it was started here.

    Args:
        scheduler: A client, or a scheduler's address. `None` stands for the current client or, if
            there is none, for threads on this machine.
    """
    client_class = import_extra("distributed", "dask").Client
    if isinstance(scheduler, client_class):
        return nullcontext(scheduler)
    if scheduler is not None:
        try:
            return client_class(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with suppress(ValueError):
        return nullcontext(client_class.current())
    # Threads start at once, and need no `if __name__ == "__main__"` in the caller's script.
    return client_class(
        processes=False,
        n_workers=1,
        threads_per_worker=thread_count(),
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        set_as_default=False,
    )


def _on_one_thread(function: Callable[..., object], *arguments: object) -> object:
    """Call without starting more threads, since Dask runs one task per thread of a worker."""
    with call_limits(threads=1):
        return function(*arguments)
