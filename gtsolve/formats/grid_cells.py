"""The cells of a grid: a pair of payoffs in each, or one number."""

import re
from collections.abc import Callable
from itertools import chain, filterfalse
from typing import Any

from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import numerals
from gtsolve.formats.numerals import Place
from gtsolve.formats.readers import Hints, option

_PAIR_OR_NUMBER = re.compile(r"[-+]?(\d[\d ]*,\d+|\d{1,3}\.\d{3},\d+|\d{1,3},\d{3}\.\d+)")
_NUMBER_WITH_COMMA = re.compile(r"[-+]?(\d[\d. ]*,0\d[\d.]*|\d{1,3}(,\d{3}){2,}(\.\d+)?)")
_BETWEEN = re.compile("[,;|\uff0c\uff1b]")
_BRACKETS = ("()", "[]", "{}")

Parts = dict[str, tuple[str, ...]]


def payoffs(texts: list[str], where: Place, hints: Hints, separator: str) -> NDArray[Any]:
    """The numbers in each cell: two in every one, or one."""
    parts = _pairs(texts, where, hints, separator)
    if not parts:
        return numerals.parse(texts, where, hints.mark).reshape(-1, 1)
    halves = list(chain.from_iterable(map(parts.__getitem__, texts)))
    return numerals.parse(
        halves, lambda index: f"{where(index // 2)} has a payoff that", hints.mark
    ).reshape(-1, 2)


def _pairs(texts: list[str], where: Place, hints: Hints, separator: str) -> Parts:
    """The halves of each distinct cell, if the cells are pairs."""
    if hints.pairs is False:
        return {}
    if hints.pairs and all(text.count("/") == 1 and not _BETWEEN.search(text) for text in texts):
        return {text: tuple(map(str.strip, text.strip("()").split("/"))) for text in texts}
    if not _BETWEEN.search("".join(texts)):
        return {}
    parts = {text: _parts(text) for text in dict.fromkeys(texts)}
    if hints.pairs and all(len(halves) == 2 for halves in parts.values()):
        return parts
    holds = _holds_pairs(parts, lambda text: where(texts.index(text)), hints.mark, separator)
    return parts if holds else {}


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
    return bool(_PAIR_OR_NUMBER.fullmatch(_tidy(cell)))


def _tidy(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(numerals.TYPOGRAPHY).strip()


def _not_a_pair(cell: str, where: str, pair: str) -> InputError:
    numerals.parse([cell], lambda _: where, ",")  # raises a better error if it is no number either
    return InputError(
        f"{where} is the one number {cell}, but other cells hold pairs, such as {pair[:60]}. "
        "A spreadsheet can turn a pair into a number: format the cells as text and retype them."
    )
