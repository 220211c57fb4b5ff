"""The cells of a grid: a pair of payoffs in each, or one number."""

import re
from collections.abc import Callable
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import decimals, numerals
from gtsolve.formats.numerals import Place
from gtsolve.formats.readers import Hints, option
from gtsolve.formats.texts import SHIFT, Texts, first

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},[1-9]\d\d(\.\d+)?")
_PAIR_OR_NUMBER = re.compile(
    r"[-+]?(\d[\d ]*,\d+([eE][-+]?\d+)?|\d{1,3}\.\d{3},\d+|\d{1,3},\d{3}\.\d+)"
)
_NUMBER_WITH_COMMA = re.compile(
    r"[-+]?(\d[\d. ]*,0\d[\d.]*([eE][-+]?\d+)?|\d{1,3}(,\d{3}){2,}(\.\d+)?)"
)
_BETWEEN = [re.compile(mark) for mark in ("[;\uff1b]", r"\|", r"[,\uff0c]\s", "[,\uff0c]")]
_BETWEEN_IN_BRACKETS = [*_BETWEEN, re.compile("\t")]
_IN_BRACKETS = re.compile(r"[(\uff08].*[)\uff09]|\[.*\]|\{.*\}", re.DOTALL)

Parts = dict[str, list[str]]


def payoffs(cells: Texts, where: Place, hints: Hints, separator: str) -> NDArray[Any]:
    """The numbers in each cell: two in every one, or one."""
    if not hints.pairs and len(_parts(cells.item(0))) == 1:
        plain = decimals.floats(cells, hints.mark or ".", exact=True)
        if not np.isnan(plain).any():  # so no cell needs a look for a pair
            return plain.reshape(-1, 1)
    examples, codes = cells.patterns

    def at(example: str) -> str:
        return where(first(codes == examples.index(example)))

    if not (parts := _pairs(examples, at, hints, separator)):
        return numerals.parse(cells, where, hints.mark).reshape(-1, 1)
    spans = np.array([_spans(cell, *halves) for cell, halves in parts.items()])
    halves = cells[:, None].cut(spans.take(codes, axis=0))
    return numerals.parse(
        halves, lambda index: f"{where(index // 2)} has a payoff that", hints.mark
    ).reshape(-1, 2)


def _spans(cell: str, mine: str, theirs: str) -> list[int]:
    """Of the halves of a pair, within its cell."""
    whole, left, right = cell.encode(), mine.encode(), theirs.encode()
    start, other = whole.index(left), whole.rindex(right)
    return [start << SHIFT | start + len(left), other << SHIFT | other + len(right)]


def _pairs(cells: list[str], at: Callable[[str], str], hints: Hints, separator: str) -> Parts:
    """The halves of each cell, if the cells are pairs."""
    if hints.pairs is False:
        return {}
    parts = {cell: _parts(cell) for cell in cells}
    if hints.pairs and all(len(parts[cell]) == 1 == cell.count("/") for cell in cells):
        return {cell: list(map(str.strip, cell.strip("()").split("/"))) for cell in cells}
    if hints.pairs and all(len(halves) == 2 for halves in parts.values()):
        return parts
    if hints.mark != "," and all(map(_may_have_thousands, cells)):
        raise InputError(
            f"{at(cells[0])} is {cells[0]!r}, and every cell could be a pair or one number above "
            f"a thousand. Give {option('pairs', True)} for pairs, or {option('pairs', False)} for "
            "a zero-sum game."
        )
    return parts if _holds_pairs(parts, at, hints.mark, separator) else {}


def _parts(cell: str) -> list[str]:
    """A cell cut at the likeliest mark between two payoffs."""
    inside = _IN_BRACKETS.fullmatch(cell)
    if not inside and _NUMBER_WITH_COMMA.fullmatch(numerals.bare(cell)):
        return [cell]
    text = cell[1:-1] if inside else cell
    for between in _BETWEEN_IN_BRACKETS if inside else _BETWEEN:
        if len(parts := between.split(text, maxsplit=2)) > 1:
            return list(map(str.strip, parts))
    return [cell]


def _holds_pairs(parts: Parts, at: Callable[[str], str], mark: str | None, separator: str) -> bool:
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
    return bool(_PAIR_OR_NUMBER.fullmatch(numerals.bare(cell)))


def _may_have_thousands(cell: str) -> bool:
    return bool(_THOUSANDS.fullmatch(numerals.bare(cell)))


def _not_a_pair(cell: str, where: str, pair: str) -> InputError:
    numerals.parse(Texts.of([cell]), lambda _: where, ",")  # a better error, if it is no number
    return InputError(
        f"{where} is the one number {cell}, but other cells hold pairs, such as {pair[:60]}. "
        "A spreadsheet can turn a pair into a number: format the cells as text and retype them."
    )
