"""What a reader of a study's means must know: failures with their causes, NaN and fallbacks."""

from collections.abc import Iterator

import numpy as np

from gtsolve import text
from gtsolve.experiments.results import Line, Results

_SHOWN_CAUSES = 3


def notes(results: Results) -> list[str]:
    return [text.show(note) for note in (*_left_out(results), *_doubts(results))]


def variant_name(results: Results, line: Line) -> str:
    """Such as "wolf-phc, ratio=2"."""
    given = (f"{axis}={text.show(line[axis])}" for axis in results.axes if line[axis] is not None)
    return ", ".join([line["learner"], *given])


def _left_out(results: Results) -> Iterator[str]:
    by_cause: dict[str, list[Line]] = {}
    for line in results.failures():
        by_cause.setdefault(line["error"], []).append(line)
    groups = list(by_cause.values())
    for first, *others in groups[:_SHOWN_CAUSES]:
        run = f"{variant_name(results, first)} with seed {first['seed']}"
        yield f"Left out: {run}{f' and {len(others):,} more' if others else ''}. {first['error']}"
    if more := sum(map(len, groups[_SHOWN_CAUSES:])):
        yield f"Left out for other causes: {text.count(more, 'run')}. See `failures`."


def _doubts(results: Results) -> Iterator[str]:
    undefined = np.isnan(np.vstack(list(map(results.last_values, results.variants)))).sum(axis=0)
    for index in np.flatnonzero(undefined)[:1]:
        yield (
            f"{results.columns[index]} ended as NaN in {text.count(undefined[index], 'run')}, "
            "whose settings get no mean. If no episode ended, give an episode_length."
        )
    if fallbacks := sum(result.fallbacks for result in results.ended.values()):
        yield f"A fallback solver gave {text.count(fallbacks, 'answer')}."
