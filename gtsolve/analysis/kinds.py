"""What kind of game it is."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.nash import is_degenerate
from gtsolve.analysis.payoffs import Whole, whole_payoffs
from gtsolve.games import StageGame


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
    return find_kind(game, whole_payoffs(game), Clock(None))


def find_kind(game: StageGame, payoffs: Sequence[Whole], clock: Clock) -> Kind:
    degenerate = None
    if game.n_players == 2:
        with suppress(Stopped):
            degenerate = is_degenerate(payoffs, clock)
    totals = map(sum, zip(*(table.flat for table in game.exact)))
    first = Fraction(next(totals))
    total = first if all(each == first for each in totals) else None
    scales_agree = len({(each.base, each.unit) for each in payoffs}) == 1
    common = scales_agree and all(np.array_equal(each.table, payoffs[0].table) for each in payoffs)
    return Kind(total == 0, total, common, scales_agree and _is_symmetric(payoffs), degenerate)


def _is_symmetric(payoffs: Sequence[Whole]) -> bool:
    """Each player has the first one's payoffs, to which the order of the others is nothing."""
    first, players = payoffs[0].table, range(len(payoffs))
    return all(np.array_equal(first.swapaxes(0, i), payoffs[i].table) for i in players) and all(
        np.array_equal(first.swapaxes(1, i), first) for i in players[2:]
    )
