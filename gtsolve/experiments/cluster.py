"""A study on a Dask cluster. Dask places the runs, and plays again those of a worker that dies."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from threading import Event
from typing import Any

from distributed import Client, Reschedule, WorkerPlugin, get_worker

from gtsolve.errors import GtsolveError, InputError
from gtsolve.experiments.trial import Result, Trial, play
from gtsolve.experiments.workers import Parcel, Pool

_RUNS_PER_THREAD = 4


class Delivery(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, also to one that joins later."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel

    def setup(self, worker: Any) -> None:
        self.stop = Event()

    def teardown(self, worker: Any) -> None:
        self.stop.set()


def play_run(delivery: str, trial: Trial) -> Result | None:
    plugin: Any = get_worker().plugins[delivery]
    result = play(plugin.parcel.design, trial, plugin.stop)
    if result is None:  # this worker is closing, and another must play the run
        raise Reschedule
    return result


@contextmanager
def pool(parcel: Parcel, client: Any) -> Iterator[Pool]:
    """`client` is a `Client`, which stays open, or the address of a scheduler."""
    with ExitStack() as stack:
        if isinstance(client, str):
            client = stack.enter_context(_connect(client))
        elif not isinstance(client, Client):
            raise InputError(f"client must be a Dask Client or an address, not {client!r}.")
        name = f"gtsolve-{os.urandom(16).hex()}"
        client.register_plugin(Delivery(parcel), name=name)
        stack.callback(_withdraw, client, name)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)

        @lru_cache(maxsize=1)
        def capacity(second: int) -> int:
            """Workers come and go, so this is asked again every second."""
            return _RUNS_PER_THREAD * max(sum(client.nthreads().values()), 1)

        submit = partial(executor.submit, play_run, name)
        try:
            yield Pool(submit, lambda: capacity(int(time.monotonic())))
        except Exception as error:  # Dask has several ways to say that the scheduler is gone
            raise GtsolveError(f"The cluster stopped taking runs: {error}") from error


def _connect(address: str) -> Client:
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None


def _withdraw(client: Client, name: str) -> None:
    if client.status == "running":
        with suppress(OSError):  # a scheduler that is gone has nothing to withdraw
            client.unregister_worker_plugin(name)
