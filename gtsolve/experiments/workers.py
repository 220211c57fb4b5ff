"""Playing a study's runs side by side, on anything that has the interface of an `Executor`."""

import os
import signal
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import islice
from threading import Event, Thread
from typing import NamedTuple

from gtsolve.errors import InputError
from gtsolve.experiments.design import Design
from gtsolve.experiments.trial import Result, Trial, play
from gtsolve.games import inputs
from gtsolve.learning.history import BYTES_PER_RECORD
from gtsolve.limits import cores, require_memory
from gtsolve.text import count

_MOST_THREADS = 4
"""Setting a run up and grading it hold the GIL in part, so more workers must be processes."""
_BYTES_PER_PROCESS = 2**27  # with numba imported
_TICK_SECONDS = 0.1
_CANCELLED = "The cluster cancelled it."
_DIED = "Its process died, as it does on a crash in native code or for lack of memory."


class Pool(NamedTuple):
    submit: Callable[[Trial], Future[Result | None]]
    capacity: Callable[[], int]
    """How many runs to hand over at a time: enough that no worker waits."""


Opener = Callable[[], AbstractContextManager[Pool]]
Finished = list[tuple[Trial, Result]]


def local(design: Design, wanted: int | None, runs: int) -> Opener:
    """Threads start at once and share the game, but only compiled runs gain by them."""
    workers = min(runs, cores() if wanted is None else inputs.whole_number(wanted, "workers"))
    job = f"Playing {count(workers, 'run')} at once, with {count(design.records, 'record')} each,"
    require_memory(workers * design.records * BYTES_PER_RECORD, job)
    if workers == 1 or (design.is_compiled and workers <= _MOST_THREADS):
        return partial(_threads, design, workers)
    if workers > cores():
        require_memory(workers * _BYTES_PER_PROCESS, f"Starting {workers:,} workers")
    return partial(_processes, Parcel.of(design), workers)


def results(open_pool: Opener, trials: list[Trial]) -> Generator[Finished, None, None]:
    """The runs that have ended since last time, often enough for the caller to stay responsive.

    A process that dies takes its whole pool down. The runs that were under way are then played
    one at a time, so that only the one to blame fails.
    """
    waiting = iter(trials)
    while trials and (suspects := (yield from _until_broken(open_pool, waiting, alone=False))):
        doubtful = iter(suspects)
        while guilty := (yield from _until_broken(open_pool, doubtful, alone=True)):
            yield [(guilty[0], Result.failed(_DIED))]


def _until_broken(
    open_pool: Opener, waiting: Iterator[Trial], alone: bool
) -> Generator[Finished, None, list[Trial]]:
    """Play all that is waiting. If the pool breaks, return the runs that were lost with it."""
    running: dict[Future[Result | None], Trial] = {}
    lost: list[Trial] = []
    with open_pool() as pool:
        while True:
            room = 0 if lost else (1 if alone else pool.capacity()) - len(running)
            for trial in islice(waiting, max(room, 0)):
                try:
                    running[pool.submit(trial)] = trial
                except BrokenExecutor:
                    lost.append(trial)
            if not running:
                return lost
            finished = []
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                trial = running.pop(future)
                error = _CANCELLED if future.cancelled() else future.exception()
                if isinstance(error, BrokenExecutor):
                    lost.append(trial)
                elif result := Result.failed(error) if error else future.result():
                    finished.append((trial, result))
            yield finished


@contextmanager
def _threads(design: Design, workers: int) -> Iterator[Pool]:
    stop, executor = Event(), ThreadPoolExecutor(workers)
    try:
        yield Pool(lambda trial: executor.submit(play, design, trial, stop), lambda: 2 * workers)
    finally:
        stop.set()
        executor.shutdown(cancel_futures=True)


class Parcel:
    """A design on its way to another process. It travels once, and is unpacked on first use."""

    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled

    @classmethod
    def of(cls, design: Design) -> "Parcel":
        import cloudpickle

        try:
            return cls(cloudpickle.dumps(design))
        except Exception as error:
            raise InputError(
                f"The study cannot be sent to other processes ({error}). Use workers=1."
            ) from error

    @cached_property
    def design(self) -> Design:
        import cloudpickle

        return cloudpickle.loads(self.pickled)


@contextmanager
def _processes(parcel: Parcel, workers: int) -> Iterator[Pool]:
    # Unlike the standard library's, these neither fork threads nor run the main script again.
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers, initializer=_start, initargs=(parcel, os.getpid()))
    try:
        yield Pool(partial(executor.submit, _play_here), lambda: 2 * workers)
    finally:
        executor.shutdown(kill_workers=True)


_received: list[Parcel] = []
"""In a worker process, the one study that it serves."""


def _start(parcel: Parcel, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    Thread(target=_end_with, args=(parent,), daemon=True).start()
    _received.append(parcel)


def _play_here(trial: Trial) -> Result | None:
    return play(_received[0].design, trial, Event())


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)
