"""A two-player game as a grid, with a pair of payoffs or one number in each cell."""

import logging
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import grid_cells, grid_doubts, labels, numerals
from gtsolve.formats.grid_outline import Outline, outline
from gtsolve.formats.pages import Column, Page
from gtsolve.formats.readers import Hints, option
from gtsolve.formats.sheet import Sheet, column_name, is_pair, place
from gtsolve.games import StageGame

_log = logging.getLogger(__name__)


def game(sheet: Sheet, hints: Hints) -> StageGame:
    found = outline(sheet, hints.labels)
    grid_doubts.refuse_repeated_header(found)
    if hints.labels is None:
        grid_doubts.refuse_long_table(found)
    body = found.body
    columns = body.filled_columns()
    row_labels: Sequence[Any] = range(len(body))
    corner = columns[0] - 1
    if found.has_row_labels:
        corner = columns.pop(0)
        names = body.edge(corner)
        row_labels = _distinct(names, lambda index: place(body[index].number, corner))
    if not columns:
        raise InputError(f"{place(body[0].number, corner + 1)} is empty, but needs a payoff.")
    cells = body.cells(columns)
    if hints.labels is None:
        grid_doubts.refuse_unclear_labels(found, cells, columns)
    if hints.pairs is None:
        grid_doubts.refuse_unclear_pairs(found, cells, columns)

    def where(index: int) -> str:
        return place(body[index // len(columns)].number, columns[index % len(columns)])

    may_split = hints.pairs or (hints.pairs is None and found.has_row_labels and len(columns) > 2)
    named, is_split = _column_labels(found, corner, columns, may_split)
    if is_split:
        numbers = numerals.parse(cells, where, hints.mark).reshape(-1, 2)
    else:
        numbers = grid_cells.payoffs(cells.ravel(), where, hints, sheet.separator)
    is_zero_sum = numbers.shape[1] == 1 and not hints.pairs
    if hints.pairs and numbers.shape[1] == 1 and (named or len(columns) % 2):
        raise InputError(
            f"{where(0)} is one number, so {option('pairs', True)} needs two columns for each "
            "action of the column player."
        )
    payoffs = _by_player(numbers.reshape(len(body), -1), is_zero_sum)
    actions = [row_labels, named or range(payoffs.shape[-1])]
    grid_doubts.refuse_margin(payoffs[0], actions[0], f"Row {body[-1].number}")
    grid_doubts.refuse_margin(payoffs[0].T, actions[1], f"Column {columns[-1] + 1}")
    _log.info("\n".join(_reading(found, columns, is_zero_sum)))
    return StageGame(payoffs, players=found.players, actions=actions, title=found.title)


def _by_player(rows: NDArray[Any], is_zero_sum: bool) -> NDArray[Any]:
    if not is_zero_sum:
        return rows.reshape(len(rows), -1, 2).transpose(2, 0, 1)
    payoffs = np.array([rows, rows])
    np.subtract(0, rows, out=payoffs[1])  # unlike negation, this gives no -0.0
    return payoffs


def _reading(found: Outline, columns: list[int], is_zero_sum: bool) -> Iterator[str]:
    """What was taken for payoffs and for labels, and what would change a doubtful choice."""
    header, top, bottom = found.header, found.body[0], found.body[-1]
    block = f"{column_name(columns[0])}{top.number}:{column_name(columns[-1])}{bottom.number}"
    sides = [f"row {header.number}"] if header else []
    sides += [f"column {column_name(top.start)}"] * found.has_row_labels
    yield (
        f"Read {block} as {'the payoffs of a zero-sum game' if is_zero_sum else 'pairs of payoffs'}"
        f", with {'labels in ' + ' and '.join(sides) if sides else 'no labels'}."
    )
    if is_zero_sum and not (header and found.has_row_labels):
        yield f"If some are labels, say whose: {option('labels', 'both')}, 'rows' or 'columns'."
    if is_zero_sum and not header and len(columns) > 2 and not len(columns) % 2:
        yield f"If every two columns are a pair, give {option('pairs', True)}."
    if is_zero_sum and any(is_pair(cell.replace(".", ",")) for cell in top.cells[columns[0] :]):
        yield "If you typed pairs such as 3,2 and they became decimals, retype them as (3, 2)."


def _column_labels(
    found: Outline, corner: int, columns: list[int], may_split: bool
) -> tuple[Sequence[Any], bool]:
    """The labels, and whether each has two columns, as unquoted pairs or merged cells do."""
    header, top = found.header, found.body[0].number
    if header is None:
        return [], False
    named = [column for column, cell in enumerate(header.cells) if cell]
    # R and others leave out the corner, so that the labels start over the row labels.
    is_packed = header.start == corner and len(header.cells) - corner == len(named)
    suits = len(columns) == len(named) or (may_split and len(columns) == 2 * len(named))
    lacks_corner = is_packed and suits and "\\" not in header.filled[0]
    if not lacks_corner:
        named = named[bisect_right(named, corner) :]
    texts = [header.cells[column] for column in named]
    if may_split and not lacks_corner and len(named) == len(columns) and texts[::2] == texts[1::2]:
        named, texts = named[::2], texts[::2]
    is_halved = 2 * len(named) == len(columns)
    if not (lacks_corner or (may_split and is_halved) or named == columns):
        column = min(set(named) ^ set(columns))
        if column not in columns:
            raise InputError(f"{place(top, column)} is empty, but needs a payoff.")
        row = next(row for row in found.body if any(row.cells[column : column + 1]))
        advice = "If a cell holds the separator, put it in quotes."
        if is_halved:
            advice = f"If every two columns are a pair, give {option('pairs', True)}."
        raise InputError(
            f"{place(row.number, column)} is {row.cells[column][:60]!r}, but row {header.number} "
            f"has no label for that column. {advice}"
        )
    return _distinct(texts, lambda index: place(header.number, named[index])), is_halved


def _distinct(texts: list[str], where: numerals.Place) -> Sequence[Any]:
    """The labels of one player's actions."""
    if not all(texts) or len(set(texts)) < len(texts):
        seen = set()
        for index, label in enumerate(texts):
            if not label:
                raise InputError(f"{where(index)} is empty, but needs a label.")
            if label in seen:
                raise InputError(f"{where(index)} repeats the label {label!r}.")
            seen.add(label)
    return labels.restored(texts)


def fits(game: StageGame) -> bool:
    """Whether a grid can hold the game. Its corner parts the players' names with a backslash."""
    return game.n_players == 2 and "\\" not in "".join(game.players)


def page(game: StageGame) -> Page:
    if not fits(game):
        raise InputError(
            "A grid needs two players, with no backslash in their names. Give layout='long'."
        )
    row_labels, column_labels = labels.spelled_actions(game.players, game.actions)
    head = [[f"# {title}"]] if (title := labels.one_line(game.title)) else []
    head.append([" \\ ".join(labels.spelled(game.players, "players")), *column_labels])
    pairs = Column(*numerals.spell_all(np.moveaxis(numerals.payoffs_of(game), 0, -1)))
    return head, [Column.of(row_labels), pairs]
