"""What every plot needs: a figure of its own, plain labels, and a file to go to."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from gtsolve import text
from gtsolve.atomic import replacing
from gtsolve.paths import destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#666666"
COLOURS = (BLUE, ORANGE, GREEN, RED, "#cc79a7", "#56b4e9", GREY)
"""From Okabe and Ito's palette, which colour-blind readers can tell apart."""
LIGHT = "#dddddd"

_DOTS_PER_INCH = 150
_LONGEST_LABEL = 40


def new_figure(panels: int = 1, size: tuple[float, float] = (5.5, 5.5)) -> tuple["Figure", Any]:
    """A figure unknown to pyplot, and its row of axes, each `size` inches wide and high."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(size[0] * panels, size[1]), layout="constrained")
    row = figure.subplots(1, panels, squeeze=False)[0]
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def plain(label: object, longest: int = _LONGEST_LABEL) -> str:
    """A user's label, cut to length, which matplotlib will not take for mathematics."""
    shown = text.show(label)
    if len(shown) > longest:
        shown = shown[: longest - 1] + "…"
    return shown.replace("$", r"\$")


def legend(axes: Any, entries: Sequence[tuple[Any, str]], columns: int = 2) -> None:
    """Name each artist, below the axes. Unlike `label=`, this keeps a name that starts with "_"."""
    artists, names = zip(*entries)
    drawn = axes.legend(
        artists,
        ["name"] * len(names),
        loc="upper center",
        bbox_to_anchor=(0.5, -0.13),
        ncols=columns,
        frameon=False,
    )
    for label, name in zip(drawn.get_texts(), names):
        label.set_text(name)


def save(figure: "Figure", path: str | PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, by the suffix of `path`."""
    with replacing(destination(path, FORMATS)) as draft:
        figure.savefig(draft, dpi=_DOTS_PER_INCH)
