"""A game's board, and a policy drawn on it."""

from collections.abc import Hashable, Iterator, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import END, Board, Policy, StochasticGame
from gtsolve.games.board import Cell
from gtsolve.learning import likeliest_path
from gtsolve.planning.policies import as_policy
from gtsolve.plots.figures import BLUE, GREEN, GREY, ORANGE, RED, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = (BLUE, RED, GREEN, "#cc79a7", ORANGE, "#56b4e9")
_OFF_PATH, _OFF_PATH_INK, _LINES, _WALL = "#eeeeee", "#8c8c8c", "#bbbbbb", "#3a3a3a"
_FLOOR = (None, "barrier")
_CELL_INCHES, _LEAST_INCHES, _MOST_INCHES = 0.95, 3.8, 12.0
_MOST_CELLS = 20_000
"""A cell of so large a board is about a dozen dots wide, and its arrows cannot be made out."""
_LEAST_SHOWN = 0.02
"""The least probability that gets an arrow."""
_LEAST_LEGIBLE = 5.0
"""In points. Smaller numbers are left out."""


class Canvas:
    """Axes with a board on them. A cell (row, column) is the unit square round x=column, y=row."""

    def __init__(self, axes: Any, game: StochasticGame, inches: float) -> None:
        self.axes, self.board, self.letters = axes, board_of(game), letters(game)
        self.points = 72 * inches
        """The side of a cell, which text and markers are sized by."""
        rows, columns = self.board.shape
        axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, color=_LINES, lw=0.8)
        axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, color=_LINES, lw=0.8)
        for cell, mark in self.board.marks.items():
            self._draw_mark(cell, mark)
        down, across = extent(self.board)
        axes.set(xlim=(across.start - 0.55, across.stop - 0.45), aspect="equal")
        axes.set_ylim(down.stop - 0.45, down.start - 0.55)
        axes.set_axis_off()

    def square(self, cell: Cell, side: float = 1, **style: Any) -> None:
        from matplotlib.patches import Rectangle

        self.axes.add_artist(
            Rectangle((cell[1] - side / 2, cell[0] - side / 2), side, side, **style)
        )

    def write(self, row: float, column: float, words: str, size: float, **style: Any) -> None:
        """Text whose height is `size` of a cell's."""
        if (points := size * self.points) >= _LEAST_LEGIBLE:
            style = {"ha": "center", "va": "center_baseline", "zorder": 6} | style
            self.axes.text(column, row, words, size=points, **style)

    def disc(self, row: float, column: float, size: float, ink: str, **style: Any) -> None:
        style = {"mew": 0, "zorder": 5} | style
        self.axes.plot(column, row, "o", ms=size * self.points, mfc=ink, **style)

    def arrow(self, cell: Cell, move: Cell, length: float, width: float, ink: str) -> None:
        from matplotlib.patches import FancyArrow

        head = {"head_width": 3 * width, "head_length": min(2.5 * width, length)}
        style: Any = head | {"length_includes_head": True, "color": ink, "lw": 0, "zorder": 4}
        step = length * move[1], length * move[0]
        self.axes.add_artist(FancyArrow(cell[1], cell[0], *step, width=width, **style))

    def _draw_mark(self, cell: Cell, mark: str) -> None:
        row, column = cell
        if mark == "wall":
            self.square(cell, color=_WALL, lw=0, zorder=2)
        elif mark == "barrier":
            self.axes.hlines(row - 0.5, column - 0.5, column + 0.5, _WALL, "dotted", lw=4)
        else:
            owner = owner_of(mark, len(self.letters))
            ink = colour(owner) if owner is not None else ORANGE if mark == "goal" else _WALL
            self.square(cell, 0.92, fill=False, edgecolor=ink, lw=self.points / 40, zorder=2)
            self.square(cell, 0.92, color=ink, alpha=0.35 if mark == "pit" else 0.13, lw=0)
            name = plain(mark, 8) if owner is None else f"goal {self.letters[owner]}"
            self.write(row + 0.36, column + 0.43, name, 0.11, color=ink, ha="right")


def board_of(game: Any) -> Board:
    if (board := getattr(game, "board", None)) is None:
        raise InputError("This picture needs a game that is played on a board, such as soccer.")
    return board


def extent(board: Board) -> tuple[range, range]:
    """The rows and the columns, with any marks that lie outside."""
    cells = np.array([(0, 0), np.subtract(board.shape, 1), *board.marks])
    rows, columns = map(range, cells.min(axis=0), cells.max(axis=0) + 1)
    return rows, columns


def owner_of(mark: str, players: int) -> int | None:
    """The player whose goal this mark is, if it is one player's."""
    return next((player for player in range(players) if mark == f"goal {player}"), None)


def colour(player: int) -> str:
    return _COLOURS[player % len(_COLOURS)]


def letters(game: StochasticGame) -> list[str]:
    """A capital for each player: its initial, if those tell all of them apart."""
    initials = [name[:1].upper() for name in game.players]
    if len(set(initials) & set(ascii_uppercase)) == game.n_players:
        return initials
    return [ascii_uppercase[player % len(ascii_uppercase)] for player in range(game.n_players)]


def new_boards(game: StochasticGame, panels: int, margin: float) -> tuple["Figure", list[Canvas]]:
    """Boards side by side, with `margin` inches of height to spare for captions."""
    rows, columns = map(len, extent(board_of(game)))
    if rows * columns > _MOST_CELLS:
        raise InputError(f"A picture holds up to {_MOST_CELLS:,} cells, not {rows}x{columns}.")
    inches = min(max(_CELL_INCHES, _LEAST_INCHES / columns), _MOST_INCHES / max(rows, columns), 1.4)
    size = max(columns * inches, _LEAST_INCHES) + 0.3, rows * inches + margin
    figure, row = new_figure(panels, size)
    return figure, [Canvas(axes, game, inches) for axes in row]


def plot_policy(game: StochasticGame, policy: Any, start: Hashable | None = None) -> "Figure":
    """Each player's move probabilities in each cell, for any policy that `evaluate` takes.

    The likeliest path from the state `start` is numbered, and cells off it are grey. A cell shows
    the policy with the other players where they stand on that path, at the step when the player
    is first there or, for a grey cell, could first be there. A dot stands for staying put.
    """
    board = board_of(game)
    policy = as_policy(game, policy)
    if policy.horizon:
        raise InputError("A policy that depends on the time cannot be drawn on one board.")
    path = likeliest_path(game, policy, None if start is None else game.index(start))
    ending = "ends the game" if path[-1] == END else "goes round for ever"
    figure, canvases = new_boards(game, game.n_players, margin=1.1)
    figure.suptitle(plain(game.title or "Policy"), fontweight="bold")
    ball = "" if board.holder is None else " ● marks who gets the ball."
    figure.supxlabel(f"The likeliest path, numbered from 0, {ending}.{ball}", size=9, color=GREY)
    for player, canvas in enumerate(canvases):
        canvas.axes.set_title(plain(game.players[player]), color=colour(player))
        _draw_policy(canvas, game, policy, player, path[:-1])
        _number_steps(canvas, player, path[:-1])
    return figure


def _draw_policy(
    canvas: Canvas, game: StochasticGame, policy: Policy, player: int, path: Sequence[int]
) -> None:
    board = canvas.board
    visited = set(map(tuple, board.positions[path, player].tolist()))
    for row, column in np.ndindex(board.shape):
        if (row, column) not in visited and board.marks.get((row, column)) in _FLOOR:
            canvas.square((row, column), color=_OFF_PATH, lw=0, zorder=0)
    for cell, state in states_shown(game, player, path).items():
        ink = colour(player) if cell in visited else _OFF_PATH_INK
        for action, chance in zip(game.actions[player], policy.strategies[player][state]):
            if chance >= _LEAST_SHOWN:
                _draw_move(canvas, cell, board.moves.get(action, (0, 0)), chance, ink)


def states_shown(game: StochasticGame, player: int, path: Sequence[int]) -> dict[Cell, int]:
    """For each cell where `player` can have a move to make, the state whose strategy it shows."""
    board, shown = board_of(game), dict[Cell, int]()
    origin = board.positions[path[0], player]
    lateness: dict[Cell, float] = {}
    for step, state in _variants(game, player, path):
        row, column = position = board.positions[state, player].tolist()
        late = -np.inf if state == path[step] else abs(step - np.abs(position - origin).sum())
        if late < lateness.get((row, column), np.inf):
            lateness[row, column], shown[row, column] = late, state
    return shown


def _variants(game: StochasticGame, player: int, path: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each step of the path, with the states that look the same but for where `player` stands."""
    board = board_of(game)
    rest = np.delete(board.positions, player, axis=1).reshape(game.n_states, -1)
    if board.holder is not None:
        rest = np.column_stack([rest, board.holder])
    for step, state in enumerate(path):
        alike = np.flatnonzero((rest == rest[state]).all(axis=1) & ~game.terminal)
        # Alone on the board, a player has the same variants at every step.
        yield from ((step, each) for each in (alike.tolist() if rest.size or not step else [state]))


def _draw_move(canvas: Canvas, cell: Cell, move: Cell, chance: float, ink: str) -> None:
    down, right = move
    if down or right:
        canvas.arrow(cell, move, 0.22 + 0.2 * chance, 0.015 + 0.045 * chance, ink)
    else:
        canvas.disc(*cell, 0.27, ink)
        ink = "white"
    if chance <= 1 - _LEAST_SHOWN:
        # Each number lies clockwise of its arrow, so that the four of them never meet.
        row, column = cell[0] + 0.3 * down + 0.14 * right, cell[1] + 0.3 * right - 0.19 * down
        canvas.write(row, column, f"{chance:.2f}".lstrip("0"), 0.12, color=ink)


def _number_steps(canvas: Canvas, player: int, path: Sequence[int]) -> None:
    """The steps at which the player stands in a cell, and opposite them those of the others."""
    board = canvas.board
    holders = [None if board.holder is None else board.holder[state] for state in path]
    for each in range(board.positions.shape[1]):
        steps: dict[Cell, list[str]] = {}
        for step, state in enumerate(path):
            row, column = board.positions[state, each].tolist()
            ball = "●" if holders[step] == each and (not step or holders[step - 1] != each) else ""
            steps.setdefault((row, column), []).append(f"{step}{ball}")
        for (row, column), numbers in steps.items():
            words = ",".join(numbers) if len(numbers) < 3 else f"{numbers[0]},…"
            if each == player:
                style = {"weight": "bold", "ha": "left", "color": colour(each)}
                canvas.write(row - 0.37, column - 0.44, words, 0.14, **style)
            else:
                lift = 0.13 * (each - (each > player))
                words = f"{canvas.letters[each]}{words}"
                canvas.write(
                    row - 0.37 + lift, column + 0.44, words, 0.11, color=colour(each), ha="right"
                )
