"""What each player can ensure, whatever the others do."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.payoffs import Whole, against_the_rest, pure_strategy, whole_payoffs
from gtsolve.analysis.simplex import solve_program
from gtsolve.games import StageGame
from gtsolve.solving import Solution, solve_stage

_EXACT_WORK = 20_000_000  # as in a table of 28x28, which takes about a second with 17 digits
_EXACT_SIZE = 20_000


class SecurityLevel(NamedTuple):
    value: Fraction | float
    strategy: NDArray[Any]


def security_levels(game: StageGame) -> list[SecurityLevel]:
    """For each player, the most that a mixed strategy ensures, even if the others act as one.

    The numbers are Fractions. In a game past about 28x28 they may be floats from `maximin`.

    >>> security_levels(StageGame.zero_sum([[3, -1], [-2, 1]]))[0].value
    Fraction(1, 7)
    """
    payoffs = whole_payoffs(game)
    return [security_level(each, player, Clock(None)) for player, each in enumerate(payoffs)]


def security_level(payoffs: Whole, player: int, clock: Clock) -> SecurityLevel:
    """Its size bounds the work, so it does not stop for the clock."""
    table = against_the_rest(payoffs.table, player)
    worst = table.min(axis=1)
    if worst.max() == table.max(axis=0).min():
        strategy = pure_strategy(worst.argmax(), len(table))
        return SecurityLevel(payoffs.base + payoffs.unit * worst.max(), strategy)
    if table.size <= _EXACT_SIZE and table.size * min(table.shape) ** 3 <= _EXACT_WORK:
        level, strategy = exact_maximin(table, Clock(None))
        return SecurityLevel(payoffs.base + payoffs.unit * level, strategy)
    solution = clock.call(rounded_maximin, table)
    level = Fraction(solution.values[0]) * table.max()
    return SecurityLevel(float(payoffs.base + payoffs.unit * level), solution.strategies[0])


def exact_maximin(table: NDArray[np.object_], clock: Clock) -> tuple[Fraction, NDArray[Any]]:
    """The most that a mixture of the rows ensures, and that mixture; or 0, if it is no more."""
    size = len(table)
    rows = [[1, *column] for column in (-table.T).tolist()] + [[0] + [1] * size]
    bounds = [0] * len(table.T) + [1]
    level, *strategy = solve_program([1] + [0] * size, rows, bounds, clock)
    return level, np.array(strategy)


def rounded_maximin(table: NDArray[np.object_]) -> Solution:
    """The zero-sum game of a table of integers, divided by the largest, solved in floats."""
    scaled = (table / (abs(table).max() or 1)).astype(float)
    return solve_stage(StageGame.zero_sum(scaled), "gtsolve/maximin")
