"""What a study measures, and a run's history as columns of numbers."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError, unknown
from gtsolve.experiments.values import name_of
from gtsolve.learning import Run
from gtsolve.learning.history import Metric

EXPLOITABILITY, VALUE_ERROR = "exploitability", "value_error"
_TALLIED = {"return": "return", "reward": "reward", "win_rate": "wins", "length": "length"}
"""For each metric that the loop counts anyway, its name in `Run.history`."""

LOWER_IS_BETTER = {
    EXPLOITABILITY: True,
    VALUE_ERROR: True,
    "return": False,
    "reward": False,
    "win_rate": False,
}
BOUNDS = {EXPLOITABILITY: (0, np.inf), VALUE_ERROR: (0, np.inf), "win_rate": (0, 1)}
_BUILT_IN = (EXPLOITABILITY, VALUE_ERROR, *_TALLIED)

Chosen = dict[str, str | Metric]
"""By the name to show, a built-in metric's name or a function of a run."""


class ValueGap(NamedTuple):
    """The mean distance of a run's values from `exact`, over players and the states in play."""

    exact: NDArray[np.float64]

    def __call__(self, run: Any) -> float:
        return float(np.abs(run.values - self.exact)[~run.game.terminal].mean())


def choose(metrics: Any) -> Chosen:
    if isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    if isinstance(metrics, Mapping):
        pairs = [(str(name), _checked(metric)) for name, metric in metrics.items()]
    else:
        checked = map(_checked, metrics)
        pairs = [(each if isinstance(each, str) else name_of(each), each) for each in checked]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise InputError("Give at least one metric, and a dict if two have the same name.")
    return dict(pairs)


def _checked(metric: Any) -> str | Metric:
    if callable(metric):
        return metric
    name = str(metric).replace("-", "_")
    name = "win_rate" if name == "wins" else name
    if name not in _BUILT_IN:
        raise unknown("metric", metric, _BUILT_IN)
    return name


def for_run(chosen: Chosen, gap: ValueGap | None) -> dict[str, Any]:
    """The metrics that a run must be asked for, under names that cannot clash with its own."""
    return {
        _key(name, metric): gap if metric == VALUE_ERROR else metric
        for name, metric in chosen.items()
        if callable(metric) or metric not in _TALLIED
    }


def _key(name: str, metric: str | Metric) -> str:
    return (isinstance(metric, str) and _TALLIED.get(metric)) or f"metric {name}"


def as_columns(chosen: Chosen, run: Run) -> dict[str, NDArray[np.float64]]:
    """A column for each metric, or `name[0]`, `name[1]`, ... if it gives several numbers."""
    history, columns = run.history, {}
    for name, metric in chosen.items():
        values = history[_key(name, metric)]
        if values.dtype.kind not in "biuf" or not values.size:
            raise InputError(f"The metric {name} must give a number, or as many at every record.")
        parts = values.reshape(len(values), -1).T.astype(float)
        for index, part in enumerate(parts):
            columns[f"{name}[{index}]" if len(parts) > 1 else name] = part
    return columns
