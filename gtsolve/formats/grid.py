"""A two-player game as a grid, with a pair of payoffs or one number in each cell."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import labels, numerals
from gtsolve.formats.grid_outline import Outline, outline
from gtsolve.formats.numerals import Place
from gtsolve.formats.readers import option
from gtsolve.formats.sheet import Sheet, place, rectangle
from gtsolve.games import StageGame

_PAIR_OR_NUMBER = re.compile(r"[-+]?(\d[\d ]*,\d+|\d{1,3}\.\d{3},\d+|\d{1,3},\d{3}\.\d+)")
_NUMBER_WITH_COMMA = re.compile(r"[-+]?(\d[\d. ]*,0\d[\d.]*|\d{1,3}(,\d{3}){2,}(\.\d+)?)")
_BRACKETS = ("()", "[]", "{}")


def game(sheet: Sheet, mark: str | None) -> StageGame:
    found = outline(sheet)
    body = found.body
    cells = rectangle(body, max(len(row.cells) for row in body))
    columns = np.flatnonzero((cells != "").any(axis=0)).tolist()
    row_labels: Sequence[Any] = range(len(body))
    corner = columns[0] - 1
    if found.has_row_labels:
        corner = columns.pop(0)
        row_labels = _distinct([(row.cells[corner], row.number, corner) for row in body])
    column_labels, is_split = _column_labels(found, corner, columns)

    def where(index: int) -> str:
        return place(body[index // len(columns)].number, columns[index % len(columns)])

    texts = cells[:, columns].ravel().tolist()
    if is_split:
        payoffs = numerals.parse(texts, where, mark)
    else:
        payoffs = _payoffs(texts, where, mark, sheet.separator)
    payoffs = np.moveaxis(payoffs.reshape(len(body), len(column_labels), 2), -1, 0)
    _refuse_totals(payoffs[0], row_labels, f"Row {body[-1].number}")
    _refuse_totals(payoffs[0].T, column_labels, f"Column {columns[-1] + 1}")
    actions = [row_labels, column_labels]
    return StageGame(payoffs, players=found.players, actions=actions, title=found.title)


def _column_labels(found: Outline, corner: int, columns: list[int]) -> tuple[Sequence[Any], bool]:
    """The labels, and whether each has two columns, as unquoted pairs or merged cells do."""
    header, top = found.header, found.body[0].number
    if not columns:
        raise InputError(f"{place(top, corner + 1)} is empty, but needs a payoff.")
    if header is None:
        return range(len(columns)), False
    named = [(cell, header.number, column) for column, cell in enumerate(header.cells) if cell]
    # R and others leave out the corner, so that the labels start over the row labels.
    shifted = header.start == corner and len(header.cells[corner:]) == len(named) == len(columns)
    if shifted and "\\" not in named[0][0]:
        return _distinct(named), False
    named = [entry for entry in named if entry[-1] > corner]
    if found.has_row_labels and 2 * len(named) == len(columns) > 2:
        return _distinct(named), True
    for column in sorted({entry[-1] for entry in named} ^ set(columns)):
        if column not in columns:
            raise InputError(f"{place(top, column)} is empty, but needs a payoff.")
        row = next(row for row in found.body if any(row.cells[column : column + 1]))
        raise InputError(
            f"{place(row.number, column)} is {row.cells[column][:60]!r}, but row {header.number} "
            "has no label for that column. If a cell holds the separator, put it in quotes."
        )
    return _distinct(named), False


def _distinct(entries: list[tuple[str, int, int]]) -> Sequence[Any]:
    """The labels of (label, row, column) entries."""
    seen = set()
    for label, row, column in entries:
        if not label:
            raise InputError(f"{place(row, column)} is empty, but needs a label.")
        if label in seen:
            raise InputError(f"{place(row, column)} repeats the label {label!r}.")
        seen.add(label)
    return labels.restored([label for label, _, _ in entries])


def _payoffs(texts: list[str], where: Place, mark: str | None, separator: str) -> NDArray[Any]:
    """Both players' payoffs for each cell in turn."""
    parts = {}
    if re.search("[,;|\uff0c\uff1b]", "".join(texts)):
        parts = {text: _parts(text) for text in dict.fromkeys(texts)}
    if not _holds_pairs(parts, lambda text: where(texts.index(text)), mark, separator):
        won = numerals.parse(texts, where, mark)
        return np.stack([won, 0 - won], axis=-1)
    halves = list(chain.from_iterable(map(parts.__getitem__, texts)))
    return numerals.parse(halves, lambda index: f"{where(index // 2)} has a payoff that", mark)


def _parts(cell: str) -> tuple[str, ...]:
    """A cell cut at the likeliest mark between two payoffs."""
    tidy = _tidy(cell)
    if tidy[:1] + tidy[-1:] in _BRACKETS:
        tidy = tidy[1:-1]
    elif _NUMBER_WITH_COMMA.fullmatch(tidy):
        return (cell,)
    for between in (";", "|", ", ", ","):
        if between in tidy:
            return tuple(map(str.strip, tidy.split(between)))
    return (cell,)


def _holds_pairs(
    parts: dict[str, tuple[str, ...]], at: Callable[[str], str], mark: str | None, separator: str
) -> bool:
    """Whether the cells are pairs. `3,2` is one, unless the file shows decimal commas."""
    singles = [text for text, found in parts.items() if len(found) == 1]
    pairs = [text for text, found in parts.items() if len(found) > 1]
    if odd := next((text for text in pairs if len(parts[text]) > 2), None):
        raise InputError(
            f"{at(odd)} is {odd[:60]!r}, not a number or a pair. "
            "With decimal commas, write a pair as 1,5; 2."
        )
    either = next(filter(_reads_both_ways, pairs), None)
    if sure := next(filterfalse(_reads_both_ways, pairs), None):
        if either and (mark == "," or any("," in "".join(parts[text]) for text in pairs)):
            singles.append(either)
        if singles:
            raise _not_a_pair(singles[0], at(singles[0]), sure)
        return True
    if not either or mark:
        return bool(either) and mark == "." and not singles
    if singles and (separator != ";" or "." in "".join(singles)):
        raise InputError(
            f"{_not_a_pair(singles[0], at(singles[0]), either)} If every cell is one number, give "
            f"{option('decimal', 'comma')}, or {option('decimal', 'point')} if commas part "
            "thousands."
        )
    if not singles and separator == ";":
        raise InputError(
            f"{at(either)} is {either!r}, and every cell could be a pair or a number with a "
            f"decimal comma. Give {option('decimal', 'point')} for pairs, or "
            f"{option('decimal', 'comma')} for a zero-sum game."
        )
    return not singles


def _reads_both_ways(cell: str) -> bool:
    return bool(_PAIR_OR_NUMBER.fullmatch(_tidy(cell)))


def _tidy(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(numerals.TYPOGRAPHY).strip()


def _not_a_pair(cell: str, where: str, pair: str) -> InputError:
    numerals.parse([cell], lambda _: where, ",")  # raises a better error if it is no number either
    return InputError(
        f"{where} is the one number {cell}, but other cells hold pairs, such as {pair[:60]}. "
        "A spreadsheet can turn a pair into a number: format the cells as text and retype them."
    )


def _refuse_totals(payoffs: NDArray[Any], names: Sequence[Any], where: str) -> None:
    if len(names) > 2 and str(names[-1]).casefold().rstrip("s:") in ("total", "sum", "grand total"):
        floats = payoffs.astype(float)
        if floats[-1].any() and np.allclose(floats[:-1].sum(axis=0), floats[-1]):
            raise InputError(f"{where} holds totals, which are no action. Delete or rename it.")


def fits(game: StageGame) -> bool:
    """Whether a grid can hold the game. Its corner parts the players' names with a backslash."""
    return game.n_players == 2 and "\\" not in "".join(game.players)


def rows(game: StageGame) -> Iterator[Sequence[str]]:
    if not fits(game):
        raise InputError(
            "A grid needs two players, with no backslash in their names. Give layout='long'."
        )
    row_labels, column_labels = labels.spelled_actions(game.players, game.actions)
    if title := labels.one_line(game.title):
        yield [f"# {title}"]
    yield [" \\ ".join(labels.spelled(game.players, "players")), *column_labels]
    for label, mine, theirs in zip(row_labels, *numerals.spell_payoffs(game).tolist()):
        # Brackets keep a spreadsheet from taking the pair for a number or a formula.
        yield [label, *map("({}, {})".format, mine, theirs)]
