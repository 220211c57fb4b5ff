"""An episode played back, in a terminal or as an animated GIF."""

import sys
import time
from collections.abc import Hashable, Iterable, Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np

from gtsolve import text
from gtsolve.atomic import replacing
from gtsolve.errors import InputError
from gtsolve.games import Board, StochasticGame, Transition, Transitions
from gtsolve.games.board import Cell
from gtsolve.limits import require_memory
from gtsolve.paths import destination
from gtsolve.plots.board import Canvas, board_of, colour, extent, letters, new_boards, owner_of
from gtsolve.plots.figures import plain

_TERRAIN = {None: " . ", "wall": "###", "pit": "( )", "barrier": "~.~", "goal": "[ ]"}
_CLEAR_SCREEN = "\x1b[H\x1b[J"
_DOTS_PER_INCH = 80
_BYTES_PER_DOT = 5  # four for its colour, and one for its place in the palette
_CLOSING_FRAMES = 3
_SHORTEST_DELAY, _LONGEST_DELAY = 0.02, 60


class _Frame(NamedTuple):
    state: int
    actions: Sequence[Hashable]
    """What the players choose there, if play goes on."""
    heading: str
    caption: str


def replay(game: StochasticGame, episode: Iterable[Transition], delay: float = 0.7) -> None:
    """Print an episode, such as one from `gtsolve.episode`, with a board for each step.

    In a terminal each board replaces the last after `delay` seconds. A player is a capital letter,
    with * if it has the ball. [a] is A's goal, [ ] anyone's, ### a wall, ( ) a pit, ~.~ a barrier.
    """
    frames, is_live = _frames(game, episode, delay), sys.stdout.isatty()
    for number, frame in enumerate(frames):
        if number and is_live:
            time.sleep(delay)
        lines = [frame.heading, *_board_lines(game, frame.state), frame.caption]
        print(_CLEAR_SCREEN * is_live + "\n".join(lines), end="\n\n", flush=True)


def save_replay(
    game: StochasticGame,
    episode: Iterable[Transition],
    path: str | PathLike[str],
    delay: float = 0.7,
) -> None:
    """Write an episode as an animated GIF that shows each step for `delay` seconds."""
    from matplotlib.animation import PillowWriter

    frames, file = _frames(game, episode, delay), destination(path, [".gif"])
    figure, (canvas,) = new_boards(game, 1, margin=1.0)
    dots = np.prod(figure.get_size_inches() * _DOTS_PER_INCH)
    require_memory(_BYTES_PER_DOT * dots * len(frames), f"A GIF of {len(frames):,} frames")
    heading, caption = figure.suptitle(" ", fontweight="bold"), figure.supxlabel(" \n ", size=10)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # or the board would shift as the captions change
    scenery = set(canvas.axes.get_children())
    writer = PillowWriter(fps=1 / delay)  # type: ignore[arg-type]
    with replacing(file) as draft, writer.saving(figure, draft, _DOTS_PER_INCH):
        for frame in frames + frames[-1:] * (_CLOSING_FRAMES - 1):
            heading.set_text(plain(frame.heading, 60))
            caption.set_text("\n".join(plain(line, 70) for line in frame.caption.split("\n")))
            _draw_players(canvas, frame)
            writer.grab_frame()
            for artist in set(canvas.axes.get_children()) - scenery:
                artist.remove()


def _frames(game: StochasticGame, episode: Iterable[Transition], delay: float) -> list[_Frame]:
    """One for each step, and one for the result.

    A move that ends the game may lead to no state, and then the result shows that move again.
    """
    board_of(game)
    if not _SHORTEST_DELAY <= delay <= _LONGEST_DELAY:
        raise InputError(
            f"delay must be from {_SHORTEST_DELAY} to {_LONGEST_DELAY} seconds, not {delay!r}."
        )
    moves, frames = Transitions(episode, actions=game.actions).steps, []
    for number, move in enumerate(moves, start=1):
        paid = f"Rewards: {_by_player(game, move.rewards)}" if any(move.rewards) else ""
        caption = f"{_by_player(game, move.actions, ' plays ')}\n{paid}".strip()
        heading = f"Step {number} of {len(moves)}"
        frames.append(_Frame(game.index(move.state), move.actions, heading, caption))
    returns = f"Returns: {_by_player(game, np.sum([move.rewards for move in moves], axis=0))}"
    steps = text.count(len(moves), "step")
    if (state := _last_state(game, moves[-1])) is None:
        caption = f"{_by_player(game, moves[-1].actions, ' played ')}\n{returns}"
        return [*frames, frames[-1]._replace(heading=f"Over after {steps}", caption=caption)]
    last = game.index(state)
    ending = "Over" if game.terminal[last] else "Cut off"
    return [*frames, _Frame(last, (), f"{ending} after {steps}", returns)]


def _last_state(game: StochasticGame, move: Transition) -> Hashable | None:
    """Where a move led. An episode names no terminal state, but the rules may leave no doubt."""
    if move.next_state is not None:
        return move.next_state
    outcomes = game.outcomes(move.state, move.actions)
    return outcomes[0].state if len(outcomes) == 1 else None


def _by_player(game: StochasticGame, values: Iterable[object], link: str = " ") -> str:
    pairs = zip(game.players, values)
    return ", ".join(f"{text.show(player)}{link}{text.show(value)}" for player, value in pairs)


def _board_lines(game: StochasticGame, state: int) -> list[str]:
    board, names = board_of(game), letters(game)
    rows, columns = extent(board)
    cells = {
        (row, column): _terrain(board, (row, column), names) for row in rows for column in columns
    }
    for player, (row, column) in enumerate(board.positions[state].tolist()):
        left, _, right = tuple(cells[row, column])
        has_ball = board.holder is not None and board.holder[state] == player
        cells[row, column] = left + names[player] + ("*" if has_ball else right)
    return ["".join(cells[row, column] for column in columns).rstrip() for row in rows]


def _terrain(board: Board, cell: Cell, names: Sequence[str]) -> str:
    mark = board.marks.get(cell)
    if mark and (owner := owner_of(mark, len(names))) is not None:
        return f"[{names[owner].lower()}]"
    is_inside = all(0 <= each < size for each, size in zip(cell, board.shape))
    return _TERRAIN.get(mark, " ? ") if mark or is_inside else "   "


def _draw_players(canvas: Canvas, frame: _Frame) -> None:
    board = canvas.board
    for player, (row, column) in enumerate(board.positions[frame.state].tolist()):
        if frame.actions and any(move := board.moves.get(frame.actions[player], (0, 0))):
            canvas.arrow((row, column), move, 0.85, 0.08, colour(player))
        canvas.disc(row, column, 0.58, colour(player))
        canvas.write(row, column, canvas.letters[player], 0.3, color="white", weight="bold")
        if board.holder is not None and board.holder[frame.state] == player:
            canvas.disc(row + 0.24, column + 0.24, 0.24, "white", mec="black", mew=1.5, zorder=7)
