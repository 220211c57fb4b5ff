"""A saddle point of a matrix: a pure one if there is one, else by the simplex method."""

import numpy as np

from gtsolve.native import Matrix, inlined
from gtsolve.native.lanes import LANES, find, full, greater, least, lesser, load_or
from gtsolve.numerics.pivoting import NONE
from gtsolve.numerics.steepest_edge import solve_program


@inlined
def find_saddle_point(payoffs: Matrix, strategies: Matrix, most_work: float) -> bool:
    """Write both players' strategies, or say that it failed.

    The simplex method is not tried if the cells times the shorter side exceed `most_work`.
    """
    row, ensured, low = _safest_row(payoffs)
    column, high = _holding_column(payoffs, ensured)
    if column == NONE:
        affordable = payoffs.size * min(payoffs.shape) <= most_work
        return affordable and solve_program(payoffs, low, high, strategies)
    for action in range(strategies.shape[1]):
        strategies[0, action], strategies[1, action] = action == row, action == column
    return True


@inlined
def _safest_row(payoffs: Matrix) -> tuple[int, float, float]:
    """The row whose lowest payoff is highest, that payoff, and the lowest of all."""
    safest, ensured, low = 0, -np.inf, np.inf
    for row in range(len(payoffs)):
        lows = full(np.inf)
        for start in range(0, payoffs.shape[1], LANES):
            lows = lesser(lows, load_or(payoffs[row], start, np.inf))
        lowest = least(lows)
        safest = row if lowest > ensured else safest
        ensured, low = max(ensured, lowest), min(low, lowest)
    return safest, ensured, low


@inlined
def _holding_column(payoffs: Matrix, ensured: float) -> tuple[int, float]:
    """The first column that concedes only `ensured`; or NONE, and the highest payoff of all."""
    highest = full(-np.inf)
    for start in range(0, payoffs.shape[1], LANES):
        highs = full(-np.inf)
        for row in range(len(payoffs)):  # the padding repeats the first column
            highs = greater(highs, load_or(payoffs[row], start, payoffs[row, 0]))
        if least(highs) == ensured:
            return start + find(highs, ensured), ensured
        highest = greater(highest, highs)
    return NONE, -least(highest * -1)
