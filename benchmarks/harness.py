"""Timing our code beside a peer's, on one core."""

import resource
import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Comparison(NamedTuple):
    """One line of the report. Both sides' answers have been checked."""

    job: str
    ours: float
    """Seconds for one unit of the job: a game, a step, a solve."""
    peer: str = ""
    theirs: float | None = None
    """The peer's seconds, or None if it is not installed or there is no peer."""
    target: float | None = None
    """The least ratio of `theirs` to `ours` that we aim for."""


def seconds(job: Callable[[], Any], repeats: int = 5, budget: float = 2.0) -> tuple[float, Any]:
    """The least processor time of `job` over some runs, child processes included, and its result.

    Runs stop once they have taken `budget` seconds, so compile beforehand if a run takes as long.
    """
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        began = _clock()
        result = job()
        times.append(_clock() - began)
    return min(times), result


def _clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
