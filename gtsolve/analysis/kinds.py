"""What kind of game it is."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.nash import is_degenerate
from gtsolve.analysis.payoffs import Payoffs
from gtsolve.games import StageGame
from gtsolve.games.stage import to_fractions


@dataclass(frozen=True)
class Kind:
    """Properties of the exact payoffs."""

    zero_sum: bool
    constant_sum: Fraction | None
    """The total of the payoffs, if it is the same in every outcome."""
    common_payoff: bool
    symmetric: bool
    """Whether exchanging players exchanges their payoffs, with actions matched by position."""
    degenerate: bool | None
    """Whether some mixture of `k` actions has more than `k` best replies.

    It is None unless there are two players, and where the game is too large to tell.
    """


def kind(game: StageGame) -> Kind:
    """Whether a game is zero-sum, constant-sum, common-payoff, symmetric or degenerate.

    >>> kind(StageGame.zero_sum([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])).symmetric
    True
    """
    return find_kind(Payoffs(game), Clock(None))


def find_kind(payoffs: Payoffs, clock: Clock) -> Kind:
    values, degenerate = payoffs.values, None
    if len(values) == 2:
        with suppress(Stopped):
            degenerate = is_degenerate(payoffs, clock)
    total = _constant_sum(values)
    return Kind(
        total == 0, total, bool((values == values[0]).all()), _is_symmetric(values), degenerate
    )


def _constant_sum(values: NDArray[Any]) -> Fraction | None:
    if len(values) == 2 and np.array_equal(values[0], -values[1]):
        return Fraction(0)
    exact_sum = cache(lambda *paid: to_fractions(np.array(paid)).sum())
    totals = map(exact_sum, *(each.flat for each in values))
    first = next(totals)
    return first if all(total == first for total in totals) else None


def _is_symmetric(values: NDArray[Any]) -> bool:
    """Each player has the first one's payoffs, to which the order of the others is nothing."""
    first, players = values[0], range(len(values))
    return all(np.array_equal(first.swapaxes(0, i), values[i]) for i in players) and all(
        np.array_equal(first.swapaxes(1, i), first) for i in players[2:]
    )
