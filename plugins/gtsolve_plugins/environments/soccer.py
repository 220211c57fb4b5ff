"""Two players and a ball: Littman's soccer (1994), and Greenwald and Hall's (2003)."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.games.inputs import whole_number
from gtsolve_plugins.environments import grids
from gtsolve_plugins.environments.grids import COMPASS, Branch, Grid, Indices

A, B = 0, 1

Referee = Callable[[int, Indices, Indices, Sequence[Indices], Indices], Indices]
"""What a move earns A, from the mover, its old square, its action, the squares and the holder."""


def soccer(rows: int = 4, columns: int = 5, discount: float = 0.9) -> gt.StochasticGame:
    """Littman's soccer: A carries the ball off the left edge to score, and B off the right.

    A state is (row of A, column of A, row of B, column of B, holder), and a goal ends the game.
    """
    rows, columns = whole_number(rows, "rows", 2), whole_number(columns, "columns", 2)
    title = f"Soccer {rows}x{columns}"
    states = 2 * (rows * columns) ** 2
    grids.require_room(title, states, states * len(COMPASS) ** 2, players=2)
    grid = Grid((rows, columns), COMPASS)
    mouth = [rows // 2 - 1, rows // 2]
    shots = np.zeros((2, *grid.target.shape), np.int8)
    shots[A, grid.number[mouth, 0], grid.action("W")] = 1
    shots[B, grid.number[mouth, -1], grid.action("E")] = -1

    def referee(mover: int, origin: Indices, action: Indices, _: Any, holder: Indices) -> Indices:
        return shots[mover][origin, action] * (holder == mover)

    kick_off = grid.number[mouth[0], columns - 2], grid.number[mouth[1], 1]
    return _match(
        grid,
        np.dstack([grids.apart(grid.placements(2))] * 2),
        referee,
        starts=[(*kick_off, A), (*kick_off, B)],
        marks={(row, -1): "goal 0" for row in mouth} | {(row, columns): "goal 1" for row in mouth},
        discount=discount,
        title=title,
    )


def soccer_2x4(discount: float = 0.9) -> gt.StochasticGame:
    """Greenwald and Hall's soccer: the ball in the left column is 100 to A, in the right to B.

    Own goals count. Play starts with B at (0, 1) holding the ball, and A at (0, 2).
    """
    grid = Grid((2, 4), COMPASS)
    worth = np.array([100, 0, 0, -100])[grid.squares[:, 1]]

    def referee(_: int, __: Any, ___: Any, squares: Sequence[Indices], holder: Indices) -> Indices:
        return worth[np.choose(holder, squares)]

    squares = grid.placements(2)
    return _match(
        grid,
        np.dstack([grids.apart(squares) & (worth[ball] == 0) for ball in squares]),
        referee,
        starts=[(grid.number[0, 2], grid.number[0, 1], B)],
        marks={(0, 0): "goal 0", (1, 0): "goal 0", (0, 3): "goal 1", (1, 3): "goal 1"},
        discount=discount,
        title="Soccer 2x4",
    )


def _match(grid: Grid, exists: grids.Mask, referee: Referee, **details: Any) -> gt.StochasticGame:
    rules = partial(_either_order, grid, referee)
    return grids.grid_game(grid, exists, rules, players=("A", "B"), ball=True, **details)


def _either_order(
    grid: Grid, referee: Referee, state: Sequence[Indices], actions: Sequence[Indices]
) -> list[Branch]:
    """The players move in turn. One that runs into the other stays put, without the ball."""
    targets = grid.aim(state, actions)
    branches = []
    for order in (A, B), (B, A):
        *squares, holder = state
        score: Any = 0
        for mover in order:
            blocked = targets[mover] == squares[1 - mover]
            squares[mover] = np.where(blocked, state[mover], targets[mover])
            holder = np.where(blocked, 1 - mover, holder)
            goal = referee(mover, state[mover], actions[mover], squares, holder)
            score = score + goal * (score == 0)
        branches.append(Branch(0.5, (*squares, holder), (score, -score), ends=score != 0))
    return branches


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("soccer", soccer), gt.Recipe("soccer-2x4", soccer_2x4)]
