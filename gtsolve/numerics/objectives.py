"""What a choice among equilibria maximises, and the pure equilibria that settle the choice.

Payoffs are by player and cell, in the user's own units.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Ints, Matrix, helper, inlined
from gtsolve.numerics.pivoting import NONE

ROUNDING = 1e-14
"""Two payoffs that differ by no more than this share of a player's range count as equal."""
TIE = 1e-11
"""The same for expected payoffs, whose probabilities have errors of their own."""


class Objective(IntEnum):
    """A function of the players' expected payoffs."""

    NOTHING = 0
    TOTAL = 1
    ONE = 2
    """The payoff of a given player."""
    LEAST = 3
    MOST = 4


@inlined
def extent(numbers: NDArray[Any]) -> tuple[Any, Any]:
    """The lowest and the highest of a row of numbers."""
    low = high = numbers[0]
    for index in range(len(numbers)):
        low, high = min(low, numbers[index]), max(high, numbers[index])
    return low, high


@inlined
def _worth(payoffs: Matrix, cell: int, objective: int, player: int) -> float:
    """The objective in one cell. A TOTAL is relative to cell 0, so offsets cost no precision."""
    if objective == Objective.ONE:
        return payoffs[player, cell]
    if objective == Objective.NOTHING:
        return 0.0
    total, least, most = 0.0, np.inf, -np.inf
    for each in range(len(payoffs)):
        total += payoffs[each, cell] - payoffs[each, 0]
        least, most = min(least, payoffs[each, cell]), max(most, payoffs[each, cell])
    if objective == Objective.TOTAL:
        return total
    return least if objective == Objective.LEAST else most


@helper
def ceiling(payoffs: Matrix, objective: int, player: int) -> float:
    """A bound on the objective under any distribution over the cells."""
    if objective == Objective.LEAST:
        bound = np.inf
        for each in range(len(payoffs)):
            bound = min(bound, extent(payoffs[each])[1])
        return bound
    bound = -np.inf
    for cell in range(payoffs.shape[1]):
        bound = max(bound, _worth(payoffs, cell, objective, player))
    return bound


@helper
def best_pure(payoffs: Matrix, actions: Ints, objective: int, player: int, floor: float) -> int:
    """The first of the best pure equilibria, among those worth `floor` or more, or NONE.

    Among a single player's favourites, a higher total comes first.
    """
    narrowest, widest = _ranges(payoffs)
    best, tie = NONE, TIE * (widest if objective == Objective.TOTAL else narrowest)
    for cell in range(payoffs.shape[1]):
        score = _worth(payoffs, cell, objective, player)
        is_better = score >= floor - tie if best == NONE else score > floor + tie
        if objective == Objective.ONE and best != NONE and abs(score - floor) <= tie:
            total = _worth(payoffs, cell, Objective.TOTAL.value, player)
            is_better = total > _worth(payoffs, best, Objective.TOTAL.value, player) + TIE * widest
        if is_better and _is_equilibrium(payoffs, actions, cell, ROUNDING * narrowest):
            best, floor = cell, score
    return best


@helper
def kth_pure(payoffs: Matrix, actions: Ints, index: int) -> tuple[int, bool]:
    """Pure equilibrium number `index`, or else the last or NONE, and whether there were enough."""
    last, margin = NONE, ROUNDING * _ranges(payoffs)[0]
    for cell in range(payoffs.shape[1]):
        if _is_equilibrium(payoffs, actions, cell, margin):
            if index == 0:
                return cell, True
            last, index = cell, index - 1
    return last, False


@inlined
def _ranges(payoffs: Matrix) -> tuple[float, float]:
    """The narrowest and the widest of the players' payoff ranges."""
    narrowest, widest = np.inf, 0.0
    for player in range(len(payoffs)):
        low, high = extent(payoffs[player])
        narrowest, widest = min(narrowest, high - low), max(widest, high - low)
    return narrowest, widest


@inlined
def _is_equilibrium(payoffs: Matrix, actions: Ints, cell: int, margin: float) -> bool:
    """Whether no player gains more than `margin` by leaving `cell`."""
    step, rest = 1, cell
    for player in range(len(actions) - 1, -1, -1):
        rest, action = divmod(rest, actions[player])
        mine, first = payoffs[player], cell - action * step
        for other in range(actions[player]):
            if mine[first + other * step] - mine[cell] > margin:
                return False
        step *= actions[player]
    return True
