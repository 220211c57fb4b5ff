"""The 3x3 grid games of Hu and Wellman (2003) and of Greenwald and Hall (2003)."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Literal

import numpy as np

import gtsolve as gt
from gtsolve_plugins.environments import grids
from gtsolve_plugins.environments.grids import FOUR_MOVES, Branch, Grid, Indices, Mask

Walls = Literal["illegal", "stay"]
"""Whether a move off the board is not on offer, or goes nowhere."""

_GRID = Grid((3, 3), FOUR_MOVES)
_TOP_LEFT, _TOP, _TOP_RIGHT = _GRID.number[0].tolist()
_BOTTOM_LEFT, _BOTTOM, _BOTTOM_RIGHT = _GRID.number[2].tolist()
_STARTS = (_BOTTOM_LEFT, _BOTTOM_RIGHT)
_UP = _GRID.action("up")
_PRIZE = 100


def grid_game_1(walls: Walls = "illegal", discount: float = 0.99) -> gt.StochasticGame:
    """Two agents cross a 3x3 board to opposite corners. Arriving pays 100 and colliding -1."""
    goals = (_TOP_RIGHT, _TOP_LEFT)

    def rules(state: Sequence[Indices], actions: Sequence[Indices]) -> list[Branch]:
        return [Branch(1, *_move(state, _GRID.aim(state, actions), goals, collision=-1))]

    marks = {(0, 2): "goal 0", (0, 0): "goal 1"}
    return _game(1, _playing(goals), rules, walls, starts=[_STARTS], marks=marks, discount=discount)


def grid_game_2(walls: Walls = "illegal", discount: float = 0.99) -> gt.StochasticGame:
    """Two agents race to one goal; going up from a bottom corner works half of the time."""
    goals = (_TOP, _TOP)

    def rules(state: Sequence[Indices], actions: Sequence[Indices]) -> list[Branch]:
        tries = [np.isin(square, _STARTS) & (move == _UP) for square, move in zip(state, actions)]
        passing = _GRID.aim(state, actions)
        stopped = [np.where(*each) for each in zip(tries, state, passing)]
        return [
            Branch(1 / 4, *_move(state, targets, goals, collision=-1))
            for targets in product(*zip(passing, stopped))
        ]

    marks = {(0, 1): "goal", (2, 0): "barrier", (2, 2): "barrier"}
    return _game(2, _playing(goals), rules, walls, starts=[_STARTS], marks=marks, discount=discount)


def grid_game_3(walls: Walls = "illegal", discount: float = 0.9) -> gt.StochasticGame:
    """Chicken on a grid: setting out through the centre pays 25, but colliding costs 50.

    Both setting out upwards pays 20 each. A state's last number is 1 while these bonuses are on
    offer, which is until an agent leaves its first square.
    """
    goals = (_TOP, _TOP)

    def rules(state: Sequence[Indices], actions: Sequence[Indices]) -> list[Branch]:
        *origins, offer = state
        targets = _GRID.aim(origins, actions)
        squares, rewards = _move(origins, targets, goals, collision=-50)
        both_up = (actions[0] == _UP) & (actions[1] == _UP)
        bonuses = [offer * (20 * both_up + 25 * (target == _BOTTOM)) for target in targets]
        unmoved = np.equal(squares, origins).all(axis=0)
        return [Branch(1, (*squares, offer * unmoved), list(np.add(rewards, bonuses)))]

    start = (*_STARTS, 1)
    exists = np.dstack([_playing(goals), np.zeros((_GRID.size, _GRID.size), bool)])
    exists[start] = True
    return _game(3, exists, rules, walls, starts=[start], marks={(0, 1): "goal"}, discount=discount)


def _playing(goals: Sequence[int]) -> Mask:
    """The game goes on until either agent arrives."""
    first, second = squares = _GRID.placements(2)
    return grids.apart(squares) & (first != goals[0]) & (second != goals[1])


def _move(
    origins: Sequence[Indices], targets: Sequence[Indices], goals: Sequence[int], collision: int
) -> tuple[list[Indices], list[Indices]]:
    """The agents' new squares and their rewards."""
    squares, collided = grids.bounce(origins, targets, shared=goals)
    return squares, [
        _PRIZE * (square == goal) + collision * hit
        for square, goal, hit in zip(squares, goals, collided)
    ]


def _game(
    number: int, exists: Mask, rules: grids.Rules, walls: Walls, **details: Any
) -> gt.StochasticGame:
    legal = [_GRID.can_move] * 2 if walls == "illegal" else None
    title = f"Grid game {number}"
    return grids.grid_game(
        _GRID, exists, rules, players=("A", "B"), legal=legal, title=title, **details
    )


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [
        gt.Recipe("grid-game-1", grid_game_1),
        gt.Recipe("grid-game-2", grid_game_2),
        gt.Recipe("grid-game-3", grid_game_3),
    ]
