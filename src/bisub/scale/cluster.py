"""Finds or starts a Dask cluster, and waits on it with progress."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from bisub.core.errors import InputError, import_extra
from bisub.core.runtime import call_limits, thread_count
from bisub.core.selection import Progress

_SECONDS_TO_CONNECT = 5.0


class Cluster:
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
        """The results, which must be small."""
        return list(self._client.gather(self._finished(stage, tasks)))

    def persist(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
        """Results that stay on the workers, as arguments for later tasks."""
        return self._finished(stage, tasks)

    def _finished(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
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
                message = "workers keep dying, perhaps for want of memory; lower block_rows"
                raise InputError(message) from error
            raise
        return futures


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """The client given, one for the address given, the current one, or one for this machine."""
    import_extra("distributed", "dask")
    from dask.distributed import Client

    if isinstance(scheduler, Client):
        yield scheduler
    elif scheduler is not None:
        try:
            client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
        with client:
            yield client
    else:
        try:
            current = Client.current()
        except ValueError:
            current = None
        if current:
            yield current
            return
        # Threads start at once, and need no `if __name__ == "__main__"` in the caller's script.
        with Client(
            processes=False,
            n_workers=1,
            threads_per_worker=thread_count(),
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            set_as_default=False,
        ) as client:
            yield client


def _on_one_thread(function: Callable[..., object], *arguments: object) -> object:
    """Dask already runs one task for each thread of a worker."""
    with call_limits(threads=1):
        return function(*arguments)
