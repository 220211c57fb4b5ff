"""Ranking all the extreme equilibria of a two-player game, in floats or in Fractions.

They are the pairs of vertices, one from each player's best-reply polyhedron, in which every action
that is played is a best reply.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.native import Ints, Matrix, helper, inlined
from gtsolve.numerics.double_description import LABELS, vertices
from gtsolve.numerics.objectives import TIE, Objective, extent

_MOST_GIVEN, _MOST_EACH = 256, 16  # actions: of both players, and undominated ones of each
_TOO_LARGE = (
    "nash selects among all equilibria, and this game has too many undominated actions for that "
    "(about 16 each). Use lemke-howson, which finds one equilibrium of a game of any size."
)
# Vertices are made to rounding precision and labelled to a TIE, so that a doubtful cut loses none.
_ROUNDING = 1e-14
_SAME = 1e-9  # probabilities this close do not tell two equilibria apart


class _Side(NamedTuple):
    """One player's vertices, on its undominated actions."""

    actions: Ints
    points: NDArray[Any]
    kept: Ints
    low: Any
    scale: Any
    """The last number of a point, times `scale`, plus `low`, is what the other player earns."""


@helper
def select(
    payoffs: NDArray[Any],
    actions: Ints,
    objective: int,
    player: int,
    index: int,
    exact: bool,
    strategies: Matrix,
) -> bool:
    """Write the equilibrium of rank `index`, or the last. Say whether there was any."""
    if actions[0] + actions[1] > _MOST_GIVEN:
        raise InputError(_TOO_LARGE)
    tie, rounding = (0, 0) if exact else (TIE, _ROUNDING)
    rows, columns = _undominated(payoffs, actions, tie)
    if len(rows) + len(columns) > LABELS or min(len(rows), len(columns)) > _MOST_EACH:
        raise InputError(_TOO_LARGE)
    first = _side(payoffs[1], rows, actions[1], columns, 1, rounding)
    second = _side(payoffs[0], columns, 1, rows, actions[1], rounding)
    ranking = _rank(first, second, objective, player, index + 1, tie)
    if len(ranking):
        _write(first, ranking[-1, 0], strategies[0])
        _write(second, ranking[-1, 1], strategies[1])
    return len(ranking) > 0


@inlined
def _undominated(payoffs: NDArray[Any], actions: Ints, tie: float) -> tuple[Ints, Ints]:
    """The rows and columns that survive iterated strict dominance by single actions."""
    rows, columns = np.arange(actions[0]), np.arange(actions[1])
    (low, high), (other_low, other_high) = extent(payoffs[0]), extent(payoffs[1])
    margin, other_margin = tie * high - tie * low, tie * other_high - tie * other_low
    rows = rows[: _prune(payoffs[0], rows, actions[1], columns, 1, margin)]
    while True:
        count = _prune(payoffs[1], columns, 1, rows, actions[1], other_margin)
        if count == len(columns):
            return rows, columns
        columns = columns[:count]
        count = _prune(payoffs[0], rows, actions[1], columns, 1, margin)
        if count == len(rows):
            return rows, columns
        rows = rows[:count]


@helper
def _prune(
    payoffs: NDArray[Any], own: Ints, step: int, others: Ints, other_step: int, margin: float
) -> int:
    """Move the undominated of `own` to its front, and count them. Steps are between cells."""
    count = 0
    for action in own:
        for rival in own:
            lead = np.inf
            for other in others:
                cell = other * other_step
                lead = min(lead, payoffs[cell + rival * step] - payoffs[cell + action * step])
            if lead > margin:
                break
        else:
            own[count] = action
            count += 1
    return count


@helper
def _side(
    theirs: NDArray[Any], own: Ints, step: int, others: Ints, other_step: int, rounding: float
) -> _Side:
    low, high = extent(theirs)
    scaled = np.empty((len(own), len(others)), theirs.dtype)
    for i, action in enumerate(own):
        for j, other in enumerate(others):
            above = theirs[action * step + other * other_step] - low
            scaled[i, j] = above / (high - low) if above else above
    points, kept = vertices(scaled, rounding)
    if len(kept) == 0:
        raise InputError(_TOO_LARGE)
    return _Side(own, points, kept, low, high - low)


@inlined
def _rank(
    first: _Side, second: _Side, objective: int, player: int, places: int, tie: float
) -> NDArray[np.int64]:
    """The pairs of points that take the first `places`, best first."""
    rows, columns = len(first.actions), len(second.actions)
    clashes = np.empty(len(second.kept), np.int64)
    for index, y in enumerate(second.kept):
        positive = _positive(second.points[y], tie)
        clashes[index] = positive >> columns | (positive & (1 << columns) - 1) << rows
    margin = tie * _unit(second.scale, first.scale, objective, player)
    ranking, count = np.empty((places + 1, 2), np.int64), 0
    for x in first.kept:
        positive = _positive(first.points[x], tie)
        for index in range(len(clashes)):
            if positive & clashes[index] == 0:
                pair = (x, second.kept[index])
                place, order = count, -1
                while place and order < 0:
                    rival = (ranking[place - 1, 0], ranking[place - 1, 1])
                    lead = _lead(first, second, pair, rival, objective, player)
                    order = -1 if lead > margin else 1
                    if abs(lead) <= margin:
                        order = _order(first, second, pair, rival, tie)
                    place -= int(order < 0)
                if order != 0:
                    for later in range(count, place, -1):
                        ranking[later, 0] = ranking[later - 1, 0]
                        ranking[later, 1] = ranking[later - 1, 1]
                    ranking[place, 0], ranking[place, 1] = pair
                    count = min(count + 1, places)
    return ranking[:count]


@inlined
def _positive(point: NDArray[Any], tie: float) -> int:
    """A bit for each action that is played, then for each reply that is not a best one."""
    bits = 0
    for index in range(len(point) - 1):
        bits |= int(point[index] > tie) << index
    return bits


@inlined
def _unit(row_scale: Any, column_scale: Any, objective: int, player: int) -> Any:
    if objective == Objective.ONE:
        return column_scale if player else row_scale
    if objective == Objective.TOTAL:
        return max(row_scale, column_scale)
    return min(row_scale, column_scale)


@inlined
def _lead(
    first: _Side,
    second: _Side,
    pair: tuple[int, int],
    rival: tuple[int, int],
    objective: int,
    player: int,
) -> Any:
    """By how much one equilibrium beats another on the objective."""
    return _worth(first, second, pair, objective, player) - _worth(
        first, second, rival, objective, player
    )


@inlined
def _worth(first: _Side, second: _Side, pair: tuple[int, int], objective: int, player: int) -> Any:
    to_row = second.points[pair[1], -1] * second.scale
    to_column = first.points[pair[0], -1] * first.scale
    if objective == Objective.LEAST:
        low = min(first.low, second.low)
        return min(second.low - low + to_row, first.low - low + to_column)
    if objective == Objective.ONE:
        return to_column if player else to_row
    return to_row + to_column if objective == Objective.TOTAL else 0


@helper
def _order(
    first: _Side, second: _Side, pair: tuple[int, int], rival: tuple[int, int], tie: float
) -> int:
    """Negative if `pair` comes before `rival` in the fixed order, and 0 if they are the same."""
    more = earlier = 0
    for side, mine, theirs in ((first, pair[0], rival[0]), (second, pair[1], rival[1])):
        for action in range(len(side.actions)):
            chance, other = side.points[mine, action], side.points[theirs, action]
            more += int(chance > tie) - int(other > tie)
            if earlier == 0 and abs(chance - other) > (_SAME if tie else 0):
                earlier = -1 if chance > other else 1
    return more or earlier


@inlined
def _write(side: _Side, point: int, strategy: NDArray[Any]) -> None:
    for action in range(len(strategy)):
        strategy[action] = 0
    for index, action in enumerate(side.actions):
        strategy[action] = side.points[point, index]
