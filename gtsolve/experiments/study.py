"""The results of many runs as a user sees them: tables, text and curves."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError, unknown
from gtsolve.experiments.csv_table import write_csv
from gtsolve.experiments.notes import notes, variant_name
from gtsolve.experiments.outline import SUMMARY_FIELDS
from gtsolve.experiments.results import Line, Results
from gtsolve.plots import curves, figures

_CONFIDENCE = 0.95


class Study(text.Printable):
    """The result of `compare`. A mean is over the runs that ended well, and comes with their count.

    A metric with a number for each player has the columns `return[0]`, `return[1]`, ...
    Where one is asked for, its bare name stands for the first, and None for the first metric.
    """

    def __init__(self, results: Results) -> None:
        self.results, self.seeds = results, results.seeds
        self.columns = results.columns
        """The names of all that was measured."""

    @property
    def complete(self) -> bool:
        """Whether every run has ended well."""
        return all(len(good) == len(self.seeds) for good in self.results.good)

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
        return self._frame(self.results.failures(), "seed", "error")

    def summary(self, confidence: float = _CONFIDENCE) -> Any:
        """A pandas table of each metric's final `mean`, with its interval from `low` to `high`."""
        return self._frame(self.results.summary(confidence), *SUMMARY_FIELDS)

    def best(self, metric: str | None = None, *, lowest: bool | None = None) -> Any:
        """Each learner's line of `summary` with its best settings, the best learner first.

        Settings with a run that failed or is missing do not compete. For a function of your own,
        say whether the `lowest` mean is best.
        """
        column = self._column(metric)
        if lowest is None and (lowest := self.results.lower_is_better(column)) is None:
            raise InputError(f"Say which {column} is best: lowest=True or lowest=False.")
        return self._frame(self.results.best(column, lowest, _CONFIDENCE), *SUMMARY_FIELDS)

    def to_dict(self) -> dict[str, Any]:
        """The lines of `summary`, `best` and `failures` as dicts, which `--json` prints."""
        return {
            "game": self.results.outline.title,
            "steps": self.results.outline.steps,
            "seeds": self.seeds,
            "summary": self.results.summary(_CONFIDENCE),
            "best": self._best_by_default(),
            "failures": self.results.failures(),
        }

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
        Of more than 28 curves, only the seven that end best in the first panel are named.
        """
        asked = [metric] if metric is None or isinstance(metric, str) else list(metric)
        panels = [self._panel(self._column(each), confidence, log) for each in asked or [None]]
        outline = self.results.outline
        steps = np.linspace(0, outline.steps, outline.records + 1)[1:]
        title = f"{outline.title}: mean of {text.count(len(self.seeds), 'seed')}"
        figure = curves.plot_curves(steps, panels, f"{title}, {100 * confidence:g}% bands")
        if path is not None:
            figures.save(figure, path)
        return figure

    def _column(self, metric: str | None) -> str:
        if not self.columns:
            raise InputError(f"No run has ended well. {' '.join(notes(self.results))}")
        if metric is None:
            return self.columns[0]
        for name in (metric, str(metric).replace("-", "_")):
            for column in (name, f"{name}[0]"):
                if column in self.columns:
                    return column
        raise unknown("metric", metric, self.columns)

    def _best_by_default(self) -> list[Line]:
        """In the first column, if it is known which way that is better."""
        if not self.columns or (lowest := self.results.lower_is_better(self.columns[0])) is None:
            return []
        return self.results.best(self.columns[0], lowest, _CONFIDENCE)

    def _runs(self, variant: int) -> str:
        good = len(self.results.good[variant])
        return str(good) if good == len(self.seeds) else f"{good} of {len(self.seeds)}"

    def _panel(self, column: str, confidence: float, log: bool | None) -> curves.Panel:
        results, lines = self.results, []
        for variant, good in enumerate(results.good):
            name = variant_name(results, results.labels(variant))
            if len(good) < len(self.seeds):
                name = f"({self._runs(variant)} runs) {name}"
            lines.append(curves.Curve(name, *results.curve(variant, column, confidence)))
        is_error = bool(results.lower_is_better(column))
        if log is None:
            log = is_error and curves.suit_a_log_scale(lines)
        return curves.Panel(column, lines, log, is_error)

    def _frame(self, lines: Iterable[Line], *columns: str) -> Any:
        import pandas as pd

        return pd.DataFrame(lines, columns=["learner", *self.results.axes, *columns])

    def _table(self, kept: slice) -> Any:
        import pandas as pd

        results = self.results
        good = {trial: run for trial, run in results.ended.items() if run.error is None}
        steps = [run.steps[kept] for run in good.values()]
        values = [results.values_of(run)[kept] for run in good.values()]
        variant, seed = np.repeat(np.array([*good], int).reshape(-1, 2), [*map(len, steps)], 0).T
        labels = self._frame(map(results.labels, results.variants))
        table = labels.take(variant).reset_index(drop=True)
        table["seed"], table["step"] = seed, np.concatenate([np.zeros(0, int), *steps])
        measured = np.concatenate([np.zeros((0, len(self.columns))), *values])
        return table.join(pd.DataFrame(measured, columns=list(self.columns)))

    def _headline(self) -> str:
        outline = self.results.outline
        size = f"{text.count(len(self.seeds), 'seed')} of {text.count(outline.steps, 'step')}"
        return f"{outline.title}, {size}: final means [{_CONFIDENCE:.0%} interval]"

    def _rows(self) -> list[Sequence[Any]]:
        results = self.results
        rows: list[Sequence[Any]] = [["learner", *results.axes, "runs", *self.columns]]
        for variant in results.variants:
            labels = ["" if each is None else each for each in results.labels(variant).values()]
            intervals = map(_interval, *results.final(variant, _CONFIDENCE))
            rows.append([*labels, self._runs(variant), *intervals])
        return rows

    def _footer(self) -> list[str]:
        best = self._best_by_default()[:1] if self.results.axes else []
        named = [f"Best {line['metric']}: {variant_name(self.results, line)}" for line in best]
        return named + notes(self.results)

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *map(text.show, self._footer())])

    def _repr_html_(self) -> str:
        footer = self._footer()
        below = text.html_table([[], *([line] for line in footer)]) if footer else ""
        return super()._repr_html_() + below


def _interval(mean: float, low: float, high: float) -> str:
    return f"{mean:.4g}" + ("" if np.isnan(low) else f" [{low:.4g}, {high:.4g}]")
