"""What is recorded as a run goes on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError, unknown
from gtsolve.learning.training import Training
from gtsolve.planning.grading import grade

Metric = Callable[[Any], Any]
Metrics = str | Metric | Iterable[str | Metric] | Mapping[str, str | Metric]

BYTES_PER_RECORD = 1024
_TALLIES = ("step", "episodes", "episode_steps", "rewards", "returns", "wins")
_ALWAYS = ("step", "episodes", "reward", "return", "wins", "length")


def exploitability(run: Any) -> float:
    return grade(run.training.problem, run.policy).exploitability


class History:
    """The loop's running totals and the metrics' values, at each record."""

    def __init__(self, metrics: Metrics, training: Training) -> None:
        self.metrics = _functions(metrics)
        if exploitability in self.metrics.values() and training.source.game is None:
            raise InputError("Exploitability needs a game with a known model.")
        self._loop = training.loop
        self.totals: dict[str, list[Any]] = {name: [] for name in _TALLIES}
        self.measured: dict[str, list[Any]] = {name: [] for name in self.metrics}

    def record(self, run: Any, measure: bool) -> None:
        """Add a line, unless no step was played. After Ctrl-C there is no time to `measure`."""
        if self._loop.step == (self.totals["step"] or [0])[-1] or (self.metrics and not measure):
            return
        values = [_as_array(metric(run)) for metric in self.metrics.values()]
        for name, value in zip(self.metrics, values):
            self.measured[name].append(value)
        for name, totals in self.totals.items():
            totals.append(np.array(getattr(self._loop, name)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        players = len(self._loop.rewards)
        totals = {name: np.array(values) for name, values in self.totals.items()}
        added = {name: np.diff(values, axis=0, prepend=0) for name, values in totals.items()}
        episodes = np.where(added["episodes"], added["episodes"], np.nan)
        return {
            "step": totals["step"].astype(int),
            "episodes": totals["episodes"].astype(int),
            "reward": added["rewards"].reshape(-1, players) / added["step"][:, None],
            "return": added["returns"].reshape(-1, players) / episodes[:, None],
            "wins": added["wins"].reshape(-1, players) / episodes[:, None],
            "length": added["episode_steps"] / episodes,
        } | {name: _stacked(values) for name, values in self.measured.items()}


def _as_array(value: Any) -> NDArray[Any]:
    try:
        return np.array(value)
    except ValueError:  # parts of unequal shape, such as two players' strategies
        return np.fromiter(value, object)


def _stacked(values: list[NDArray[Any]]) -> NDArray[Any]:
    """One array, of objects if the values differ in shape, as a simulator's tables do."""
    if len({value.shape for value in values}) <= 1:
        return np.array(values)
    return np.fromiter(values, object)


def _functions(metrics: Metrics) -> dict[str, Metric]:
    if isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    if isinstance(metrics, Mapping):
        pairs = list(metrics.items())
    else:
        pairs = [(getattr(metric, "__name__", str(metric)), metric) for metric in metrics]
    functions: dict[str, Metric] = {}
    for name, metric in pairs:
        if metric in _ALWAYS:
            continue
        if name in functions or name in _ALWAYS:
            raise InputError(f"Two metrics are called {name!r}. Give a dict with distinct names.")
        if not callable(metric) and metric != "exploitability":
            raise unknown("metric", metric, ("exploitability", *_ALWAYS))
        functions[name] = metric if callable(metric) else exploitability
    return functions
