"""Ranking all the extreme equilibria of a two-player game, in floats or in Fractions.

They are the pairs of vertices, one from each player's best-reply polyhedron, in which every action
that is played is a best reply.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.native import IntMatrix, Ints, helper, inlined
from gtsolve.numerics.double_description import CUT, LABELS, Side, side_of
from gtsolve.numerics.objectives import ROUNDING, TIE, Objective, extent
from gtsolve.solving import Stage

_MOST_GIVEN, _MOST_EACH = 256, 15  # actions: of both players, and undominated ones of each
_LOPSIDED = 10  # more actions than the other player has
_TOO_LARGE = (
    "nash selects among all equilibria, and this game has too many undominated actions for that "
    "(about 14 each). Use lemke-howson, which finds one equilibrium of a game of any size."
)
_SAME = 100  # ties; probabilities this close do not tell two equilibria apart

Pair = tuple[int, int]


class _Contest(NamedTuple):
    first: Side
    second: Side
    objective: int
    player: int
    tie: float


@helper
def select(
    stage: Stage, payoffs: NDArray[Any], objective: int, player: int, index: int, exact: bool
) -> bool:
    """Answer with the equilibrium of rank `index`, or the last. Say whether there was any."""
    actions, strategies = stage.actions, stage.strategies
    if actions[0] + actions[1] > _MOST_GIVEN:
        raise InputError(_TOO_LARGE)
    tie, rounding, cut = (0, 0, 0) if exact else (TIE, ROUNDING, CUT)
    rows, columns = _undominated(payoffs, actions, rounding)
    if len(rows) + len(columns) > LABELS or min(len(rows), len(columns)) > _MOST_EACH:
        raise InputError(_TOO_LARGE)
    if len(columns) > len(rows) + _LOPSIDED:
        columns = _ever_best(columns, _side(payoffs[1], rows, actions[1], columns, 1, cut), tie)
    if len(rows) > len(columns) + _LOPSIDED:
        rows = _ever_best(rows, _side(payoffs[0], columns, 1, rows, actions[1], cut), tie)
    first = _side(payoffs[1], rows, actions[1], columns, 1, cut)
    second = _side(payoffs[0], columns, 1, rows, actions[1], cut)
    ranking = _rank(_Contest(first, second, objective, player, tie), index + 1)
    if len(ranking):
        _write(first, ranking[-1, 0], strategies[0])
        _write(second, ranking[-1, 1], strategies[1])
    return len(ranking) > 0


@inlined
def _undominated(payoffs: NDArray[Any], actions: Ints, rounding: float) -> tuple[Ints, Ints]:
    """The rows and columns that survive iterated strict dominance by single actions."""
    rows, columns = np.arange(actions[0]), np.arange(actions[1])
    (low, high), (other_low, other_high) = extent(payoffs[0]), extent(payoffs[1])
    margin, other_margin = rounding * (high - low), rounding * (other_high - other_low)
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
    theirs: NDArray[Any], own: Ints, step: int, others: Ints, other_step: int, cut: float
) -> Side:
    side = side_of(theirs, own, step, others, other_step, cut)
    if len(side.kept) == 0:
        raise InputError(_TOO_LARGE)
    return side


@helper
def _ever_best(replies: Ints, side: Side, tie: float) -> Ints:
    """The replies that are best at some vertex. Dropping the rest spares most of their vertices."""
    count = 0
    for index, reply in enumerate(replies):
        for point in side.kept:
            if side.points[point, len(side.actions) + index] <= tie:
                replies[count] = reply
                count += 1
                break
    return replies[:count]


@inlined
def _rank(contest: _Contest, places: int) -> IntMatrix:
    """The pairs of points that take the first `places`, best first."""
    first, second, tie = contest.first, contest.second, contest.tie
    rows, columns = len(first.actions), len(second.actions)
    clashes = np.empty(len(second.kept), np.int64)
    for index, y in enumerate(second.kept):
        positive = _positive(second.points[y], columns, tie)
        clashes[index] = positive >> columns | (positive & (1 << columns) - 1) << rows
    ranking, count = np.empty((places + 1, 2), np.int64), 0
    for x in first.kept:
        positive, matches = _positive(first.points[x], rows, tie), 0
        for index in range(len(clashes)):  # with no branch, this loop is vectorised
            matches += int(positive & clashes[index] == 0)
        for index in range(len(clashes) if matches else 0):
            if positive & clashes[index] == 0:
                count = min(places, _insert(contest, (x, second.kept[index]), ranking, count))
    return ranking[:count]


@helper
def _insert(contest: _Contest, pair: Pair, ranking: IntMatrix, count: int) -> int:
    """Put an equilibrium in its place, unless it is there already, and give the new count."""
    place = count
    while place:
        order = _compare(contest, pair, (ranking[place - 1, 0], ranking[place - 1, 1]))
        if order == 0:
            return count
        if order > 0:
            break
        place -= 1
    for later in range(count, place, -1):
        ranking[later, 0], ranking[later, 1] = ranking[later - 1, 0], ranking[later - 1, 1]
    ranking[place, 0], ranking[place, 1] = pair
    return count + 1


@inlined
def _positive(point: NDArray[Any], actions: int, tie: float) -> int:
    """A bit for each action that is played, then for each reply that is not a best one."""
    bits = played = 0
    for action in range(actions):
        played += int(point[action] != 0)
    if played == 1:
        tie = min(tie, ROUNDING)
    for index in range(len(point) - 1):
        bits |= int(point[index] > tie) << index
    return bits


@inlined
def _compare(contest: _Contest, pair: Pair, rival: Pair) -> int:
    """Negative if `pair` ranks before `rival`, and 0 if they are the same equilibrium."""
    order = _by_worth(contest, contest.objective, pair, rival)
    if order != 0:
        return order
    more = earlier = 0
    for player, side in enumerate((contest.first, contest.second)):
        for action in range(len(side.actions)):
            chance, other = side.points[pair[player], action], side.points[rival[player], action]
            more += int(chance > contest.tie) - int(other > contest.tie)
            if earlier == 0 and abs(chance - other) > _SAME * contest.tie:
                earlier = -1 if chance > other else 1
    if contest.objective == Objective.ONE and not more:
        order = _by_worth(contest, Objective.TOTAL.value, pair, rival)
    return more or order or earlier


@helper
def _by_worth(contest: _Contest, objective: int, pair: Pair, rival: Pair) -> int:
    (mine, unit), (theirs, _) = _worth(contest, objective, pair), _worth(contest, objective, rival)
    if abs(mine - theirs) <= contest.tie * unit:
        return 0
    return -1 if mine > theirs else 1


@inlined
def _worth(contest: _Contest, objective: int, pair: Pair) -> tuple[Any, Any]:
    """The objective less a constant, and the range against which two such values are close."""
    first, second = contest.first, contest.second
    to_row = second.points[pair[1], -1] * second.scale
    to_column = first.points[pair[0], -1] * first.scale
    if objective == Objective.TOTAL:
        return to_row + to_column, max(first.scale, second.scale)
    if objective == Objective.ONE:
        return (to_column, first.scale) if contest.player else (to_row, second.scale)
    if objective == Objective.LEAST:
        low = min(first.low, second.low)
        least = min(second.low - low + to_row, first.low - low + to_column)
        return least, min(first.scale, second.scale)
    return 0.0, 0.0


@inlined
def _write(side: Side, point: int, strategy: NDArray[Any]) -> None:
    for action in range(len(strategy)):
        strategy[action] = 0
    for index, action in enumerate(side.actions):
        strategy[action] = side.points[point, index]
