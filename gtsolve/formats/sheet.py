"""The cells of a CSV file or a worksheet, as text that remembers where it stood."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats.numerals import MAX_DIGITS, TYPOGRAPHY
from gtsolve.formats.texts import Texts, sized
from gtsolve.limits import require_memory
from gtsolve.native import Bools, IntMatrix, Ints, compiled

MAX_CELLS = 50_000_000
SEARCHED_ROWS = 100
"""How far down a header may be."""
ROW_FIELDS = 4
NUMBER, OFFSET, START, WIDTH = range(ROW_FIELDS)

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
    cells: list[str]
    filled: list[str]

    @property
    def start(self) -> int:
        return self.cells.index(self.filled[0])

    @property
    def payoffs(self) -> int:
        """How many cells look like payoffs, where 2 stands for any more."""
        return len(list(islice(filter(is_payoff, self.filled), 2)))

    @property
    def is_prose(self) -> bool:
        return bool(_PROSE.match(self.filled[0])) and "\n" not in self.filled[0]


class Rows:
    """The rows that are not empty. Each becomes a `Row` only when it is looked at.

    For each row, `table` holds its number in a spreadsheet, the index in `texts` of its first cell,
    the column of its first filled cell, and its width.
    """

    def __init__(
        self, texts: Texts, table: IntMatrix, row: Callable[..., Row] | None = None
    ) -> None:
        self._texts, self._table = texts, table
        self._row = row or lru_cache(SEARCHED_ROWS)(partial(_row, texts))
        self.numbers, self._offsets, self.starts, self.widths = table.T

    @classmethod
    def of(cls, records: Iterable[tuple[int, Sequence[str]]]) -> Self:
        """From each row's number and cells."""
        cells, table = list[str](), list[int]()
        for number, record in records:
            stripped = list(map(str.strip, record))
            if filled := [column for column, cell in enumerate(stripped) if cell]:
                table += number, len(cells), filled[0], filled[-1] + 1
                cells += stripped[: filled[-1] + 1]
                require_size(len(cells))
        return cls(Texts.of(cells), np.array(table, np.int64).reshape(-1, ROW_FIELDS))

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, index: int) -> Row:
        fields = self._table[index].tolist()
        return self._row(fields[NUMBER], fields[OFFSET], fields[WIDTH])

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def part(self, start: int, stop: int | None = None) -> "Rows":
        return Rows(self._texts, self._table[start:stop], self._row)

    def without(self, index: int) -> "Rows":
        return Rows(self._texts, np.delete(self._table, index, axis=0), self._row)

    def edge(self, columns: int | Ints) -> list[str]:
        """One cell of each row, which must reach so far."""
        return self._texts[self._offsets + columns].tolist()

    def cells(self, columns: Sequence[int]) -> Texts:
        """By row and column, with short rows padded."""
        require_size(size := len(self) * len(columns))
        require_memory(32 * size, f"A table of {len(self):,} by {len(columns):,} cells")
        block = np.zeros((len(self), len(columns)), np.int64)
        data, wanted = self._texts.data, np.array(columns, np.int64)
        sized(_gather, data)(self._texts.spans, self._table, wanted, block.ravel())
        return Texts(data, block)

    def filled_columns(self) -> list[int]:
        filled = np.zeros(self.widths.max(), bool)
        sized(_mark_filled, self._texts.data)(self._texts.spans, self._table, filled)
        return np.flatnonzero(filled).tolist()

    def count_initials(self, initials: bytes) -> Ints:
        """How many cells of each row start with one of these. No row may have been left out."""
        wanted = np.zeros(256, bool)
        wanted[list(initials)] = True
        cells = self._texts[: self._offsets[-1] + self.widths[-1]]
        return np.add.reduceat(wanted.take(cells.initials), self._offsets, dtype=np.int64)


@compiled
def _gather(spans: Ints, table: IntMatrix, columns: Ints, block: Ints) -> None:
    for row in range(len(table)):
        offset, width = table[row, OFFSET], table[row, WIDTH]
        for index in range(len(columns)):
            if columns[index] < width:
                block[row * len(columns) + index] = spans[offset + columns[index]]


@compiled
def _mark_filled(spans: Ints, table: IntMatrix, filled: Bools) -> None:
    for row in range(len(table)):
        offset = table[row, OFFSET]
        for column in range(table[row, WIDTH]):
            filled[column] |= spans[offset + column] != 0


def _row(texts: Texts, number: int, offset: int, width: int) -> Row:
    cells = texts[offset : offset + width].tolist()
    return Row(number, cells, list(filter(None, cells)))


@dataclass
class Sheet:
    rows: Rows
    name: str
    """The title of a game that has none of its own."""
    separator: str = ""

    def title(self, above: Iterable[Row]) -> str:
        """The first of the rows above the table that is a line of text."""
        lines = (row.filled[0] for row in above if len(row.filled) == 1)
        return next((line.removeprefix("# ") for line in lines if line[0] != "`"), self.name)


def require_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")


def is_payoff(cell: str) -> bool:
    """Whether a cell looks like a number or a pair. It says nothing of their values."""
    if len(cell) >= 3 * MAX_DIGITS:
        return False
    return bool(_PAYOFF.fullmatch(cell) or _PAYOFF.fullmatch(cell.translate(TYPOGRAPHY)))


def is_pair(cell: str) -> bool:
    return any(between in cell for between in ",;|") and is_payoff(cell)


def without_notes(rows: Rows) -> Rows:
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
    return rows.part(0, end)


def place(row: int, column: int) -> str:
    """Such as "Row 3, column 2 (B3)", for a column that is counted from 0."""
    return f"Row {row}, column {column + 1} ({column_name(column)}{row})"


def column_name(column: int) -> str:
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters
