"""Finding the way on a map, alone or among other agents, and seeing only what is near."""

from collections.abc import Hashable, Sequence
from functools import reduce
from math import perm, prod
from typing import Any, Literal

import numpy as np

import gtsolve as gt
from gtsolve import text
from gtsolve.games import inputs
from gtsolve.games.board import Cell
from gtsolve.limits import require_memory
from gtsolve_plugins.environments import grids
from gtsolve_plugins.environments.grids import NO_WAY, Branch, Grid, Indices, Mask
from gtsolve_plugins.environments.maps import FLOOR, PIT, WALL, Map, place

Actions = Literal[5, 4, "goal-ward"]
"""Four moves and staying, only the moves, or only those that shorten the walk to the goal."""

_STEP, _FINISH, _COLLISION, _FALL, _WAIT = -1, 10, -2, -10, 1
_AGENTS = "abcdef"
_OTHER_AGENT = "@"


def grid_world(
    map: str = "S..#./.#.../.P.#./...PG",
    actions: Actions = 5,
    random_start: bool = False,
    discount: float = 0.95,
) -> gt.StochasticGame:
    """One agent walks from S to G on a map, round walls (#) and pits (P).

    A step pays -1, or -10 if it ends in a pit, or 10 if it ends on a goal. A map may have several
    starts and goals, and needs no start with `random_start`.
    """
    drawn = Map(map, "SG")
    goals = drawn.some("G", "a goal")
    starts = [] if random_start else [[cell] for cell in drawn.some("S", "a start")]
    marks = drawn.marks | dict.fromkeys(goals, "goal")
    details = {"players": ["Agent"], "marks": marks, "title": "Grid world"}
    return _walking_game(drawn, starts, [goals], actions, discount, **details)


def path_finding(
    map: str = "B.A/.../a.b",
    actions: Actions = 5,
    random_start: bool = False,
    discount: float = 0.8,
) -> gt.StochasticGame:
    """Agents walk from a, b, ... to A, B, ... on a map, until all are there at once.

    Rewards are as in the grid world. Agents that collide go back, for -2 each. One that waits on
    its goal earns 1 a step, or less at a discount above 0.8, so that finishing is always better.
    """
    drawn = Map(map, _AGENTS + _AGENTS.upper())
    names = [name for name in _AGENTS if drawn.find(name) or drawn.find(name.upper())] or ["a"]
    goals = [drawn.one(name.upper(), f"the goal of agent {name}") for name in names]
    starts = []
    if not random_start:
        starts = [[drawn.one(name, f"the start of agent {name}") for name in names]]
    marks = drawn.marks | {goal: f"goal {player}" for player, goal in enumerate(goals)}
    details = {"players": names, "marks": marks, "title": "Path finding"}
    return _walking_game(drawn, starts, [[goal] for goal in goals], actions, discount, **details)


def _walking_game(
    drawn: Map,
    starts: Sequence[Sequence[Cell]],
    goals: Sequence[Sequence[Cell]],
    actions: Actions,
    discount: float,
    **details: Any,
) -> gt.StochasticGame:
    grid = Grid(
        drawn.shape, grids.FOUR_MOVES if actions == 4 else grids.FIVE_MOVES, drawn.find(WALL)
    )
    walks = [grid.walk(grid.number[cell] for cell in own) for own in goals]
    for start in starts:
        for cell, walk in zip(start, walks):
            if walk[grid.number[cell]] == NO_WAY:
                raise gt.InputError(f"No way leads from the start at {place(cell)} to its goal.")
    legal = [_legal(grid, walk, actions) for walk in walks]
    choices = prod(mask.sum() / grid.size for mask in legal)
    agents = len(goals)
    title = f"A game of {text.count(agents, 'agent')} on {grid.size:,} squares"
    grids.require_room(title, grid.size**agents, perm(grid.size, agents) * choices, agents)

    squares = grid.placements(agents)
    left = [walk[square] for walk, square in zip(walks, squares)]
    return grids.grid_game(
        grid,
        reduce(np.logical_and, [steps != NO_WAY for steps in left], grids.apart(squares)),
        _rules(grid, walks, drawn.find(PIT), discount),
        starts=[[grid.number[cell] for cell in start] for start in starts],
        over=reduce(np.logical_and, [steps == 0 for steps in left]),
        legal=legal,
        discount=discount,
        **details,
    )


def _legal(grid: Grid, walk: Indices, actions: Actions) -> Mask:
    if actions != "goal-ward":
        return np.ones_like(grid.can_move)
    closer = walk[grid.target] < walk[:, None]
    closer[:, grid.action("stay")] = walk == 0
    return closer


def _rules(
    grid: Grid, walks: Sequence[Indices], pits: Sequence[Cell], discount: float
) -> grids.Rules:
    is_pit = np.isin(np.arange(grid.size), [grid.number[pit] for pit in pits])
    # Waiting for ever is then worth at most half of finishing.
    waiting = min(
        _WAIT, round(_FINISH / 2 * (1 - inputs.discounts(discount, len(walks)).max()), 12)
    )

    def rules(state: Sequence[Indices], actions: Sequence[Indices]) -> list[Branch]:
        squares, collided = grids.bounce(state, grid.aim(state, actions))
        arrived = [walk[square] == 0 for walk, square in zip(walks, squares)]
        finished = np.all(arrived, axis=0)
        rewards = [
            np.select(
                [finished, is_pit[square], hit, home], [_FINISH, _FALL, _COLLISION, waiting], _STEP
            )
            for square, hit, home in zip(squares, collided, arrived)
        ]
        return [Branch(1, squares, rewards)]

    return rules


class GridView:
    """What a player sees of a game on a grid; `grid_view` says what that is."""

    def __init__(self, game: gt.StochasticGame, distance: int) -> None:
        board = getattr(game, "board", None)
        if board is None:
            raise gt.InputError("A grid view needs a game that is played on a board.")
        self.distance = reach = inputs.whole_number(distance, "The vision distance", 0)
        require_memory((2 * reach + 1) ** 2 * game.n_states, f"A vision distance of {reach}")
        self._positions = dict(zip(game.states, board.positions.tolist()))
        self._goals = [
            [cell for cell, mark in board.marks.items() if mark in ("goal", f"goal {player}")]
            for player in range(game.n_players)
        ]
        terrain = np.full(board.shape, FLOOR)
        for cell, mark in board.marks.items():
            if mark in ("wall", "pit"):
                terrain[cell] = WALL if mark == "wall" else PIT
        self._terrain = np.pad(terrain, reach, constant_values=WALL)

    def __call__(self, state: Hashable, player: int) -> tuple[str, Cell]:
        if state not in self._positions:
            raise gt.InputError(f"{state!r} is not a state of the game that this view is for.")
        cells, width = self._positions[state], 2 * self.distance + 1
        row, column = cells[player]
        seen = self._terrain[row : row + width, column : column + width].tolist()
        for other, (other_row, other_column) in enumerate(cells):
            down, right = other_row - row, other_column - column
            if other != player and max(abs(down), abs(right)) <= self.distance:
                seen[self.distance + down][self.distance + right] = _OTHER_AGENT
        ways = [(goal[0] - row, goal[1] - column) for goal in self._goals[player]]
        down, right = min(ways, key=lambda way: abs(way[0]) + abs(way[1]), default=(0, 0))
        return "/".join(map("".join, seen)), (int(np.sign(down)), int(np.sign(right)))


def grid_view(game: gt.StochasticGame, distance: int = 1) -> GridView:
    """A function `observe(state, player)` whose values mean the same on every board.

    It gives a map of the squares up to `distance` rows and columns away, on which the outside is
    wall and another agent is "@", and the signs of the (row, column) step to the nearest goal.

    >>> grid_view(path_finding(), 1)((2, 0, 1, 1), 0)
    ('#.@/#../###', (-1, 1))
    """
    return GridView(game, distance)


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("grid-world", grid_world), gt.Recipe("path-finding", path_finding)]
