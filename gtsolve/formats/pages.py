"""A table that is about to be written, with each different cell spelled only once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve.formats import numerals
from gtsolve.formats.sheet import Number
from gtsolve.native import Ints

_CHUNK = 2**9  # cells of a column
_PAIR = "(0, 0)"  # brackets keep a spreadsheet from taking it for a number or a formula

Written = Callable[[str], str]


class Column(NamedTuple):
    """Some cells, and which of them each row has.

    Codes with a second axis fill several columns. With a third, each cell is a pair of numbers.
    """

    cells: Sequence[str]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return cls(list(codes), np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells)))

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any], zero: str = "0") -> Self:
        spellings, codes = numerals.spell_all(numbers)
        return cls([Number(zero if each == "0" else each) for each in spellings], codes)

    def blocks(self, written: Written, height: int) -> Iterator[NDArray[np.object_]]:
        """The cells as they are written, so many rows at a time."""
        blocks = (self.codes[top : top + height] for top in range(0, len(self.codes), height))
        if self.codes.ndim < 3:
            return map(np.fromiter(map(written, self.cells), object).take, blocks)
        opening, between, closing = written(_PAIR).split("0")
        numbers = np.array(self.cells, object)
        left, right = opening + numbers + between, numbers + closing
        return (left[codes[..., 0]] + right[codes[..., 1]] for codes in blocks)


def batches(
    head: Iterable[Sequence[str]], body: Sequence[Column], written: Written
) -> Iterator[list[list[str]]]:
    """The rows of `head`, then those that the columns of `body` make, some at a time."""
    yield [list(map(written, row)) for row in head]
    height = 1 + _CHUNK // max((column.codes[0].size for column in body), default=1)
    for blocks in zip(*(column.blocks(written, height) for column in body)):
        yield np.column_stack(blocks).tolist()


Page = tuple[list[list[str]], list[Column]]
"""The rows of a table's head, and the columns of its body."""
