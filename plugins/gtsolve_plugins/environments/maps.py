"""Boards drawn as text."""

import re

import numpy as np

import gtsolve as gt
from gtsolve.games.board import Cell

FLOOR, WALL, PIT = ".", "#", "P"


class Map:
    """Rows of characters, parted by line breaks or by "/". Blanks and empty rows do not count.

    Besides floor, walls and pits it may hold the characters in `symbols`.
    """

    def __init__(self, text: str, symbols: str) -> None:
        lines = ("".join(line.split()) for line in re.split(r"[\r\n/]", text))
        rows = [line for line in lines if line]
        if not rows:
            raise gt.InputError("The map is empty.")
        known = FLOOR + WALL + PIT + symbols
        for number, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise gt.InputError(
                    f"Row {number} of the map has {len(row)} squares, but row 0 has {len(rows[0])}."
                )
            if rest := row.lstrip(known):
                raise gt.InputError(
                    f"The map has {rest[0]!r} at {place((number, len(row) - len(rest)))}. "
                    f"Use only these: {' '.join(known)}"
                )
        self.shape = (len(rows), len(rows[0]))
        self._characters = np.array(rows).view("U1").reshape(self.shape)

    def find(self, symbol: str) -> list[Cell]:
        return [(row, column) for row, column in np.argwhere(self._characters == symbol).tolist()]

    def some(self, symbol: str, meaning: str) -> list[Cell]:
        """The cells with a symbol that must occur."""
        if not (found := self.find(symbol)):
            raise gt.InputError(f"The map needs {symbol!r}, to mark {meaning}.")
        return found

    def one(self, symbol: str, meaning: str) -> Cell:
        """The cell with a symbol that must occur once."""
        first, *others = self.some(symbol, meaning)
        if others:
            raise gt.InputError(
                f"The map has {symbol!r} at {place(first)} and again at {place(others[0])}."
            )
        return first

    @property
    def marks(self) -> dict[Cell, str]:
        return dict.fromkeys(self.find(WALL), "wall") | dict.fromkeys(self.find(PIT), "pit")


def place(cell: Cell) -> str:
    return f"row {cell[0]}, column {cell[1]}"
