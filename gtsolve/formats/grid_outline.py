"""Finding a payoff grid and its labels among the titles and notes of a sheet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gtsolve.errors import InputError
from gtsolve.formats import numerals
from gtsolve.formats.readers import Sides
from gtsolve.formats.sheet import (
    SEARCHED_ROWS,
    Row,
    Rows,
    Sheet,
    is_pair,
    is_payoff,
    place,
    without_notes,
)

_INDEX_NAMES = ("Unnamed: 0", "index", "...1")


class Outline(NamedTuple):
    title: str
    players: list[str] | None
    header: Row | None
    body: Rows
    has_row_labels: bool


def outline(sheet: Sheet, sides: Sides) -> Outline:
    """Where the grid is. Unless `sides` says which of them have labels, the cells must show it."""
    rows = without_notes(sheet.rows)
    first = _first_with_payoffs(rows)
    rows, players = _without_player_names(rows, first)
    rows, first, owners = _without_owners(rows, first)
    header, first = _split(rows, first)
    if sides in ("both", "columns") and header is None and first + 1 < len(rows):
        header, first = rows[first], first + 1
    elif sides in ("rows", "neither") and header is not None:
        first, header = first - bool(header.payoffs), None
    body, above = rows.part(first), rows.part(0, first - (header is not None))
    has_row_labels = sides in ("both", "rows") if sides else _has_row_labels(header, body)
    if header is not None and has_row_labels:
        players = _named_in_corner(header, body, above) or players or owners
    title = sheet.title([row for row in above if not players or row.filled != players[1:]])
    return Outline(title, players, header, body, has_row_labels)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether these are the labels that pandas or R gives: 0, 1, 2 or 1, 2, 3."""
    first = int(cells[0] == "1")
    return len(cells) > 1 and all(cell == str(number) for number, cell in enumerate(cells, first))


def _first_with_payoffs(rows: Rows) -> int:
    """One number does not make a row of payoffs, as in "Version, 2", unless the last has one."""
    for least in (min(2, max(1, rows[-1].payoffs)), 1):
        for index, row in enumerate(rows.part(0, SEARCHED_ROWS)):
            if row.payoffs >= least:
                return index
    advice = "A game needs a grid of payoffs, or columns named a_<player> and u_<player>."
    last = rows[-1]
    if numerals.DATE.fullmatch(last.cells[-1]):
        advice = numerals.DATE_ADVICE
    elif last.cells[-1].startswith("="):
        advice = numerals.FORMULA_ADVICE
    raise InputError(
        f"No payoffs were found. {place(last.number, len(last.cells) - 1)} is "
        f"{last.cells[-1][:60]!r}, not a number or a pair. {advice}"
    )


def _without_player_names(rows: Rows, first: int) -> tuple[Rows, list[str] | None]:
    """Textbooks name one player left of the row labels, and the other above the column labels."""
    body = rows.part(first)
    left = int(body.starts.min())
    indented = [row for row in rows.part(0, first + 1) if row.start >= left + 2]
    if not indented or len(indented[-1].filled) < 2:
        return rows, None
    name, *rest = body[int(body.starts.argmin())].cells[left:]
    if is_payoff(name) or len(rest) < 2 or not rest[0]:
        return rows, None
    if any(row.cells[left] not in ("", name) for row in body):
        return rows, None
    above = rows.part(0, first)
    top = indented[-1].number
    others = {cell for row in above if row.number == top - 1 for cell in row.cells[left + 2 :]}
    records = [(row.number, row.cells) for row in above]
    records += [(row.number, [""] * (left + 1) + row.cells[left + 1 :]) for row in body]
    return Rows.of(records), _two([name, *others - {""}])


def _without_owners(rows: Rows, first: int) -> tuple[Rows, int, list[str] | None]:
    """Where each pair fills two columns, a second header may say whose payoff each column has."""
    owners = rows[first - 1].filled if first > 1 else []
    if len(owners) > 2 and _two(owners[:2]) and owners == owners[:2] * (len(owners) // 2):
        return rows.without(first - 1), first - 1, owners[:2]
    return rows, first, None


def _named_in_corner(header: Row, body: Rows, above: Rows) -> list[str] | None:
    """The corner may name both players, or one if the other stands above the column labels."""
    corner = header.filled[0]
    if "\\" in corner:
        return _two(corner.split("\\"))
    if header.start > body[0].start or len(header.cells) < len(body[0].cells):
        return None
    if above and above[-1].start > header.start and above[-1].number == header.number - 1:
        return _two([corner, *set(above[-1].filled)])
    return None if is_payoff(corner) else _two(corner.split("/"))


def _two(names: list[str]) -> list[str] | None:
    names = [name.strip() for name in names]
    return names if len(names) == 2 == len(set(names) - {""}) else None


def _split(rows: Rows, first: int) -> tuple[Row | None, int]:
    """The row of column labels, if there is one, and the index of the first row of payoffs."""
    for index, row in enumerate(rows.part(0, min(first + 1, len(rows) - 1))):
        under_labels = index > 0 and rows[index - 1].start > row.start and index == first
        if "\\" in row.filled[0] and len(row.filled) > 1 and not under_labels:
            return row, index + 1
    if _holds_numeric_labels(rows, first):
        return rows[first], first + 1
    left = int(rows.starts[first:].min())
    while first and _is_damaged_row(rows, first - 1, left):
        first -= 1
    if not first:
        return None, first
    above, top = rows[first - 1], rows[first]
    if len(above.filled) == 1:
        labels_one_column = len(above.cells) == len(top.cells) and len(top.filled) <= 2
        return (above if labels_one_column else None), first
    apart = above.is_prose or top.number > above.number + 1
    is_title = apart and above.start <= left and len(above.cells) != len(top.cells)
    return (None if is_title else above), first


def _holds_numeric_labels(rows: Rows, index: int) -> bool:
    """Whether the first row with numbers has them as labels, which its corner shows."""
    if index + 1 == len(rows):
        return False
    row, below = rows[index], rows[index + 1]
    if index and _labels_every_column(rows[index - 1], row, below):
        return False
    if row.start > below.start:
        return True
    corner, *others = row.filled
    if not any(map(is_pair, others)) and all(map(_is_surely_pair, below.filled[1:])):
        return counts_up(row.filled) or (not is_payoff(corner) and len(below.filled) > 1)
    lacks_corner = len(row.filled) + 1 == len(below.filled)
    if is_payoff(corner) and not lacks_corner:
        return False
    firsts = rows.edge(rows.starts)[index + 1 :]
    return _match(row.filled if lacks_corner else others, firsts)


def _match(across: list[str], down: list[str]) -> bool:
    """Whether numbers along two edges are too alike to be payoffs."""
    return len(across) > 1 and (across == down or (counts_up(across) and counts_up(down)))


def _labels_every_column(above: Row, row: Row, below: Row) -> bool:
    """Whether `above` is a full header for `row`, rather than a title or a player's name."""
    has_corner = row.start <= below.start
    enough = len(above.filled) >= max(2, len(row.filled) - has_corner)
    return enough and (above.start > below.start or len(above.cells) == len(row.cells))


def _is_surely_pair(cell: str) -> bool:
    return is_pair(cell) and not re.fullmatch(r"-?[\d. ]+,\d+", cell)


def _is_damaged_row(rows: Rows, index: int, left: int) -> bool:
    """Whether a row that lacks payoffs belongs to the grid, and so must not pass for a title."""
    row, below = rows[index], rows[index + 1]
    if row.start > left:
        return False
    if row.payoffs and (below.number == row.number + 1 or len(row.cells) == len(below.cells)):
        return True
    if not index:
        return False
    above = rows[index - 1]
    under_corner = above.start > left and len(above.filled) > 1
    return under_corner or (len(above.filled) >= len(below.filled) > 1 and not above.is_prose)


def _is_corner(header: Row) -> bool:
    """Whether the header starts with a corner: a word before numbers, or the players' names."""
    corner, *others = header.filled
    if "\\" in corner:
        return True
    if is_payoff(corner) or not others:
        return False
    names_players = "/" in corner and len(others) > 1 and "/" not in "".join(others)
    return names_players or all(map(is_payoff, others))


def _has_row_labels(header: Row | None, body: Rows) -> bool:
    left = int(body.starts.min())
    if header is not None and (header.start > left or _is_corner(header)):
        return True
    firsts = body.edge(left)
    if header is not None:
        # R's write.table has no corner, and a round trip through pandas or R names it.
        lacks_corner = len(header.filled) + 1 == len(body[0].filled)
        if (lacks_corner or header.filled[0] in _INDEX_NAMES) and counts_up(firsts):
            return True
        if lacks_corner and header.filled == firsts:
            return True
    if len(body[0].filled) < 2:
        return False
    if not any(map(is_payoff, firsts)):
        return not all(map(numerals.DATE.fullmatch, firsts))
    lasts = body.edge(body.widths - 1)
    return all(map(_is_surely_pair, lasts)) and not any(map(is_pair, firsts))
