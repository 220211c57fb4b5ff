"""Finding a payoff grid and its labels among the titles and notes of a sheet."""

import re
from typing import NamedTuple

from gtsolve.errors import InputError
from gtsolve.formats import numerals
from gtsolve.formats.sheet import SEARCHED_ROWS, Row, Sheet, is_payoff, place, without_notes

_PAIR = re.compile(r"[^,;|]++[,;|]")


class Outline(NamedTuple):
    title: str
    players: list[str] | None
    header: Row | None
    body: list[Row]
    has_row_labels: bool


def outline(sheet: Sheet) -> Outline:
    rows = without_notes(sheet.rows)
    first = _first_with_payoffs(rows)
    rows, players = _without_player_names(rows, first)
    header, first = _split(rows, first)
    body = rows[first:]
    left = min(row.start for row in body)
    if header is not None and (names := _named_in_corner(header)):
        players = names
    cornered = header is not None and (header.start > left or "\\" in header.filled[0])
    above = rows[: first - (header is not None)]
    title = sheet.title([row for row in above if not players or row.filled != players[1:]])
    return Outline(title, players, header, body, cornered or _starts_with_labels(body, left))


def _first_with_payoffs(rows: list[Row]) -> int:
    """One number does not make a row of payoffs, as in "Version, 2", unless the last has one."""
    for least in (min(2, max(1, rows[-1].payoffs)), 1):
        for index, row in enumerate(rows[:SEARCHED_ROWS]):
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


def _without_player_names(rows: list[Row], first: int) -> tuple[list[Row], list[str] | None]:
    """Textbooks name one player left of the row labels, and the other above the column labels."""
    left = min(row.start for row in rows[first:])
    named = [index for index in range(first, len(rows)) if rows[index].start == left]
    indented = [row for row in rows[: first + 1] if row.start >= left + 2]
    name, *rest = rows[named[0]].cells[left:]
    if len(named) > 1 or is_payoff(name) or not indented or len(indented[-1].filled) < 2:
        return rows, None
    if len(rest) < 2 or not rest[0]:
        return rows, None
    rows = rows.copy()
    rows[named[0]] = Row(rows[named[0]].number, ("",) * (left + 1) + tuple(rest))
    other = indented[-2].filled if len(indented) > 1 else []
    return rows, [name, *other] if len(other) == 1 and other != [name] else None


def _named_in_corner(header: Row) -> list[str] | None:
    names = [name.strip() for name in header.filled[0].split("\\")]
    return names if len(names) == 2 == len(set(names) - {""}) else None


def _split(rows: list[Row], first: int) -> tuple[Row | None, int]:
    """The row of column labels, if there is one, and the index of the first row of payoffs."""
    for index, row in enumerate(rows[: min(first + 1, len(rows) - 1)]):
        under_labels = index > 0 and rows[index - 1].start > row.start and index == first
        if "\\" in row.filled[0] and len(row.filled) > 1 and not under_labels:
            return row, index + 1
    if _holds_numeric_labels(rows, first):
        return rows[first], first + 1
    left = min(row.start for row in rows[first:])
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


def _holds_numeric_labels(rows: list[Row], index: int) -> bool:
    """Whether the first row with numbers has them as labels, which its corner shows."""
    if index + 1 == len(rows):
        return False
    row, below = rows[index], rows[index + 1]
    if index and _labels_every_column(rows[index - 1], row, below):
        return False
    if row.start > below.start:
        return True
    corner, *others = row.filled
    if is_payoff(corner):
        return False
    if not any(map(_PAIR.match, others)) and all(map(_is_surely_pair, below.filled[1:])):
        return len(below.filled) > 1
    if "/" in corner and "/" not in below.filled[0] and not _PAIR.match(row.cells[-1]):
        raise InputError(
            f"{place(row.number, row.start)} is {corner[:60]!r}, so that row could hold labels or "
            "payoffs. Leave the corner empty for labels, or else add a row of labels above it."
        )
    return False


def _labels_every_column(above: Row, row: Row, below: Row) -> bool:
    """Whether `above` is a full header for `row`, rather than a title or a player's name."""
    has_corner = row.start <= below.start
    enough = len(above.filled) >= max(2, len(row.filled) - has_corner)
    return enough and (above.start > below.start or len(above.cells) == len(row.cells))


def _is_surely_pair(cell: str) -> bool:
    return bool(_PAIR.match(cell)) and is_payoff(cell) and not re.fullmatch(r"-?[\d. ]+,\d+", cell)


def _is_damaged_row(rows: list[Row], index: int, left: int) -> bool:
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


def _starts_with_labels(body: list[Row], left: int) -> bool:
    firsts = [row.cells[left] for row in body]
    if len(body[0].filled) < 2:
        return False
    if not any(map(is_payoff, firsts)):
        return not all(map(numerals.DATE.fullmatch, firsts))
    return not any(map(_PAIR.match, firsts)) and all(_is_surely_pair(row.cells[-1]) for row in body)
