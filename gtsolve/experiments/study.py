"""The results of many runs, as tables, intervals and curves."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError, unknown
from gtsolve.experiments.bootstrap import Band, band
from gtsolve.experiments.csv_table import write_csv
from gtsolve.experiments.metrics import BOUNDS, LOWER_IS_BETTER
from gtsolve.experiments.outline import SUMMARY_FIELDS, Outline
from gtsolve.experiments.trial import Result, Trial
from gtsolve.plots import curves, figures

_CONFIDENCE = 0.95
_SHOWN_CAUSES = 3
_NOT_RUN = "It has not been run."


class Study(text.Printable):
    """The result of `compare`. A mean is over the runs that ended well, and comes with their count.

    A metric with a number for each player has the columns `return[0]`, `return[1]`, ...
    Where one is asked for, its bare name stands for the first, and None for the first metric.
    """

    def __init__(self, outline: Outline, seeds: Sequence[int], results: dict[Trial, Result]):
        self.outline, self.seeds = outline, tuple(seeds)
        trials = (Trial(each, seed) for each in range(len(outline.variants)) for seed in seeds)
        self.results = {trial: results[trial] for trial in trials if trial in results}
        self._good = [
            {seed: found for seed in seeds if _is_good(found := results.get(Trial(each, seed)))}
            for each in range(len(outline.variants))
        ]

    @property
    def complete(self) -> bool:
        """Whether every run has ended well."""
        return all(len(good) == len(self.seeds) for good in self._good)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of all that was measured."""
        kinds = dict.fromkeys(result.columns for result in self.results.values())
        return tuple(dict.fromkeys(name for kind in kinds for name in kind))

    @property
    def table(self) -> Any:
        """A pandas table with a line for each record of each run, and a column for each metric."""
        return self._table(slice(None))

    @property
    def final(self) -> Any:
        """The last line of each run in `table`."""
        return self._table(slice(-1, None))

    @property
    def failures(self) -> Any:
        """A pandas table of the runs that failed or have not been run, each with its `error`."""
        return _frame(self.failure_lines(), "learner", *self._axes, "seed", "error")

    def summary(self, confidence: float = _CONFIDENCE) -> Any:
        """A pandas table of each metric's final `mean`, with its interval from `low` to `high`."""
        return _frame(self.summary_lines(confidence), "learner", *self._axes, *SUMMARY_FIELDS)

    def best(self, metric: str | None = None, *, lowest: bool | None = None) -> Any:
        """Each learner's line of `summary` with its best settings, the best learner first.

        Settings with a run that failed or is missing do not compete. For a function of your own,
        say whether the `lowest` mean is best.
        """
        return _frame(self.best_lines(metric, lowest), "learner", *self._axes, *SUMMARY_FIELDS)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write `table` as CSV, in which a spreadsheet will take no label for a formula."""
        write_csv(self.table, path)

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        metric: str | Iterable[str] | None = None,
        *,
        confidence: float = _CONFIDENCE,
        log: bool | None = None,
    ) -> Any:
        """A matplotlib figure of the learning curves with their bands, a panel for each metric.

        It is saved to `path`, if given, as PNG, SVG or PDF. A run that stopped early keeps its
        last value. Errors are on a `log` scale by default, if they span a factor of ten.
        """
        asked = [metric] if metric is None or isinstance(metric, str) else list(metric)
        panels = [self._panel(self._column(each), confidence, log) for each in asked or [None]]
        records = np.arange(1.0, self.outline.records + 1, dtype=np.float64)
        steps = records * (self.outline.steps / self.outline.records)
        title = f"{self.outline.title}: mean of {text.count(len(self.seeds), 'seed')}"
        figure = curves.plot_curves(steps, panels, f"{title}, {100 * confidence:g}% bands")
        if path is not None:
            figures.save(figure, path)
        return figure

    def summary_lines(self, confidence: float = _CONFIDENCE) -> list[dict[str, Any]]:
        """The lines of `summary`, as dicts."""
        return [
            self._labels(variant)
            | {"metric": column, "mean": mean, "low": low, "high": high}
            | self._counts(variant)
            for variant in range(len(self._good))
            for column, mean, low, high in zip(self.columns, *self._final(variant, confidence))
        ]

    def best_lines(self, metric: str | None, lowest: bool | None) -> list[dict[str, Any]]:
        """The lines of `best`, as dicts."""
        column = self._column(metric)
        if lowest is None and (lowest := self.lower_is_better(column)) is None:
            raise InputError(f"Say which {column} is best: lowest=True or lowest=False.")
        lines = [
            line
            for line in self.summary_lines()
            if line["metric"] == column
            and line["runs"] == len(self.seeds)
            and not np.isnan(line["mean"])
        ]
        best: dict[str, dict[str, Any]] = {}
        for line in sorted(lines, key=lambda line: line["mean"], reverse=not lowest):
            best.setdefault(line["learner"], line)
        return list(best.values())

    def failure_lines(self) -> list[dict[str, Any]]:
        """The lines of `failures`, as dicts."""
        return [
            self._labels(variant) | {"seed": seed, "error": result.error if result else _NOT_RUN}
            for variant, good in enumerate(self._good)
            for seed in self.seeds
            if seed not in good
            for result in [self.results.get(Trial(variant, seed))]
        ]

    def lower_is_better(self, column: str) -> bool | None:
        """None if it is not known which way is better."""
        return LOWER_IS_BETTER.get(self._built_in(column))

    def notes(self) -> list[str]:
        """What a reader of the means must know: failures with their causes, NaN and fallbacks."""
        causes: dict[str, list[dict[str, Any]]] = {}
        for line in self.failure_lines():
            causes.setdefault(line["error"], []).append(line)
        notes = [
            f"Left out: {self._name(lines[0])} with seed {lines[0]['seed']}"
            + (f" and {len(lines) - 1:,} more. {cause}" if len(lines) > 1 else f". {cause}")
            for cause, lines in list(causes.items())[:_SHOWN_CAUSES]
        ]
        if more := sum(map(len, list(causes.values())[_SHOWN_CAUSES:])):
            notes.append(f"Left out for other causes: {text.count(more, 'run')}. See `failures`.")
        return notes + self._doubts()

    def _doubts(self) -> list[str]:
        last = (self.values_of(result)[-1] for good in self._good for result in good.values())
        undefined = sum(map(np.isnan, last), np.zeros(len(self.columns), int))
        notes = []
        for index in np.flatnonzero(undefined)[:1]:
            notes.append(
                f"{self.columns[index]} ended as NaN in {text.count(undefined[index], 'run')}, "
                "whose settings get no mean. If no episode ended, give an episode_length."
            )
        if fallbacks := sum(result.fallbacks for result in self.results.values()):
            notes.append(f"A fallback solver gave {text.count(fallbacks, 'answer')}.")
        return notes

    @cached_property
    def _axes(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.outline.variants for name in each["point"]))

    def _labels(self, variant: int) -> dict[str, Any]:
        described = self.outline.variants[variant]
        point = {name: described["point"].get(name) for name in self._axes}
        return {"learner": described["learner"], **point}

    def _name(self, labels: dict[str, Any]) -> str:
        given = [name for name in self._axes if labels[name] is not None]
        return ", ".join([labels["learner"], *(f"{n}={text.show(labels[n])}" for n in given)])

    def _built_in(self, column: str) -> str:
        """The built-in metric that a column belongs to, or "" for a function."""
        metrics = self.outline.metrics
        return metrics[column if column in metrics else column.rpartition("[")[0]] or ""

    def _band(self, samples: list[Any], columns: Sequence[str], confidence: float) -> Band:
        """No interval passes a bound that its metric keeps."""
        table = np.reshape(samples, (len(samples), len(columns)))
        bounds = [BOUNDS.get(self._built_in(column), (-np.inf, np.inf)) for column in columns]
        least, most = np.reshape(bounds, (-1, 2)).T
        mean, low, high = band(table, confidence)
        low = np.where((table >= least).all(axis=0), np.maximum(low, least), low)
        return Band(mean, low, np.minimum(high, most))

    def _counts(self, variant: int) -> dict[str, int]:
        runs = len(self._good[variant])
        ended = sum(Trial(variant, seed) in self.results for seed in self.seeds)
        return {"runs": runs, "failed": ended - runs, "missing": len(self.seeds) - ended}

    def _column(self, metric: str | None) -> str:
        if not self.columns:
            raise InputError(f"No run has ended well. {' '.join(self.notes())}")
        if metric is None:
            return self.columns[0]
        for name in (metric, str(metric).replace("-", "_")):
            for column in (name, f"{name}[0]"):
                if column in self.columns:
                    return column
        raise unknown("metric", metric, self.columns)

    def values_of(self, result: Result) -> NDArray[np.float64]:
        """A run's measurements by record and by `columns`, NaN for any that it lacks."""
        if result.columns == self.columns:
            return result.values
        values = np.full((len(result.steps), len(self.columns)), np.nan)
        values[:, [self.columns.index(name) for name in result.columns]] = result.values
        return values

    def _final(self, variant: int, confidence: float) -> Band:
        last = [self.values_of(result)[-1] for result in self._good[variant].values()]
        return self._band(last, self.columns, confidence)

    def _panel(self, column: str, confidence: float, log: bool | None) -> curves.Panel:
        index, records, lines = self.columns.index(column), np.arange(self.outline.records), []
        for variant, good in enumerate(self._good):
            held = [self.values_of(r)[:, index].take(records, mode="clip") for r in good.values()]
            name = self._name(self._labels(variant))
            if len(good) < len(self.seeds):
                name = f"({len(good)} of {len(self.seeds)} runs) {name}"
            lines.append(curves.Curve(name, *self._band(held, [column] * len(records), confidence)))
        if log is None:
            log = bool(self.lower_is_better(column)) and curves.suit_a_log_scale(lines)
        return curves.Panel(column, lines, log)

    def _table(self, kept: slice) -> Any:
        import pandas as pd

        good = {trial: result for trial, result in self.results.items() if _is_good(result)}
        steps = [result.steps[kept] for result in good.values()]
        values = [self.values_of(result)[kept] for result in good.values()]
        variant, seed = np.repeat(np.array([*good], int).reshape(-1, 2), [*map(len, steps)], 0).T
        labels = pd.DataFrame(map(self._labels, range(len(self._good))))
        table = labels.take(variant).reset_index(drop=True)
        table["seed"], table["step"] = seed, np.concatenate([np.zeros(0, int), *steps])
        measured = np.concatenate([np.zeros((0, len(self.columns))), *values])
        return table.join(pd.DataFrame(measured, columns=list(self.columns)))

    def _headline(self) -> str:
        seeds, steps = text.count(len(self.seeds), "seed"), text.count(self.outline.steps, "step")
        return f"{self.outline.title}, {seeds} of {steps}: final means [{_CONFIDENCE:.0%} interval]"

    def _rows(self) -> list[Sequence[Any]]:
        rows: list[Sequence[Any]] = [["learner", *self._axes, "runs", *self.columns]]
        for variant, good in enumerate(self._good):
            labels = ["" if label is None else label for label in self._labels(variant).values()]
            runs = (
                len(good) if len(good) == len(self.seeds) else f"{len(good)} of {len(self.seeds)}"
            )
            rows.append([*labels, runs, *map(_interval, *self._final(variant, _CONFIDENCE))])
        return rows

    def _footer(self) -> list[str]:
        if not (self._axes and self.columns) or self.lower_is_better(self.columns[0]) is None:
            return self.notes()
        best = [
            f"Best {each['metric']}: {self._name(each)}" for each in self.best_lines(None, None)
        ]
        return best[:1] + self.notes()

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *map(text.show, self._footer())])

    def _repr_html_(self) -> str:
        footer = self._footer()
        notes = text.html_table([[], *([line] for line in footer)]) if footer else ""
        return super()._repr_html_() + notes


def _is_good(result: Result | None) -> TypeGuard[Result]:
    return result is not None and result.error is None


def _interval(mean: float, low: float, high: float) -> str:
    return f"{mean:.4g}" + ("" if np.isnan(low) else f" [{low:.4g}, {high:.4g}]")


def _frame(lines: list[dict[str, Any]], *columns: str) -> Any:
    import pandas as pd

    return pd.DataFrame(lines, columns=list(columns))
