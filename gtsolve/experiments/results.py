"""The runs of a study that have ended, and their means with intervals."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.experiments.bootstrap import Band, band
from gtsolve.experiments.metrics import BOUNDS, LOWER_IS_BETTER
from gtsolve.experiments.outline import Outline
from gtsolve.experiments.trial import Result, Trial

Line = dict[str, Any]

_NOT_RUN = "It has not been run."


class Results:
    """Of the runs that it is given, it keeps those of `seeds`, by variant and then by seed."""

    def __init__(self, outline: Outline, seeds: Sequence[int], runs: dict[Trial, Result]) -> None:
        self.outline, self.seeds = outline, tuple(seeds)
        self.variants = range(len(outline.variants))
        trials = (Trial(variant, seed) for variant in self.variants for seed in seeds)
        self.ended = {trial: runs[trial] for trial in trials if trial in runs}
        self.good: list[dict[int, Result]] = [{} for _ in self.variants]
        """For each variant, the runs that ended well, by seed."""
        for (variant, seed), result in self.ended.items():
            if result.error is None:
                self.good[variant][seed] = result

    @property
    def is_cut_short(self) -> bool:
        return len(self.ended) < len(self.seeds) * len(self.variants)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        kinds = dict.fromkeys(result.columns for result in self.ended.values())
        return tuple(dict.fromkeys(name for kind in kinds for name in kind))

    @cached_property
    def axes(self) -> list[str]:
        """The settings that the grid varies."""
        return list(dict.fromkeys(name for each in self.outline.variants for name in each["point"]))

    def labels(self, variant: int) -> Line:
        """Its learner and its place on each axis, which is None if that does not apply to it."""
        described = self.outline.variants[variant]
        point = {name: described["point"].get(name) for name in self.axes}
        return {"learner": described["learner"], **point}

    def values_of(self, result: Result) -> NDArray[np.float64]:
        """A run's measurements by record and by `columns`, NaN for any that it lacks."""
        if result.columns == self.columns:
            return result.values
        values = np.full((len(result.steps), len(self.columns)), np.nan)
        values[:, [self.columns.index(name) for name in result.columns]] = result.values
        return values

    def last_values(self, variant: int) -> NDArray[np.float64]:
        """By good run and column."""
        last = [self.values_of(result)[-1] for result in self.good[variant].values()]
        return np.reshape(last, (len(last), len(self.columns)))

    def lower_is_better(self, column: str) -> bool | None:
        """None if it is not known which way is better."""
        return LOWER_IS_BETTER.get(self._built_in(column))

    def final(self, variant: int, confidence: float) -> Band:
        """By column."""
        return self._band(self.last_values(variant), self.columns, confidence)

    def curve(self, variant: int, column: str, confidence: float) -> Band:
        """By record. A run that stopped early keeps its last value."""
        index, records = self.columns.index(column), np.arange(self.outline.records)
        runs = map(self.values_of, self.good[variant].values())
        held = [values[:, index].take(records, mode="clip") for values in runs]
        return self._band(np.reshape(held, (len(held), len(records))), [column], confidence)

    def summary(self, confidence: float) -> list[Line]:
        lines = []
        for variant in self.variants:
            labels, counts = self.labels(variant), self._counts(variant)
            lines += [
                labels | {"metric": column, "mean": mean, "low": low, "high": high} | counts
                for column, mean, low, high in zip(self.columns, *self.final(variant, confidence))
            ]
        return lines

    def best(self, column: str, lowest: bool, confidence: float) -> list[Line]:
        """Each learner's best line of the summary, among those that lack no run."""
        lines = [
            line
            for line in self.summary(confidence)
            if line["metric"] == column
            and line["runs"] == len(self.seeds)
            and not np.isnan(line["mean"])
        ]
        best: dict[str, Line] = {}
        for line in sorted(lines, key=lambda line: line["mean"], reverse=not lowest):
            best.setdefault(line["learner"], line)
        return list(best.values())

    def failures(self) -> list[Line]:
        return [
            self.labels(variant) | {"seed": seed, "error": result.error if result else _NOT_RUN}
            for variant, good in enumerate(self.good)
            for seed in self.seeds
            if seed not in good
            for result in [self.ended.get(Trial(variant, seed))]
        ]

    def _built_in(self, column: str) -> str:
        """The built-in metric that a column belongs to, or "" for a function."""
        metrics = self.outline.metrics
        return metrics[column if column in metrics else column.rpartition("[")[0]] or ""

    def _band(self, table: NDArray[np.float64], columns: Sequence[str], confidence: float) -> Band:
        """No interval passes a bound that its metric keeps."""
        bounds = [BOUNDS.get(self._built_in(column), (-np.inf, np.inf)) for column in columns]
        least, most = np.reshape(bounds, (-1, 2)).T
        mean, low, high = band(table, confidence)
        low = np.where((table >= least).all(axis=0), np.maximum(low, least), low)
        return Band(mean, low, np.minimum(high, most))

    def _counts(self, variant: int) -> dict[str, int]:
        runs = len(self.good[variant])
        ended = sum(Trial(variant, seed) in self.ended for seed in self.seeds)
        return {"runs": runs, "failed": ended - runs, "missing": len(self.seeds) - ended}
