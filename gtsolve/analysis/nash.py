"""Every Nash equilibrium of a two-player game, exactly."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import gcd
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis import search
from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.found import Equilibria
from gtsolve.analysis.payoffs import Payoffs, Whole, labelled
from gtsolve.games import StageGame, inputs
from gtsolve.games.inputs import Labels
from gtsolve.solving import Solution

_ZERO = Fraction(0)
_MOST_ADDED = 10_000  # pure equilibria, to a search that was stopped and must end promptly

Weights = tuple[int, ...]
"""A strategy as integers with no common factor."""


def equilibria(game: StageGame, time_limit: float | None = None) -> Equilibria:
    """Every extreme Nash equilibrium of a two-player game, in fractions; with more, the pure ones.

    After `time_limit` seconds or Ctrl-C, the result holds those found, and `complete` is false.

    >>> found = equilibria(StageGame([[[2, 0], [0, 1]], [[1, 0], [0, 2]]]))
    >>> len(found), found.complete, found[-1].strategies[0].tolist()
    (3, True, [Fraction(2, 3), Fraction(1, 3)])
    """
    payoffs = Payoffs(game)
    with timer(game, time_limit) as clock:
        return find_equilibria(payoffs, clock)


def pure_equilibria(game: StageGame) -> list[Labels]:
    """The outcomes, as a label for each player, in which no one gains by changing alone."""
    return labelled(game, Payoffs(game).mutual_best_replies())


def timer(game: StageGame, time_limit: float | None) -> Clock:
    may_be_long = game.n_players == 2 and not search.is_small(*game.shape)
    return Clock(time_limit, show=None if may_be_long else False)


def find_equilibria(payoffs: Payoffs, clock: Clock) -> Equilibria:
    game = payoffs.game
    found = _Collection(game)
    complete = game.n_players == 1
    if game.n_players == 2:
        with suppress(Stopped):
            for weights, values in _extreme_equilibria(payoffs.whole(clock), clock):
                found.add(weights, values)
            complete = True
    if not complete or game.n_players == 1:
        pure, unit = payoffs.mutual_best_replies(), cache(_pure_weights)
        for profile in pure[:_MOST_ADDED] if game.n_players == 2 else pure:
            found.add(list(map(unit, profile, game.shape)), payoffs.at(profile))
    return Equilibria(game, found.in_order(), complete)


def _pure_weights(action: int, size: int) -> Weights:
    return (0,) * action + (1,) + (0,) * (size - action - 1)


def is_degenerate(payoffs: Payoffs, clock: Clock) -> bool:
    """Whether, in a two-player game, some mixture of `k` actions has more than `k` best replies."""
    for player, values in enumerate(payoffs.values):
        if (values == values.max(player, keepdims=True)).sum(player).max() > 1:
            return True
    polytopes = [_Polytope(payoffs.whole(clock), player, uniform=False) for player in range(2)]
    polytopes.sort(key=lambda polytope: len(polytope.shifts))
    return any(search.has_ties(polytope.table.tolist(), clock) for polytope in polytopes)


def _extreme_equilibria(
    payoffs: Sequence[Whole], clock: Clock
) -> Iterator[tuple[list[Weights], list[Fraction]]]:
    """The search walks the polytope of the player with fewer actions, which has fewer vertices."""
    totals = payoffs[0].table + payoffs[1].table
    zero_sum = bool((totals == totals.flat[0]).all())
    polytopes = [_Polytope(payoffs, player, uniform=zero_sum) for player in range(2)]
    step = 1 if len(totals) <= len(totals.T) else -1
    own, partner = (polytope.table.tolist() for polytope in polytopes[::step])
    for pair in search.vertex_pairs(own, partner, zero_sum, clock):
        (row, column_value), (column, row_value) = map(_Polytope.read, polytopes, pair[::step])
        yield [row, column], [row_value, column_value]


class _Polytope:
    """A player's best-response polytope: `table` has the other's payoffs, by reply and action.

    Shifting all payoffs against one action changes no best reply. The lowest is moved to zero,
    which keeps a sparse game sparse, unless that leaves the polytope unbounded. The search's short
    cut for zero-sum games needs the shift to be `uniform`.
    """

    def __init__(self, payoffs: Sequence[Whole], player: int, uniform: bool) -> None:
        self.other = payoffs[1 - player]
        table = self.other.table if player else self.other.table.T
        self.shifts = [0] * len(table.T)
        if not uniform:
            self.shifts = [min(each) - (min(each) == max(each)) for each in table.T.tolist()]
        self.table = table - np.array(self.shifts, dtype=object)
        self._known: dict[search.Vertex, tuple[Weights, Fraction]] = {}

    def read(self, vertex: search.Vertex) -> tuple[Weights, Fraction]:
        """The strategy at a vertex, and what a best reply to it earns the other player."""
        if vertex not in self._known:
            weights, factor = vertex.weights, gcd(*vertex.weights)
            level = Fraction(vertex.determinant + sum(map(mul, weights, self.shifts)), sum(weights))
            value = self.other.base + self.other.unit * level
            self._known[vertex] = tuple([weight // factor for weight in weights]), value
        return self._known[vertex]


class _Strategy(NamedTuple):
    chances: NDArray[np.object_]
    size: int
    order: list[float]


class _Collection:
    """Equilibria without repeats. Those in which a player has the same strategy share its array."""

    def __init__(self, game: StageGame) -> None:
        self.game = game
        self.strategies: list[dict[Weights, _Strategy]] = [{} for _ in game.shape]
        self.solutions: dict[tuple[Weights, ...], tuple[Any, Solution]] = {}

    def add(self, profile: Sequence[Weights], values: Any) -> None:
        chances, sizes, orders = zip(*map(_strategy, profile, self.strategies))
        solution = Solution(
            self.game, chances, np.array(values, dtype=object), _ZERO, "enumeration", "nash"
        )
        self.solutions[tuple(profile)] = (sum(sizes), orders), solution

    def in_order(self) -> list[Solution]:
        ranked = sorted(self.solutions.values(), key=lambda entry: entry[0])
        return [solution for _, solution in ranked]


def _strategy(weights: Weights, known: dict[Weights, _Strategy]) -> _Strategy:
    if weights not in known:
        total = sum(weights)
        chances = np.empty(len(weights), object)
        chances[:] = [Fraction(weight, total) if weight else _ZERO for weight in weights]
        order = [-weight / total for weight in weights]
        known[weights] = _Strategy(inputs.frozen(chances), len(weights) - weights.count(0), order)
    return known[weights]
