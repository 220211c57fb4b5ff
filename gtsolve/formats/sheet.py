"""The cells of a CSV file or a worksheet, as text that remembers where it stood."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats.numerals import MAX_DIGITS, TYPOGRAPHY
from gtsolve.limits import require_memory

MAX_CELLS = 50_000_000
SEARCHED_ROWS = 100
"""How far down a header may be."""

# Python before 3.11.5 mismatches a possessive repeat of a group, so `(?>...)` stands for it.
_DIGITS = r"(?:\d++(?>(?:[.,]\d++|\.| \d{3}(?!\d))*)|\.\d++)"
_NUMERAL = rf"[-+]?{_DIGITS}(?:[eE][-+]?\d+| ?/ ?\d+)? ?%?\*?"
_PAYOFF = re.compile(rf"[(\[{{]? *{_NUMERAL}(?: *[,;|] *{_NUMERAL})? *[)\]}}]?")
_PROSE = re.compile(r"#|```|.*: |\S+ \S+ \S+ \S")
_NOTE = re.compile(r"(notes?|sources?) ?:|# ", re.IGNORECASE)


class Number(str):
    """A cell to write as a number. Every other cell stays text."""


class Row(NamedTuple):
    """A row that is not empty. Its cells are stripped, and its last cell is not empty."""

    number: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def start(self) -> int:
        return next(column for column, cell in enumerate(self.cells) if cell)

    @property
    def payoffs(self) -> int:
        """How many cells look like payoffs."""
        return sum(map(is_payoff, self.filled))

    @property
    def is_prose(self) -> bool:
        return bool(_PROSE.match(self.filled[0])) and "\n" not in self.filled[0]


@dataclass
class Sheet:
    rows: list[Row]
    name: str
    """The title of a game that has none of its own."""
    separator: str = ""

    def title(self, above: Sequence[Row]) -> str:
        """The first of the rows above the table that is a line of text."""
        lines = (row.filled[0] for row in above if len(row.filled) == 1)
        return next((line.removeprefix("# ") for line in lines if line[0] != "`"), self.name)


def rows_of(records: Iterable[Sequence[str]]) -> list[Row]:
    """The rows that are not empty, numbered as a spreadsheet numbers them."""
    rows, size = [], 0
    for number, record in enumerate(records, 1):
        if (size := size + len(record) + 1) > MAX_CELLS:
            require_size(size)
        cells = list(map(str.strip, record))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, tuple(cells)))
    return rows


def require_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")


def rectangle(rows: Sequence[Row], width: int) -> NDArray[np.object_]:
    """The cells of rows that are at most so wide, with short rows padded."""
    require_size(len(rows) * width)
    require_memory(24 * len(rows) * width, f"A table of {len(rows):,} by {width:,} cells")
    padding = ("",) * width
    cells = [cell for row in rows for cell in (*row.cells, *padding[len(row.cells) :])]
    return np.array(cells, object).reshape(len(rows), width)


def is_payoff(cell: str) -> bool:
    """Whether a cell looks like a number or a pair. It says nothing of their values."""
    return len(cell) < 3 * MAX_DIGITS and bool(_PAYOFF.fullmatch(cell.translate(TYPOGRAPHY)))


def is_pair(cell: str) -> bool:
    return any(between in cell for between in ",;|") and is_payoff(cell)


def without_notes(rows: list[Row]) -> list[Row]:
    """The rows of a table, less the text below it.

    A last row that only lacks its payoffs is no note, so notes must read like prose or stand apart.
    """
    end = len(rows)
    for index in range(len(rows) - 1, 0, -1):
        row, above = rows[index], rows[index - 1]
        announced = _NOTE.match(row.filled[0]) and len(row.cells) != len(above.cells)
        if row.payoffs and not announced:
            break
        if announced or row.is_prose or (row.number > above.number + 1 and len(row.filled) == 1):
            end = index
    return rows[:end]


def place(row: int, column: int) -> str:
    """Such as "Row 3, column 2 (B3)", for a column that is counted from 0."""
    return f"Row {row}, column {column + 1} ({column_name(column)}{row})"


def column_name(column: int) -> str:
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters
