"""A table that is about to be written, with each different cell spelled only once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve.formats import numerals
from gtsolve.formats.sheet import Number
from gtsolve.native import Ints

_CHUNK = 2**10  # rows


class Column(NamedTuple):
    """Some cells, and which of them each row has. Codes with a second axis fill several columns."""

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


def records(
    head: Iterable[Sequence[str]], body: Sequence[Column], written: Callable[[str], str]
) -> Iterator[list[str]]:
    """The rows of `head`, then those that the columns of `body` make, as `written` gives them."""
    yield from (list(map(written, row)) for row in head)
    cells = [np.fromiter(map(written, column.cells), object) for column in body]
    for start in range(0, len(body[0].codes) if body else 0, _CHUNK):
        parts = [each[column.codes[start : start + _CHUNK]] for each, column in zip(cells, body)]
        yield from np.column_stack(parts).tolist()


Page = tuple[list[list[str]], list[Column]]
"""The rows of a table's head, and the columns of its body."""
