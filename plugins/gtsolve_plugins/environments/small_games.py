"""Stochastic games of a few states, whose solutions are known in closed form."""

from collections.abc import Hashable
from typing import Any

import gtsolve as gt


def big_match(discount: float = 0.9) -> gt.StochasticGame:
    """The first player wins 1 for a match; once it plays Bottom, that result repeats for ever.

    Play starts in state 0, and is absorbed in "won" or "lost". The value is 1/(2(1 - discount)).
    """

    def actions(state: Hashable) -> list[list[str]]:
        return [["Top", "Bottom"], ["Left", "Right"]] if state == 0 else [["Top"], ["Left"]]

    def step(state: Hashable, played: tuple[str, ...]) -> list[tuple[float, Hashable, Any]]:
        wins = played in (("Top", "Left"), ("Bottom", "Right")) and state != "lost"
        after = ("won" if wins else "lost") if played[0] == "Bottom" else state
        return [(1, after, (int(wins), -wins))]

    return gt.StochasticGame.from_function(0, actions, step, discount, title="Big Match")


def irrational_value(discount: float = 0.8) -> gt.StochasticGame:
    """A zero-sum game of rational numbers whose value is 5/sqrt(2)."""
    return _one_state("Irrational value", [[1, 3], [1, 2]], [[3 / 4, 1 / 4], [1, 1 / 2]], discount)


def van_der_wal(discount: float = 0.75) -> gt.StochasticGame:
    """A zero-sum game of value 8, on which plain policy iteration cycles."""
    return _one_state("Van der Wal's game", [[3, 6], [2, 1]], [[1, 1 / 3], [1, 1]], discount)


def nosde(discount: float = 0.75) -> gt.StochasticGame:
    """Players take turns to keep or send the move, and no stationary equilibrium is pure.

    Player 1 moves in state 0 and Player 2 in state 1; the other can only play "keep".
    """
    rewards = {(0, "keep"): (1, 0), (0, "send"): (0, 3), (1, "keep"): (3, 1), (1, "send"): (0, 0)}

    def actions(state: int) -> list[list[str]]:
        return [["keep", "send"] if player == state else ["keep"] for player in (0, 1)]

    def step(state: int, played: tuple[str, ...]) -> list[tuple[float, int, Any]]:
        move = played[state]
        return [(1, state if move == "keep" else 1 - state, rewards[state, move])]

    return gt.StochasticGame.from_function([0, 1], actions, step, discount, title="NoSDE")


def _one_state(
    title: str, rewards: list[Any], goes_on: list[Any], discount: float
) -> gt.StochasticGame:
    """A 2x2 zero-sum game that is played again with the probabilities `goes_on`."""
    rows, columns = ("Top", "Bottom"), ("Left", "Right")

    def step(state: int, played: tuple[str, ...]) -> list[tuple[float, int | None, Any]]:
        row, column = rows.index(played[0]), columns.index(played[1])
        reward, chance = rewards[row][column], goes_on[row][column]
        return [(chance, state, (reward, -reward)), (1 - chance, None, (reward, -reward))]

    return gt.StochasticGame.from_function(0, [rows, columns], step, discount, title=title)


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [
        gt.Recipe("big-match", big_match),
        gt.Recipe("irrational-value", irrational_value),
        gt.Recipe("nosde", nosde),
        gt.Recipe("van-der-wal", van_der_wal),
    ]
