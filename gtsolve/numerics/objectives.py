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
def worth(payoffs: Matrix, cell: int, objective: int, player: int) -> float:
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
        bound = max(bound, worth(payoffs, cell, objective, player))
    return bound


@helper
def best_pure(payoffs: Matrix, actions: Ints, objective: int, player: int, floor: float) -> int:
    """The first of the best pure equilibria, among those worth `floor` or more, or NONE."""
    unit = 0.0 if objective == Objective.TOTAL else np.inf
    for each in range(len(payoffs)):
        if objective != Objective.ONE or each == player:
            low, high = extent(payoffs[each])
            unit = max(unit, high - low) if objective == Objective.TOTAL else min(unit, high - low)
    best, tie = NONE, TIE * unit
    for cell in range(payoffs.shape[1]):
        score = worth(payoffs, cell, objective, player)
        is_better = score >= floor - tie if best == NONE else score > floor + tie
        if is_better and is_pure_equilibrium(payoffs, actions, cell):
            best, floor = cell, score
    return best


@helper
def is_pure_equilibrium(payoffs: Matrix, actions: Ints, cell: int) -> bool:
    """Whether no player gains more than ROUNDING by leaving `cell`."""
    step, rest = 1, cell
    for player in range(len(actions) - 1, -1, -1):
        rest, action = divmod(rest, actions[player])
        mine, first = payoffs[player], cell - action * step
        best = mine[cell]
        for other in range(actions[player]):
            best = max(best, mine[first + other * step])
        if best > mine[cell]:
            low, high = extent(mine)
            if best - mine[cell] > ROUNDING * (high - low):
                return False
        step *= actions[player]
    return True
