"""Views of a game's exact payoffs that the analyses share."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.clock import Clock
from gtsolve.errors import InputError
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels
from gtsolve.games.stage import to_fractions

_CHUNK = 10_000  # payoffs to make exact between looks at the clock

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


class Payoffs:
    """A game's payoffs in the forms that the analyses need, each made when first asked for."""

    def __init__(self, game: StageGame) -> None:
        require_stage_game(game)
        self.game = game
        self.values: Any = game.payoffs if _fits_floats(game) else game.exact
        """They compare exactly, as floats are in the same order as their shortest decimals."""
        self._ratios: list[tuple[int, int]] = []
        self._whole: list[Whole] = []

    def at(self, profile: Profile) -> NDArray[np.object_]:
        """Each player's payoff, as a Fraction."""
        return to_fractions(self.values[:, *profile])

    @cached_property
    def ranks(self) -> list[NDArray[np.int64]]:
        """For each player, machine integers in the same order as the payoffs."""
        return list(map(_ranks, self.values, self.game.payoffs))

    def whole(self, clock: Clock) -> list[Whole]:
        """If the clock stops this, the next call goes on from there."""
        if not self._whole:
            flat, ratios = self.values.ravel(), self._ratios
            for start in range(len(ratios), len(flat), _CHUNK):
                if start:
                    clock.check()
                ratios += map(Fraction.as_integer_ratio, to_fractions(flat[start : start + _CHUNK]))
            size, shape = self.values[0].size, self.game.shape
            self._whole = [
                _whole(ratios[at : at + size], shape) for at in range(0, len(flat), size)
            ]
            ratios.clear()
        return self._whole

    def mutual_best_replies(self) -> list[Profile]:
        best = [each == each.max(player, keepdims=True) for player, each in enumerate(self.values)]
        return profiles(np.logical_and.reduce(best))


def _fits_floats(game: StageGame) -> bool:
    if game.given is game.payoffs:
        return True
    return set(map(type, game.given.flat)) <= {int, float} and abs(game.payoffs).max() < 2**53


def _ranks(values: NDArray[Any], floats: NDArray[np.float64]) -> NDArray[np.int64]:
    """Fractions compare slowly, so floats order them first and a stable sort has little to do."""
    order = floats.argsort(axis=None)
    order = order[values.flat[order].argsort(kind="stable")]
    ordered, ranks = values.flat[order], np.empty(values.shape, np.int64)
    ranks.flat[order] = np.append(0, ordered[1:] != ordered[:-1]).cumsum()
    return ranks


def _whole(ratios: list[tuple[int, int]], shape: tuple[int, ...]) -> Whole:
    scale = lcm(*{denominator for _, denominator in ratios})
    numbers = [numerator * (scale // denominator) for numerator, denominator in ratios]
    lowest = min(numbers)
    step = gcd(*[number - lowest for number in numbers]) or 1
    table = np.array([(number - lowest) // step + 1 for number in numbers], dtype=object)
    return Whole(table.reshape(shape), Fraction(lowest - step, scale), Fraction(step, scale))


def against_the_rest(table: NDArray[Any], player: int) -> NDArray[Any]:
    """A table by the action of `player` and the joint action of the others."""
    return np.moveaxis(table, player, 0).reshape(table.shape[player], -1)


def profiles(chosen: NDArray[np.bool_]) -> list[Profile]:
    return list(map(tuple, np.argwhere(chosen).tolist()))


def labelled(game: StageGame, chosen: Iterable[Profile]) -> list[Labels]:
    return [tuple(map(getitem, game.actions, profile)) for profile in chosen]


def pure_strategy(action: int | np.integer, size: int) -> NDArray[np.object_]:
    strategy = np.full(size, Fraction(0))
    strategy[action] = Fraction(1)
    return strategy
