"""Views of a game's exact payoffs that the analyses share."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels

Profile = tuple[int, ...]
"""The number of each player's action."""


class Whole(NamedTuple):
    """One player's payoffs as the smallest positive integers: `payoff = base + unit * table`."""

    table: NDArray[np.object_]
    base: Fraction
    unit: Fraction


def require_stage_game(game: object) -> None:
    if not isinstance(game, StageGame):
        raise InputError(f"This analysis needs a StageGame, not a {type(game).__name__}.")


def whole(payoffs: NDArray[Any]) -> Whole:
    ratios = [payoff.as_integer_ratio() for payoff in payoffs.flat]
    scale = lcm(*{denominator for _, denominator in ratios})
    numbers = [numerator * (scale // denominator) for numerator, denominator in ratios]
    lowest = min(numbers)
    step = gcd(*[number - lowest for number in numbers]) or 1
    table = np.array([(number - lowest) // step + 1 for number in numbers], dtype=object)
    return Whole(
        table.reshape(payoffs.shape), Fraction(lowest - step, scale), Fraction(step, scale)
    )


def whole_payoffs(game: StageGame) -> list[Whole]:
    require_stage_game(game)
    return [whole(payoffs) for payoffs in game.exact]


def against_the_rest(table: NDArray[Any], player: int) -> NDArray[Any]:
    """A table by the action of `player` and the joint action of the others."""
    return np.moveaxis(table, player, 0).reshape(table.shape[player], -1)


def profiles(chosen: NDArray[np.bool_]) -> list[Profile]:
    return list(map(tuple, np.argwhere(chosen).tolist()))


def labelled(game: StageGame, chosen: Iterable[Profile]) -> list[Labels]:
    return [tuple(map(getitem, game.actions, profile)) for profile in chosen]


def ranks(table: NDArray[Any]) -> NDArray[np.int64]:
    """Machine integers in the same order as the payoffs, which compare far faster."""
    places = {payoff: place for place, payoff in enumerate(sorted(set(table.flat)))}
    return np.array([places[payoff] for payoff in table.flat]).reshape(table.shape)


def pure_strategy(action: int | np.integer, size: int) -> NDArray[np.object_]:
    strategy = np.full(size, Fraction(0))
    strategy[action] = Fraction(1)
    return strategy


def mutual_best_replies(payoffs: Sequence[Whole]) -> list[Profile]:
    best = [
        each.table == each.table.max(player, keepdims=True) for player, each in enumerate(payoffs)
    ]
    return profiles(np.logical_and.reduce(best))
