"""What all games on a grid share: moves, walls, states, collisions and the table of outcomes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.games import END, Board, Dynamics
from gtsolve.games.board import Cell
from gtsolve.limits import require_memory

Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

COMPASS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1), "stand": (0, 0)}
FOUR_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
FIVE_MOVES = {"stay": (0, 0), **FOUR_MOVES}
NO_WAY = -1

_BLOCK = 2**15  # joint actions worked out at once, few enough to stay in the processor's cache


class Grid:
    """A board whose open squares are numbered row by row.

    `squares[square]` is a (row, column) and `number[row, column]` its square.
    `target[square, action]` is where a move leads; one into a wall or off the board goes nowhere.
    """

    def __init__(
        self, shape: tuple[int, int], moves: Mapping[str, Cell], walls: Iterable[Cell] = ()
    ) -> None:
        self.shape = shape
        self.moves: Mapping[Any, Cell] = moves
        is_open = np.ones(shape, bool)
        for wall in walls:
            is_open[wall] = False
        self.squares = np.argwhere(is_open)
        self.size = len(self.squares)
        self.number = _numbered(is_open)
        aimed: Indices = self.squares[:, None] + np.array(list(moves.values()), int)
        found = np.pad(self.number, 1, constant_values=END)[aimed[..., 0] + 1, aimed[..., 1] + 1]
        self.can_move = found != END
        self.target = np.where(self.can_move, found, np.arange(self.size)[:, None])

    def action(self, label: str) -> int:
        return list(self.moves).index(label)

    def aim(self, squares: Sequence[Indices], actions: Sequence[Indices]) -> list[Indices]:
        """Where each player's action leads, if nobody is in the way."""
        return [self.target[square, action] for square, action in zip(squares, actions)]

    def placements(self, players: int) -> tuple[Indices, ...]:
        """Each player's square, as arrays that broadcast to every way of placing them all."""
        return np.indices((self.size,) * players, sparse=True)

    def distance(self, squares: Any, others: Any) -> Indices:
        """The number of rows and of columns between squares, along a last axis."""
        return np.abs(self.squares[squares] - self.squares[others])

    def walk(self, goals: Iterable[int]) -> Indices:
        """The fewest moves from each square to one of `goals`, or `NO_WAY`."""
        neighbours, steps = self.target.tolist(), [NO_WAY] * self.size
        reached = list(goals)
        for square in reached:
            steps[square] = 0
        for square in reached:  # the list grows as squares are reached
            for neighbour in neighbours[square]:
                if steps[neighbour] == NO_WAY:
                    steps[neighbour] = steps[square] + 1
                    reached.append(neighbour)
        return np.array(steps)


class Branch(NamedTuple):
    """One way in which chance may fall. Each field is a number, or has an entry for each move."""

    probability: Any
    state: Sequence[Any]
    rewards: Sequence[Any]
    ends: Any = False


Rules = Callable[[Sequence[Indices], Sequence[Indices]], Sequence[Branch]]
"""From the parts of many states, and each player's action in them, to what may follow."""


def apart(squares: Sequence[Indices]) -> Mask:
    """Whether no two players share a square."""
    distinct = np.ones(np.broadcast_shapes(*map(np.shape, squares)), bool)
    for one, other in combinations(squares, 2):
        distinct &= one != other
    return distinct


def bounce(
    origins: Sequence[Indices], targets: Sequence[Indices], shared: Sequence[int] = ()
) -> tuple[list[Indices], list[Mask]]:
    """Where players end up, and who collided, if those that meet on a square go back.

    One that goes back may hit a third, who goes back too. Players may swap squares, and may meet
    on the `shared` ones.
    """
    squares = list(targets)
    collided = [np.zeros(len(origin), bool) for origin in origins]
    for _ in range(len(squares) - 1):
        for one, other in combinations(range(len(squares)), 2):
            meet = (squares[one] == squares[other]) & ~np.isin(squares[one], shared)
            collided[one] |= meet
            collided[other] |= meet
        squares = [np.where(*each) for each in zip(collided, origins, targets)]
    return squares, collided


def require_room(title: str, placements: float, joint_actions: float, players: int) -> None:
    """Refuse a game that cannot fit, given its combinations of parts and its joint actions."""
    require_memory(8 * placements + joint_actions * (48 + 8 * players), title)


def grid_game(
    grid: Grid,
    exists: Mask,
    rules: Rules,
    *,
    players: Sequence[str],
    starts: Sequence[Sequence[int]],
    marks: Mapping[Cell, str],
    over: Mask | None = None,
    legal: Sequence[Mask] | None = None,
    actions: Sequence[Sequence[str]] | None = None,
    ball: bool = False,
    **details: Any,
) -> gt.StochasticGame:
    """The game that `rules` describe.

    A state's parts are each player's square and then any other numbers; its label has a row and a
    column in place of each square.

    Parameters
    ----------
    exists: for each combination of parts, whether it is a state. Any other ends the game.
    starts: the parts of the equally likely first states; if none, all that are not terminal.
    over: for each combination of parts, whether it is terminal.
    legal: for each player, booleans by square and move. By default all moves are legal.
    actions: for each player, the only moves that it has, in the grid's order.
    ball: whether the last part says who has a ball.
    details: as for `StochasticGame`.
    """
    parts, index = np.nonzero(exists), _numbered(exists)
    squares, others = parts[: len(players)], parts[len(players) :]
    actions = actions or [list(grid.moves)] * len(players)
    owned = [np.isin(list(grid.moves), labels) for labels in actions]
    legal = legal or [np.ones_like(grid.can_move)] * len(players)
    masks = [(mask & own)[square] for mask, own, square in zip(legal, owned, squares)]
    terminal = None
    if over is not None:
        rules, terminal = partial(_stopping, rules, over), over[parts]
        for mask in masks:
            mask[terminal] &= mask[terminal].cumsum(axis=1) == 1
    labels = np.column_stack([*(grid.squares[each] for each in squares), *others]).astype(np.int32)
    positions = labels[:, : 2 * len(players)].reshape(len(labels), -1, 2)
    start = None
    if starts:
        start = np.bincount(index[*np.transpose(starts)], minlength=len(labels)) / len(starts)
    return gt.StochasticGame(
        _tabulate(rules, parts, index, masks),
        [mask[:, own] for mask, own in zip(masks, owned)],
        start=start,
        terminal=terminal,
        states=labels,
        players=players,
        actions=actions,
        board=Board(grid.shape, positions, grid.moves, marks, labels[:, -1] if ball else None),
        **details,
    )


def _stopping(
    rules: Rules, over: Mask, state: Sequence[Indices], actions: Sequence[Indices]
) -> list[Branch]:
    """`rules`, except that a terminal state pays nothing and ends the game."""
    stops = over[*state]
    return [
        Branch(chance, after, [np.where(stops, 0, each) for each in rewards], ends | stops)
        for chance, after, rewards, ends in rules(state, actions)
    ]


def _numbered(chosen: Mask) -> Indices:
    numbers = np.full(chosen.shape, END, np.int32)
    numbers[chosen] = np.arange(np.count_nonzero(chosen))
    return numbers


def _tabulate(
    rules: Rules, parts: Sequence[Indices], index: Indices, legal: Sequence[Mask]
) -> Dynamics:
    """Apply the rules to every joint action, a block of states at a time."""
    ends = np.cumsum(np.prod([mask.sum(axis=1) for mask in legal], axis=0))
    cells = int(ends[-1])
    starts = np.zeros(cells + 1, np.int64)
    columns: list[NDArray[Any]] = []
    firsts = np.unique(np.searchsorted(ends, np.arange(0, cells, _BLOCK), "right"))
    done = 0
    for first, stop in pairwise([*firsts, len(ends)]):
        states, actions = _joint_actions(np.arange(first, stop), legal)
        branches = rules([part[states] for part in parts], actions)
        if not columns:  # room for the most that there can be; pages never written cost nothing
            room = cells * len(branches)
            columns = [np.empty(room, np.int32), np.empty(room), np.empty((room, len(legal)))]
        sizes, *outcomes = _merged(branches, index, len(states))
        starts[done + 1 :][: len(sizes)] = starts[done] + np.cumsum(sizes)
        for column, values in zip(columns, outcomes):
            column[starts[done] :][: len(values)] = values
        done += len(sizes)
    return Dynamics(starts, *(column[: starts[-1]] for column in columns))


def _joint_actions(states: Indices, legal: Sequence[Mask]) -> tuple[Indices, list[Indices]]:
    """The state and each player's action, for every legal joint action in these states."""
    actions: list[Indices] = []
    for mask in legal:
        earlier, action = np.nonzero(mask.take(states, axis=0))
        states, actions = states[earlier], [*(each[earlier] for each in actions), action]
    return states, actions


def _merged(branches: Sequence[Branch], index: Indices, cells: int) -> list[NDArray[Any]]:
    """Each cell's number of distinct outcomes, and their next states, chances and rewards."""
    after = np.empty((len(branches), cells), np.int32)
    chances = np.empty(after.shape)
    rewards = np.empty((len(branches[0].rewards), *after.shape))
    for new, branch in enumerate(branches):
        after[new] = np.where(branch.ends, END, index[*branch.state])
        chances[new] = branch.probability
        for player, reward in enumerate(branch.rewards):
            rewards[player, new] = reward
        for old in range(new):
            same = (after[old] == after[new]) & (rewards[:, old] == rewards[:, new]).all(axis=0)
            moved = chances[new] * same
            chances[old] += moved
            chances[new] -= moved
    possible = chances > 0
    cell, kept = np.divmod(np.flatnonzero(possible.T), len(branches))
    flat = kept * cells + cell
    paid = rewards.reshape(len(rewards), -1).take(flat, axis=1).T
    return [possible.sum(axis=0), after.take(flat), chances.take(flat), paid]
