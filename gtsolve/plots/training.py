"""How the strategies of one state change as a run goes on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError, require_kind
from gtsolve.games import inputs
from gtsolve.learning import Run
from gtsolve.plots.figures import COLOURS, GREY, LIGHT, RED, legend, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TRIANGLE = np.array([[0.5, 3**0.5 / 2], [0, 0], [1, 0]])


@dataclass(frozen=True)
class Strategies:
    """A metric for `learn` that records every player's strategy in a state, by default the start.

    Each record is an array by player and action. It has NaN for an action that is not legal, and
    for all of them until a simulator has shown the state.

    >>> from gtsolve import learn, make
    >>> run = learn(make("matching-pennies"), "wolf-phc", 1000, metrics=Strategies(), records=50)
    >>> run.history["strategies"].shape
    (50, 2, 2)
    """

    state: Hashable | None = None

    @property
    def __name__(self) -> str:
        """Its key in `run.history`."""
        return "strategies" if self.state is None else f"strategies in {self.state}"

    def __call__(self, run: Run) -> NDArray[np.float64]:
        game, policy = run.game, run.policy
        recorded = np.full((len(run.players), max(map(len, policy.actions))), np.nan)
        if self.state is None:
            index = int(game.start.argmax()) if game else 0
        elif game:
            index = game.index(self.state)
        elif self.state in policy.states:
            index = policy.states.index(self.state)
        else:
            return recorded
        for player, strategies in enumerate(policy.strategies):
            legal = np.flatnonzero(
                game.legal[player][index] if game else np.ones(strategies.shape[1])
            )
            recorded[player, legal] = strategies[index, legal]
        return recorded


class _Track(NamedTuple):
    """One player's recorded strategies, over the actions that are legal."""

    player: str
    solver: str
    legal: NDArray[np.intp]
    actions: list[str]
    chances: NDArray[np.float64]
    """By record and action."""


def plot_probabilities(run: Run, state: Hashable | None = None) -> "Figure":
    """Each action's probability against the steps of training, with a panel for each player.

    The run needs `Strategies(state)` among its metrics. Of many actions, only the seven that end
    up likeliest get a colour and a name.
    """
    from matplotlib.ticker import EngFormatter

    steps, tracks = _recorded(run, state)
    figure, row = new_figure(len(tracks), (5, 3.8))
    figure.suptitle(_title(run, state), fontweight="bold")
    marker = "o" if len(steps) == 1 else None
    for axes, track in zip(row, tracks):
        lines = axes.plot(steps, track.chances, color=LIGHT, marker=marker)
        named = np.sort(np.argsort(-track.chances[-1], kind="stable")[: len(COLOURS)])
        for action, colour in zip(named, COLOURS):
            lines[action].set(color=colour, zorder=3)
        axes.set(title=f"{track.player} ({track.solver})", xlabel="steps", ylabel="probability")
        axes.set(xlim=(0, None), ylim=(-0.03, 1.03))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.25)
        legend(axes, [(lines[each], track.actions[each]) for each in named], columns=4)
    return figure


def plot_simplex(
    run: Run, state: Hashable | None = None, equilibrium: Sequence[Any] | None = None
) -> "Figure":
    """The path that the strategies take in training, with a star at `equilibrium` if it is given.

    A player with three actions gets a triangle. Players with two are drawn against each other,
    in a square. The run needs `Strategies(state)` among its metrics.
    """
    from matplotlib.ticker import EngFormatter

    steps, tracks = _recorded(run, state)
    goals = _chances_in(equilibrium, run, tracks)
    twos, threes = (
        [player for player, track in enumerate(tracks) if len(track.actions) == count]
        for count in (2, 3)
    )
    pairs = list(pairwise(twos))
    if not (pairs or threes):
        counts = ", ".join(str(len(track.actions)) for track in tracks)
        raise InputError(
            "A simplex needs a player with three actions, or two players with two, but the "
            f"players have {counts}. Use plot_probabilities."
        )
    figure, row = new_figure(len(pairs) + len(threes), (4.8, 4.4))
    figure.suptitle(_title(run, state), fontweight="bold")
    for axes, (one, other) in zip(row, pairs):
        _draw_square(axes, tracks[one], tracks[other])
        points = np.column_stack([tracks[one].chances[:, 0], tracks[other].chances[:, 0]])
        path = _draw_path(axes, steps, points, goals and (goals[one][0], goals[other][0]))
    for axes, player in zip(row[len(pairs) :], threes):
        _draw_triangle(axes, tracks[player])
        points = tracks[player].chances @ _TRIANGLE
        path = _draw_path(axes, steps, points, goals and tuple(goals[player] @ _TRIANGLE))
    figure.colorbar(path, ax=row, label="steps", shrink=0.7, format=EngFormatter(sep=""))
    marks = row[0].get_legend_handles_labels()
    figure.legend(*marks, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _recorded(run: Run, state: Hashable | None) -> tuple[NDArray[np.int64], list[_Track]]:
    require_kind(run, Run)
    history, name = run.history, Strategies(state).__name__
    if name not in history:
        argument = "" if state is None else repr(state)
        raise InputError(
            f"This run did not record {name!r}. Learn with metrics=Strategies({argument})."
        )
    if np.isnan(history[name]).all():
        raise InputError(f"This run has no record of {name!r}: it never came to that state.")
    tracks = []
    for player, labels in enumerate(run.policy.actions):
        chances = history[name][:, player]
        legal = np.flatnonzero(~np.isnan(chances[-1]))
        names = plain(run.players[player], 20), plain(run.solvers[player], 26)
        actions = [plain(labels[each], 14) for each in legal]
        tracks.append(_Track(*names, legal, actions, chances[:, legal]))
    return history["step"], tracks


def _chances_in(strategies: Any, run: Run, tracks: Sequence[_Track]) -> list[NDArray[np.float64]]:
    """Each player's probabilities of its legal actions, or nothing if there are no strategies."""
    if strategies is None:
        return []
    given = [inputs.distributions(each, "equilibrium") for each in strategies]
    sizes = [len(labels) for labels in run.policy.actions]
    if [each.shape for each in given] != [(size,) for size in sizes]:
        raise InputError(f"equilibrium needs a strategy for each player, of the lengths {sizes}.")
    return [each[track.legal] for each, track in zip(given, tracks)]


def _title(run: Run, state: Hashable | None) -> str:
    return plain(run.title or "Strategies") + ("" if state is None else f" in {plain(state)}")


def _draw_square(axes: Any, across: _Track, up: _Track) -> None:
    for axis, track in (axes.xaxis, across), (axes.yaxis, up):
        axis.set_label_text(f"P({track.actions[0]}) of {track.player} ({track.solver})")
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1])
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal", axisbelow=True)
    axes.grid(color=LIGHT)


def _draw_triangle(axes: Any, track: _Track) -> None:
    for corner, action in enumerate(track.actions):
        apex, *base = np.roll(_TRIANGLE, -corner, axis=0)
        for chance in 1 / 3, 2 / 3:
            axes.plot(*(chance * apex + (1 - chance) * np.array(base)).T, color=LIGHT, zorder=0)
        axes.text(apex[0], apex[1] + (-0.06 if corner else 0.04), action, ha="center", va="center")
    axes.fill(*_TRIANGLE.T, fill=False, edgecolor=GREY)
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.12, 0.97), aspect="equal")
    axes.set_title(f"{track.player} ({track.solver})")
    axes.set_axis_off()


def _draw_path(axes: Any, steps: NDArray[np.int64], points: NDArray[np.float64], star: Any) -> Any:
    from matplotlib.collections import LineCollection

    segments: Any = np.stack([points[:-1], points[1:]], axis=1)
    path = LineCollection(segments, array=steps[1:], cmap="viridis_r", lw=1.3, capstyle="round")
    path.set_clim(0, steps[-1])
    axes.add_collection(path)
    first = points[~np.isnan(points[:, 0])][0]
    marks = [(first, "o", "white", 7, "first record"), (points[-1], "o", "black", 5, "last record")]
    if star:
        marks.insert(0, (star, "*", RED, 15, "equilibrium"))
    for point, marker, colour, size, name in marks:
        axes.plot(*point, marker, mfc=colour, mec="black", mew=0.7, ms=size, label=name)
    return path
