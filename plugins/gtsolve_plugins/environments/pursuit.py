"""A defender and an intruder: tag (Isaksson, 2019) and guarding a territory (Schwartz, 2014)."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

import gtsolve as gt
from gtsolve_plugins.environments import grids
from gtsolve_plugins.environments.grids import FOUR_MOVES, Branch, Grid, Indices, Mask

Scheme = Literal["terminal", "pay-defender", "pay-intruder", "cost-both"]

_PLAYERS = ("Defender", "Intruder")
_STEP_REWARDS = {
    "terminal": (0, 0),
    "pay-defender": (1, -1),
    "pay-intruder": (-1, 1),
    "cost-both": (-1, -1),
}
_TAG_PRIZE = 100  # large, so that the rewards of an episode's steps do not decide who won it
_INVASION = -10

Payoffs = Callable[[Mask, Mask, Indices], Sequence[Any]]
"""Both rewards, from whether the intruder arrived or is caught, and its distance to the goal."""


def tag_2x2(discount: float = 0.9) -> gt.StochasticGame:
    """Matching pennies on a board: one move each, and the defender wins if they meet."""

    def payoffs(arrived: Mask, caught: Mask, distance: Indices) -> Sequence[Any]:
        reward = np.where(caught, 1, -1)
        return reward, -reward

    return _small_board(payoffs, goes_on=False, discount=discount, title="Tag 2x2")


def tag_6x6(rewards: Scheme = "terminal", discount: float = 0.9) -> gt.StochasticGame:
    """The intruder wins 100 from the defender by reaching the goal, and loses 100 if caught.

    `rewards` says what every other step pays: nothing, 1 to one player from the other, or -1 to
    both.
    """

    def payoffs(arrived: Mask, caught: Mask, distance: Indices) -> Sequence[Any]:
        return [
            np.select([arrived, caught], [-prize, prize], step)
            for prize, step in zip((_TAG_PRIZE, -_TAG_PRIZE), _STEP_REWARDS[rewards])
        ]

    return _large_board(payoffs, discount=discount, title=f"Tag 6x6 ({rewards})")


def territory_2x2(discount: float = 0.9) -> gt.StochasticGame:
    """The defender earns 1 by meeting the intruder, and else loses 10 when it walks in."""
    return _small_board(_guarding, goes_on=True, discount=discount, title="Territory 2x2")


def territory_6x6(discount: float = 0.9) -> gt.StochasticGame:
    """The defender earns the intruder's distance from the territory at capture, or loses 10."""
    return _large_board(_guarding, discount=discount, title="Territory 6x6")


def _guarding(arrived: Mask, caught: Mask, distance: Indices) -> Sequence[Any]:
    reward = np.select([arrived, caught], [_INVASION, distance])
    return reward, -reward


def _small_board(payoffs: Payoffs, goes_on: bool, **details: Any) -> gt.StochasticGame:
    """The two set out from opposite corners towards each other; the defender leaves the goal."""
    grid = Grid((2, 2), FOUR_MOVES)
    (top_left, top_right), (bottom_left, goal) = grid.number
    exists = np.zeros((grid.size, grid.size), bool)
    exists[goal, top_left] = True
    exists[top_right, bottom_left] = exists[bottom_left, top_right] = goes_on
    return grids.grid_game(
        grid,
        exists,
        _chase(grid, goal, 0, payoffs),
        players=_PLAYERS,
        starts=[(goal, top_left)],
        marks={(1, 1): "goal 1"},
        legal=[grid.can_move] * 2,
        actions=[("up", "left"), ("down", "right")],
        **details,
    )


def _large_board(payoffs: Payoffs, **details: Any) -> gt.StochasticGame:
    """The defender catches an intruder on any of the nine squares around it."""
    grid, goal, reach = Grid((6, 6), FOUR_MOVES), (4, 4), 1
    defender, intruder = grid.placements(2)
    free = grid.distance(defender, intruder).max(axis=-1) > reach
    return grids.grid_game(
        grid,
        free & (intruder != grid.number[goal]),
        _chase(grid, grid.number[goal], reach, payoffs),
        players=_PLAYERS,
        starts=[(grid.number[5, 0], grid.number[0, 0])],
        marks={goal: "goal 1"},
        **details,
    )


def _chase(grid: Grid, goal: int, reach: int, payoffs: Payoffs) -> grids.Rules:
    def rules(state: Sequence[Indices], actions: Sequence[Indices]) -> list[Branch]:
        defender, intruder = squares = grid.aim(state, actions)
        caught = grid.distance(defender, intruder).max(axis=-1) <= reach
        distance = grid.distance(intruder, goal).sum(axis=-1)
        return [Branch(1, squares, payoffs(intruder == goal, caught, distance))]

    return rules


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [
        gt.Recipe("tag-2x2", tag_2x2),
        gt.Recipe("tag-6x6", tag_6x6, aliases=("tag",)),
        gt.Recipe("territory-2x2", territory_2x2),
        gt.Recipe("territory-6x6", territory_6x6, aliases=("territory",)),
    ]
