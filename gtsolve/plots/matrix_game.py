"""A two-player game's payoff region, and the best-response diagram of a 2x2 game."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from gtsolve.analysis import Analysis, Equilibria, wording
from gtsolve.analysis.regions import convex_hull, correlated_payoffs, nash_payoffs, pareto_frontier
from gtsolve.errors import InputError, require_kind
from gtsolve.games import StageGame
from gtsolve.plots.figures import BLUE, GREEN, GREY, LIGHT, ORANGE, RED, legend, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 12  # outcomes; the names of more would cover each other
_NASH = {"color": RED, "zorder": 5}
_NASH_POINTS = {"marker": "o", "ms": 9, "mec": "white", "ls": "", "color": RED, "zorder": 6}

Entries = list[tuple[Any, str]]


def require_two_players(game: StageGame) -> None:
    if game.n_players != 2:
        raise InputError(f"Only a game of two players can be drawn; this has {game.n_players}.")


def plot_analysis(analysis: Analysis) -> "Figure":
    """The payoffs that are feasible, efficient, and reached by Nash and correlated equilibria.

    A 2x2 game has its best-response diagram beside that.
    """
    require_kind(analysis, Analysis)
    game = analysis.game
    require_two_players(game)
    figure, axes = new_figure(2 if game.shape == (2, 2) else 1, size=(6.0, 6.4))
    _draw_payoffs(axes[0], analysis)
    if game.shape == (2, 2):
        _draw_best_responses(axes[1], analysis.equilibria)
    if game.title:
        figure.suptitle(plain(game.title, 60), fontweight="bold")
    return figure


def _draw_payoffs(axes: Any, analysis: Analysis) -> None:
    game = analysis.game
    points = np.unique(game.payoffs.reshape(2, -1).T, axis=0)
    hull = convex_hull(points)
    (feasible,) = axes.fill(*hull.T, facecolor="#ececec", edgecolor="#bbbbbb")
    many = len(points) > 200
    (outcomes,) = axes.plot(
        *points.T, ".", color="black", ms=2 if many else 7, zorder=7 - 5 * many, rasterized=many
    )
    frontier = pareto_frontier(hull)
    style = {"marker": "o", "ms": 14, "ls": ""} if len(frontier) == 1 else {"lw": 3}
    (efficient,) = axes.plot(*frontier.T, color=GREEN, **style)
    entries = [(outcomes, "Pure outcomes"), (feasible, "Feasible by lottery")]
    entries += [(efficient, "Pareto frontier"), *_draw_correlated(axes, game)]
    entries += _draw_nash(axes, analysis.equilibria)
    if analysis.security_levels is not None:
        row, column = (float(level.value) for level in analysis.security_levels)
        axes.axvline(row, color=GREY, ls=":", lw=1)
        entries.append((axes.axhline(column, color=GREY, ls=":", lw=1), "Security levels"))
    if game.payoffs[0].size <= _MOST_NAMED:
        _name_outcomes(axes, game)
    axes.margins(0.16, 0.2)
    row_name, column_name = (f"Payoff to {plain(player)}" for player in game.players)
    axes.set(title="Payoff region", xlabel=row_name, ylabel=column_name)
    legend(axes, entries)


def _draw_correlated(axes: Any, game: StageGame) -> Entries:
    corners = correlated_payoffs(game)
    if corners is None:
        return [(axes.plot([], [], ls="")[0], "(Correlated: not computed)")]
    (patch,) = axes.fill(*corners.T, color=BLUE, alpha=0.4, lw=0)
    if len(corners) < 3:
        axes.plot(*corners.T, "o-", color=BLUE, alpha=0.4, lw=9, ms=19, mew=0)
    return [(patch, "Correlated equilibria")]


def _draw_nash(axes: Any, found: Equilibria) -> Entries:
    for (left, bottom), (right, top) in nash_payoffs(found):
        _draw_continuum(axes, (left, right), (bottom, top))
    values = np.array([each.values for each in found], float).reshape(-1, 2)
    (points,) = axes.plot(*values.T, **_NASH_POINTS)
    return [(points, "Nash equilibria" if found.complete else "Nash equilibria found so far")]


def _draw_continuum(axes: Any, across: Sequence[Any], up: Sequence[Any]) -> None:
    """The rectangle that these coordinates span, which may be only a segment."""
    left, right, bottom, top = map(float, (min(across), max(across), min(up), max(up)))
    x, y = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    axes.fill(x, y, alpha=0.25, lw=0, **_NASH)
    axes.plot(x, y, lw=3, **_NASH)


def _name_outcomes(axes: Any, game: StageGame) -> None:
    """Each name goes on the side of its point that faces away from the middle."""
    names: dict[tuple[float, ...], list[str]] = {}
    for cell in np.ndindex(game.shape):
        labels = (plain(wording.name(each[action]), 14) for each, action in zip(game.actions, cell))
        names.setdefault(tuple(game.payoffs[:, *cell]), []).append(wording.outcome(labels))
    middle = game.payoffs[1].mean()
    for point, shared in names.items():
        above = point[1] >= middle
        axes.annotate(
            "\n".join(shared if len(shared) <= 3 else [*shared[:2], f"and {len(shared) - 2} more"]),
            point,
            xytext=(0, 10 if above else -10),
            textcoords="offset points",
            ha="center",
            va="bottom" if above else "top",
            fontsize=8,
            zorder=8,
            bbox={"facecolor": "white", "alpha": 0.7, "lw": 0, "pad": 1},
        )


def _draw_best_responses(axes: Any, found: Equilibria) -> None:
    game, entries = found.game, []
    tables = game.exact[0], game.exact[1].T
    for player, (colour, width) in enumerate([(BLUE, 8), (ORANGE, 4)]):
        gains = tables[player][0] - tables[player][1]
        curve = np.array(_best_response_curve(*gains), float).T[:: -1 if player else 1]
        (line,) = axes.plot(*curve, color=colour, lw=width, solid_joinstyle="miter")
        if not gains.any():
            axes.fill(*curve, color=colour, alpha=0.15)
        entries.append((line, f"Best response of {plain(game.players[player], 20)}"))
    for component in found.components:
        for rows, columns in component.nash_subsets:
            _draw_continuum(axes, [each[0] for each in rows], [each[0] for each in columns])
    chances = [[each.strategies[player][0] for each in found] for player in range(2)]
    entries.append((axes.plot(*chances, **_NASH_POINTS | {"ms": 13})[0], "Nash equilibria"))
    for player, axis in enumerate((axes.xaxis, axes.yaxis)):
        inner = {each for each in chances[player] if 0.04 < each < 0.96}
        ticks = sorted({Fraction(0), Fraction(1), *inner})
        axis.set_ticks(list(map(float, ticks)), list(map(wording.chance, ticks)))
        name, action = plain(game.players[player], 20), plain(game.actions[player][0], 20)
        axis.set_label_text(f"Probability that {name} plays {action}")
    axes.set(title="Best responses", xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    axes.grid(color=LIGHT)
    legend(axes, entries)


def _best_response_curve(against_first: Fraction, against_second: Fraction) -> list[Any]:
    """The corners, as my chance and the other's chance of the first action.

    The arguments are what my first action gains over my second against each of the other's.
    """
    if against_first == against_second == 0:
        return [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
    if against_first * against_second > 0:
        return [(against_first > 0, 0), (against_first > 0, 1)]
    switch = against_second / (against_second - against_first)
    below, above = against_second > against_first, against_first > against_second
    return [(below, 0), (below, switch), (above, switch), (above, 1)]
