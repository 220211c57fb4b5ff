"""What each player can ensure, whatever the others do."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.payoffs import Payoffs, against_the_rest, pure_strategy
from gtsolve.analysis.simplex import solve_program
from gtsolve.games import StageGame
from gtsolve.games.stage import to_fractions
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
    return find_security_levels(Payoffs(game), Clock(None))


def find_security_levels(payoffs: Payoffs, clock: Clock) -> list[SecurityLevel]:
    return [_security_level(payoffs, player, clock) for player in range(len(payoffs.values))]


def _security_level(payoffs: Payoffs, player: int, clock: Clock) -> SecurityLevel:
    """Only a table too large for exact numbers stops for the clock."""
    values = against_the_rest(payoffs.values[player], player)
    worst = values.min(axis=1)
    if worst.max() == values.max(axis=0).min():
        return SecurityLevel(to_fractions(worst).max(), pure_strategy(worst.argmax(), len(values)))
    if values.size <= _EXACT_SIZE and values.size * min(values.shape) ** 3 <= _EXACT_WORK:
        table, base, unit = payoffs.whole(Clock(None))[player]
        level, strategy = exact_maximin(against_the_rest(table, player), Clock(None))
        return SecurityLevel(base + unit * level, strategy)
    clock.check()
    solution = clock.call(rounded_maximin, values)
    return SecurityLevel(float(solution.values[0]), solution.strategies[0])


def exact_maximin(table: NDArray[np.object_], clock: Clock) -> tuple[Fraction, NDArray[Any]]:
    """The most that a mixture of the rows ensures, and that mixture; or 0, if it is no more."""
    size = len(table)
    rows = [[1, *column] for column in (-table.T).tolist()] + [[0] + [1] * size]
    bounds = [0] * len(table.T) + [1]
    level, *strategy = solve_program([1] + [0] * size, rows, bounds, clock)
    return level, np.array(strategy)


def rounded_maximin(table: NDArray[Any]) -> Solution:
    return solve_stage(StageGame.zero_sum(table.astype(float)), "gtsolve/maximin")
