"""Learning curves with their confidence bands."""

from collections.abc import Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.plots.figures import COLOURS, LIGHT, legend, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.", ":")
_MOST_NAMED = len(COLOURS) * len(_DASHES)  # any more would look like one of these
_NARROW_RANGE = 1000  # a log axis that spans less is labelled between the powers of ten too
_ROUNDING = 1e-12
_CHARACTERS_ACROSS = 80
_HANDLE_CHARACTERS = 8
_MOST_LINES_OF_A_NAME = 4
_LEGEND_LINE_INCHES = 0.22


class Curve(NamedTuple):
    name: str
    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


class Panel(NamedTuple):
    metric: str
    curves: Sequence[Curve]
    log: bool
    lower_is_better: bool


def plot_curves(steps: NDArray[np.float64], panels: Sequence[Panel], title: str) -> "Figure":
    """Panels side by side, which show the same learners in the same order."""
    named = _named(panels[0])
    wrapped = [_lines(panels[0].curves[index].name) for index in named]
    if unnamed := len(panels[0].curves) - len(named):
        wrapped.append([f"{unnamed:,} others"])
    widest = max(len(line) for lines in wrapped for line in lines) + _HANDLE_CHARACTERS
    columns = min(max(_CHARACTERS_ACROSS // widest, 1), len(wrapped))
    height = 4 + _LEGEND_LINE_INCHES * -(-sum(map(len, wrapped)) // columns)
    names = list(map("\n".join, wrapped))
    figure, row = new_figure(len(panels), (7, height))
    figure.suptitle("\n".join(_lines(title)))
    for axes, panel in zip(row, panels):
        legend(axes, list(zip(_draw(axes, steps, panel, named), names)), columns)
    return figure


def _named(panel: Panel) -> list[int]:
    """All curves if they can be told apart, and else those that end best."""
    if len(panel.curves) <= _MOST_NAMED:
        return list(range(len(panel.curves)))
    ends = np.array([curve.mean[-1] for curve in panel.curves])
    ranking = np.argsort(ends if panel.lower_is_better else -ends, kind="stable")
    return ranking[: len(COLOURS)].tolist()


def _lines(name: str) -> list[str]:
    """Long names are wrapped, not cut: their ends may be all that tells them apart."""
    width = _CHARACTERS_ACROSS - _HANDLE_CHARACTERS
    lines = wrap(name, width, max_lines=_MOST_LINES_OF_A_NAME, break_on_hyphens=False)
    return [plain(line, _CHARACTERS_ACROSS) for line in lines or [""]]


def suit_a_log_scale(curves: Sequence[Curve]) -> bool:
    """Whether the means are above zero by more than rounding, and span a factor of ten."""
    means = np.concatenate([curve.mean[np.isfinite(curve.mean)] for curve in curves])
    return bool(len(means) and _ROUNDING * means.max() < means.min() <= means.max() / 10)


def _draw(axes: Any, steps: NDArray[np.float64], panel: Panel, named: list[int]) -> list[Any]:
    """A line for each named curve, and then one that stands for any others."""
    from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

    lines = []
    for index, curve in enumerate(panel.curves[each] for each in named):
        # Dashes vary as well as colours, so that curves which coincide can both be seen.
        colour, dashes = COLOURS[index % len(COLOURS)], _DASHES[index % len(_DASHES)]
        lines += axes.plot(steps, curve.mean, color=colour, linestyle=dashes)
        if len(steps) > 1:
            axes.fill_between(steps, curve.low, curve.high, color=colour, alpha=0.2, linewidth=0)
        else:  # one record gives neither a line nor an area
            lines[-1].set_marker("o")
            axes.vlines(steps, curve.low, curve.high, color=colour, alpha=0.3, linewidth=6)
    if others := [curve.mean for index, curve in enumerate(panel.curves) if index not in named]:
        marker = "o" if len(steps) == 1 else None
        lines += axes.plot(steps, np.transpose(others), color=LIGHT, marker=marker, zorder=0)[:1]
    axes.set(xlabel="steps", ylabel=plain(panel.metric), yscale="log" if panel.log else "linear")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    low, high = axes.get_ylim()
    if panel.log and high < _NARROW_RANGE * low:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    return lines
