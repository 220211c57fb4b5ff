"""A time limit and Ctrl-C, as one signal to stop."""

from collections.abc import Callable
from math import inf
from numbers import Real
from time import monotonic
from typing import Any

from gtsolve.errors import InputError
from gtsolve.progress import Progress


class Stopped(Exception):
    """Time is up, or the user pressed Ctrl-C. Whoever started the job reports what it has."""


class Clock(Progress):
    """A context for a job of at most `time_limit` seconds, which calls `check` often."""

    def __init__(self, time_limit: float | None, show: bool | None = False) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
            raise InputError(f"time_limit must be a number of seconds, not {time_limit!r}.")
        super().__init__("Equilibria", unit=" bases", show=show)
        self._end = self._deadline = inf if time_limit is None else monotonic() + time_limit
        self._loaded: set[object] = set()

    def allow(self, share: float) -> "Clock":
        """Give the next step only this share of the time that is left."""
        now = monotonic()
        self._deadline = now + share * (self._end - now)
        return self

    def call(self, compiled: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function whose first call does not count, as it may have to be compiled."""
        if compiled in self._loaded:
            return compiled(*arguments)
        began = monotonic()
        result = compiled(*arguments)
        delay = monotonic() - began
        self._end, self._deadline = self._end + delay, self._deadline + delay
        self._loaded.add(compiled)
        return result

    def check(self, _: int = 0) -> None:
        if self.interrupted or monotonic() >= self._deadline:
            raise Stopped
