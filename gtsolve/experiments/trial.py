"""One run of a study, wherever it is played."""

from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import GtsolveError
from gtsolve.experiments import metrics
from gtsolve.experiments.design import STOPS, TRAINING_SETTINGS, Design, Variant, copied, fresh
from gtsolve.learning import Run
from gtsolve.learning.training import Training


class Trial(NamedTuple):
    variant: int
    seed: int


class Result(NamedTuple):
    """All that is kept of a run."""

    steps: NDArray[np.int64]
    columns: tuple[str, ...]
    values: NDArray[np.float64]
    """By record and column."""
    fallbacks: int = 0
    error: str | None = None

    @classmethod
    def failed(cls, cause: BaseException | str) -> "Result":
        is_worded = isinstance(cause, str | GtsolveError)
        error = str(cause) if is_worded else f"{type(cause).__name__}: {cause}"
        return cls(np.zeros(0, int), (), np.zeros((0, 0)), error=error)


class TrialTraining(Training):
    """Training that another thread can call off, and whose memory is given back at once."""

    def __init__(self, environment: Any, variant: Variant, seed: int, stop: Event) -> None:
        agents = variant.agents if variant.is_compiled else copied(variant.agents, "the agents")
        settings = {k: v for k, v in variant.settings.items() if k in TRAINING_SETTINGS}
        super().__init__(fresh(environment), agents, seed=seed, **settings)
        self.stops = {name: variant.settings.get(name) for name in STOPS}
        self._stop = stop

    def finished(self) -> str | None:
        return "interrupted" if self._stop.is_set() else super().finished()

    def release(self) -> None:
        """Callbacks tie these in cycles, and the collector is slow to notice large arrays."""
        for part in (*(each.table for each in self.learners), *self.learners, self.source, self):
            vars(part).clear()


def start(design: Design, variant: Variant, training: Training) -> Run:
    return Run(training, metrics.for_run(copied(design.metrics, "the metrics"), variant.gap))


def play(design: Design, trial: Trial, stop: Event) -> Result | None:
    """The result, or None if `stop` was set on the way."""
    variant = design.variants[trial.variant]
    try:
        training = TrialTraining(design.environment, variant, trial.seed, stop)
        try:
            return _learn(design, variant, training)
        finally:
            training.release()
    except (Exception, SystemExit) as error:  # a user's code may raise anything
        return Result.failed(error)


def _learn(design: Design, variant: Variant, training: TrialTraining) -> Result | None:
    run = start(design, variant, training)
    training.begin()
    run.resume(design.steps, records=design.records, progress=False, **training.stops)
    if run.interrupted:
        return None
    columns = metrics.as_columns(design.metrics, run)
    values = np.column_stack(list(columns.values()))
    return Result(run.history["step"], tuple(columns), values, run.fallbacks)
