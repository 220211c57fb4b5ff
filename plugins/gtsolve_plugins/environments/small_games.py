"""Stochastic games of one or two states, whose solutions are known in closed form."""

from typing import Any

import gtsolve as gt
from gtsolve.games import inputs


def big_match(discount: float = 0.9) -> gt.StochasticGame:
    """The first player wins 1 for a match; once it plays Bottom, that result repeats for ever.

    The repetitions are paid as a lump sum, which ends the game. The value is 1/(2(1 - discount)).
    """
    if inputs.discounts(discount, 2).max() == 1:
        raise gt.InputError("The Big Match needs a discount below 1.")
    rewards = [[1, 0], [0, 1 / (1 - discount)]]
    return _one_state("Big Match", rewards, [[1, 1], [0, 0]], discount)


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
