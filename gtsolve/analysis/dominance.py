"""Iterated removal of dominated actions."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.analysis import wording
from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.payoffs import Payoffs, against_the_rest, pure_strategy
from gtsolve.analysis.security import exact_maximin, rounded_maximin
from gtsolve.analysis.simplex import solve_program
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels

_SMALL = 150  # entries: up to here an exact program costs less than loading the compiled solver
_SHORT = 8  # actions in a mixture that is worth finding in simple fractions
_SHOWN = 30

Table = NDArray[Any]


class Removal(NamedTuple):
    round: int
    player: int
    action: Hashable
    by: NDArray[np.object_]
    """The strategy that dominates it, in fractions, over all of the player's actions."""


@dataclass(frozen=True, eq=False, repr=False)
class Dominance(text.Printable):
    """The steps of an iterated removal, and each player's actions that are left."""

    game: StageGame
    weak: bool
    steps: list[Removal]
    remaining: list[Labels]
    complete: bool

    def _headline(self) -> str:
        name = f"Iterated {'weak' if self.weak else 'strict'} dominance"
        if self.complete and not self.steps:
            return f"{name} removes nothing"
        left = " x ".join(f"{{{wording.listing(actions)}}}" for actions in self.remaining)
        return f"{name} leaves {left}{'' if self.complete else ' so far (it was stopped)'}"

    def _rows(self) -> list[Sequence[Any]]:
        players, actions = self.game.players, self.game.actions
        rows: list[Sequence[Any]] = [
            (number, players[player], action, wording.mixture(actions[player], by))
            for number, player, action, by in self.steps[:_SHOWN]
        ]
        if len(self.steps) > _SHOWN:
            rows.append(("...", f"and {len(self.steps) - _SHOWN:,} more", "", ""))
        return rows and [("round", "player", "drops", "dominated by"), *rows]


def iterated_dominance(
    game: StageGame, *, weak: bool = False, mixtures: bool = True, time_limit: float | None = None
) -> Dominance:
    """Remove dominated actions until none is left. Each round removes all of them at once.

    Under `weak` dominance, another order of removal may leave other actions. Without `mixtures`,
    only a single action can dominate.

    >>> iterated_dominance(StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])).remaining
    [(1,), (1,)]
    """
    with Clock(time_limit) as clock:
        return remove_dominated(Payoffs(game), weak, mixtures, clock)


def remove_dominated(payoffs: Payoffs, weak: bool, mixtures: bool, clock: Clock) -> Dominance:
    game = payoffs.game
    alive = [list(range(size)) for size in game.shape]
    steps: list[Removal] = []
    complete = False
    with suppress(Stopped):
        clock.check()
        for number in count(1):  # every round but the last removes an action
            before = [np.array(actions) for actions in alive]
            for player, actions in enumerate(before):
                for row, chances in _dominated_rows(payoffs, before, player, weak, mixtures, clock):
                    by = pure_strategy(actions[row], game.shape[player])
                    by[actions] = chances
                    steps.append(Removal(number, player, game.actions[player][actions[row]], by))
                    alive[player].remove(actions[row])
            if not steps or steps[-1].round < number:
                break
        complete = True
    remaining = [tuple(labels[a] for a in left) for labels, left in zip(game.actions, alive)]
    return Dominance(game, weak, steps, remaining, complete)


def _dominated_rows(
    payoffs: Payoffs, alive: list[Table], player: int, weak: bool, mixtures: bool, clock: Clock
) -> Iterator[tuple[int, Table]]:
    """Each dominated row, with the mixture of rows that dominates it: a single one if possible."""
    order = against_the_rest(payoffs.ranks[player][np.ix_(*alive)], player)
    is_best = order == order.max(axis=0)
    always_best = is_best.all(axis=1)
    if weak:
        is_best &= is_best.sum(axis=0) == 1
    at_risk = ~(always_best | is_best.any(axis=1))
    kept = np.ones(len(order), bool)
    for row in np.flatnonzero(at_risk).tolist():
        clock.check()
        gains = order - order[row]
        better = (gains >= 0).all(axis=1) & gains.any(axis=1) if weak else (gains > 0).all(axis=1)
        if better.any():
            kept[row] = False
            yield row, pure_strategy(np.where(better, gains.sum(axis=1), 0).argmax(), len(order))
    if mixtures and (kept & at_risk).any():
        table = against_the_rest(payoffs.whole(clock)[player].table[np.ix_(*alive)], player)
        yield from _dominated_by_mixtures(table, kept, at_risk, weak, clock)


def _dominated_by_mixtures(
    table: Table, kept: Table, at_risk: Table, weak: bool, clock: Clock
) -> Iterator[tuple[int, Table]]:
    floats = (table / table.max()).astype(float)
    for row in np.flatnonzero(kept & at_risk).tolist():
        clock.check()
        others = np.flatnonzero(kept & (np.arange(len(table)) != row))
        if len(others) * len(table.T) > _SMALL:
            guesses = clock.call(rounded_maximin, floats[others] - floats[row]).strategies
            chances = _mixture_from_guesses(table[others], table[row], guesses, weak, clock)
        else:
            chances = _gainful_mixture(table[others] - table[row], weak, clock)
        if chances is not None:
            kept[row], strategy = False, pure_strategy(others[0], len(table))
            strategy[others] = chances
            yield row, strategy


def _mixture_from_guesses(
    rivals: Table, row: Table, guesses: Sequence[Table], weak: bool, clock: Clock
) -> Table | None:
    """Floats suggest a mixture that dominates `row` and a belief that justifies it. Prove one."""
    mixture, belief = ((each * 2.0**52).astype(np.int64).astype(object) for each in guesses)
    used, expected = mixture > 0, belief > 0
    if (rivals[:, expected] @ belief[expected]).max() < row @ belief:
        return None
    if used.sum() > _SHORT and (mixture[used] @ rivals[used] > row * mixture.sum()).all():
        return mixture * Fraction(1, mixture.sum())
    chances = _gainful_mixture(rivals[used] - row, weak, clock)
    if chances is None:
        return _gainful_mixture(rivals - row, weak, clock)
    strategy = pure_strategy(used.argmax(), len(rivals))
    strategy[used] = chances
    return strategy


def _gainful_mixture(gains: Table, weak: bool, clock: Clock) -> Table | None:
    """A mixture of rows that gains in every column, or if `weak` in some and loses in none."""
    if not weak:
        level, chances = exact_maximin(gains, clock)
        return chances if level > 0 else None
    totals = gains.sum(axis=1)
    rows = [*(-gains.T).tolist(), [1] * len(gains)]
    chances = np.array(solve_program(totals.tolist(), rows, [0] * len(gains.T) + [1], clock))
    return chances if chances @ totals > 0 else None
