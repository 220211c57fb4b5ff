"""Grids that read as a game, but may well mean another. Each refusal names what decides."""

import re
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats.grid_outline import Outline, counts_up
from gtsolve.formats.readers import option
from gtsolve.formats.sheet import is_pair, is_payoff, place
from gtsolve.formats.texts import Texts, first

_SLASHED = re.compile(r"-?\d+ ?/ ?(-?\d+)")
_MARGIN = re.compile(r"(?:grand |row |col\w*\.? )?(total|sum|min|max)(?:imum|ima)?[s.:]*")
_SUMMARIES: dict[str, Any] = {"total": np.sum, "sum": np.sum, "min": np.min, "max": np.max}


def refuse_unclear_labels(found: Outline, cells: Texts, columns: list[int]) -> None:
    """Numbers that stand where labels could, and labels that could be payoffs."""
    header, has_row_labels = found.header, found.has_row_labels
    top = found.body[0]
    where = place(top.number, columns[0])
    if header is None:
        corner, *others = top.filled
        is_named = not is_payoff(corner) and others and not is_pair(others[-1])
        if is_named and len(cells) > 1 and (not has_row_labels or _names_players(found)):
            raise InputError(
                f"{place(top.number, top.start)} is {corner[:60]!r}, not a number. If that row and "
                f"that column hold labels, empty the cell or give {option('labels', 'both')}."
            )
        if _may_be_numbering(cells[0], len(cells)):
            raise _either(f"{where} starts a row that counts up", found, columns=True)
    if not has_row_labels:
        if _may_be_numbering(cells[:, 0], len(columns)):
            raise _either(f"{where} starts a column that counts up", found, rows=True)
    elif header is not None and header.start < top.start < len(header.cells):
        if header.cells[top.start] and is_payoff(top.filled[0]):
            raise InputError(
                f"{place(top.number, header.start)} is empty, but needs a label. If the labels are "
                f"in column {top.start + 1}, give {option('labels', 'both')}."
            )
    elif header is not None and header.start > top.start:
        if not (is_pair(cells.item(0)) and all(map(is_pair, header.filled))):
            return
        first_column = set(found.body.edge(found.body.starts))
        if all(map(is_pair, first_column)) and first_column.isdisjoint(header.filled):
            raise InputError(
                f"{place(header.number, top.start)} is empty, but needs a payoff. If the pairs in "
                f"that row and that column are labels, give {option('labels', 'both')}."
            )


def refuse_long_table(found: Outline) -> None:
    """A line for each profile of actions, under headings that are not `a_` and `u_`."""
    players, odd = divmod(len(found.header.filled) if found.header else 0, 2)
    if odd or players < 2 or len(found.body) < 2**players:
        return
    if any(len(row.filled) != 2 * players for row in found.body):
        return
    profiles = {tuple(row.filled[:players]) for row in found.body}
    counts = [len(set(actions)) for actions in zip(*profiles)]
    if min(counts) > 1 and prod(counts) == len(profiles) == len(found.body):
        raise InputError(
            f"From {place(found.body[0].number, found.body[0].start)}, there seems to be a row for "
            "each profile of actions. Head the columns a_<player> and u_<player>, or give "
            f"{option('labels', 'columns')} if this is a grid."
        )


def _names_players(found: Outline) -> bool:
    return "/" in found.body[0].filled[0] and "/" not in found.body[1].filled[0]


def _may_be_numbering(edge: Texts, depth: int) -> bool:
    """pandas counts from 0. Games do start 1, 2, 3, so that counts only beside a square table."""
    is_suspect = edge.item(0) == "0" or (depth == len(edge) + 1 and len(edge) > 2)
    return depth > 2 and is_suspect and counts_up(edge.tolist())


def _either(fact: str, found: Outline, rows: bool = False, columns: bool = False) -> InputError:
    has_rows, has_columns = found.has_row_labels, found.header is not None
    return InputError(
        f"{fact}, so it could hold labels or payoffs. Give "
        f"{_labels_option(has_rows or rows, has_columns or columns)} for labels, or "
        f"{_labels_option(has_rows, has_columns)} for payoffs."
    )


def _labels_option(rows: bool, columns: bool) -> str:
    """The option that says whether a grid's rows have labels, and whether its columns do."""
    return option("labels", (("neither", "columns"), ("rows", "both"))[rows][columns])


def refuse_unclear_pairs(found: Outline, cells: Texts, columns: list[int]) -> None:
    """Other ways to write two players' payoffs, which would pass for a zero-sum game."""
    numbers = found.body.numbers.tolist()
    if _SLASHED.fullmatch(cells.item(0)) and all(map(_SLASHED.fullmatch, cells.patterns[0])):
        spellings, codes = cells.distinct()
        for code, cell in enumerate(spellings):
            if re.search(r"/ ?(-\d+|0|1)$", cell):
                down, across = divmod(first(codes == code), len(columns))
                raise InputError(
                    f"{place(numbers[down], columns[across])} is {cell!r}, and every cell could be "
                    f"a pair or a fraction. Give {option('pairs', True)} for pairs, or "
                    f"{option('pairs', False)} for a zero-sum game."
                )
    if is_pair(cells.item(0)) or found.header is not None:
        return
    otherwise = f", or give {option('pairs', False)} for one zero-sum game"
    if row := _second_half(numbers):
        raise _second_table(place(row, columns[0]), otherwise)
    if column := _second_half(columns):
        raise _second_table(place(numbers[0], column), otherwise)


def _second_half(positions: list[int]) -> int | None:
    """Where the second of two equal blocks starts, if the one gap lies between them."""
    half = len(positions) // 2
    gaps = np.flatnonzero(np.diff(positions) > 1) + 1
    return positions[half] if half > 1 and gaps.tolist() == [len(positions) / 2] else None


def refuse_repeated_header(found: Outline) -> None:
    if found.header is not None and not found.header.payoffs:
        names, body = found.header.filled, found.body
        for index, last in enumerate(body.edge(body.widths - 1)):
            if len(names) > 1 and last == names[-1] and body[index].filled[-2:] == names[-2:]:
                raise _second_table(place(body[index].number, body[index].start))


def _second_table(where: str, otherwise: str = "") -> InputError:
    return InputError(
        f"{where} seems to start a second table. A grid holds both players' payoffs: "
        f"write each cell as (3, 2){otherwise}."
    )


def refuse_margin(payoffs: NDArray[Any], names: Sequence[Any], where: str) -> None:
    """A last row that is named for the total, minimum or maximum of the others, and is that."""
    if len(names) > 2 and (margin := _MARGIN.fullmatch(str(names[-1]).casefold())):
        floats = payoffs.astype(float)
        if floats.any() and np.allclose(_SUMMARIES[margin[1]](floats[:-1], axis=0), floats[-1]):
            raise InputError(
                f"{where} holds the {names[-1]!r} of the others, which is no action. "
                "Delete or rename it."
            )
