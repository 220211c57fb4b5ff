"""Numbers as people write them, read exactly.

A `StageGame` takes a float for its shortest decimal. So a number is held as a float when that
decimal is what was written, and as a Fraction otherwise.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import decimals
from gtsolve.formats.readers import option
from gtsolve.formats.texts import Texts, first
from gtsolve.games import StageGame
from gtsolve.games.inputs import LARGEST
from gtsolve.native import Ints

MAX_DIGITS = 1000
"""The most characters in a number, and the largest exponent."""

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\uff0d", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u2019'", " ")
    | dict.fromkeys("$€£¥")
    | dict(zip("\u2044\uff0b\uff0c\uff0e\uff0f\uff08\uff09\uff1b", "/+,./();"))
)
DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}( [\d:.]+)?|\d\d?[-. ]+[^\W\d]{3}\.?|[^\W\d]{3}[- ]\d\d?"
    r"|\d\d?:\d\d(:\d\d)?"
)
DATE_ADVICE = (
    "A spreadsheet turns entries such as 1/3 into dates: format the cells as text and retype them."
)
FORMULA_ADVICE = "The formula has no stored result: open the file in a spreadsheet and save it."

_BOUND = int(LARGEST + LARGEST / 2**52)
_MARKS = frozenset(".,")
_DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([-+]?\d+))?")
_RATIO = re.compile(r"([-+]?\d+) ?/ ?(\d+)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ,.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")

Place = Callable[[int], str]
"""Names where the text with a given index stands in the file."""


def parse(texts: Texts, place: Place, mark: str | None = None, exact: bool = True) -> NDArray[Any]:
    """The numbers in `texts`, in a flat array: floats, with Fractions where `exact` needs them.

    `mark` is the decimal mark, which only numbers such as 1,234 need. By default the other
    numbers must show it.
    """
    values: NDArray[Any] = decimals.floats(texts, mark or ".", exact)
    if not np.isnan(values).any():
        return values
    marks = {mark} if mark else _marks_shown(texts.patterns[0])
    if not mark and marks != {"."}:
        values = decimals.floats(texts, ",", exact) if marks == {","} else values * np.nan
    others = np.flatnonzero(np.isnan(values))
    spellings, codes = texts.ravel()[others].distinct()
    found: list[float | Fraction] = []
    for text in spellings:
        try:
            found.append(_number(text, marks, declared=mark is not None))
        except ValueError as error:
            raise InputError(f"{place(int(others[first(codes == len(found))]))} {error}") from None
    if exact and Fraction in map(type, found):
        values = values.astype(object)
    values[others] = np.fromiter(found, values.dtype)[codes]
    return values


def bare(text: str) -> str:
    """A number in plain characters, less a percent sign and the star of a best response."""
    return text.translate(TYPOGRAPHY).strip().removesuffix("*").removesuffix("%").rstrip()


def _marks_shown(texts: list[str]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    numbers, marks = list(map(bare, texts)), set[str]()
    for number in filterfalse(_EITHER.fullmatch, numbers):
        if (grouped := _GROUPED.fullmatch(number)) and grouped[1] in _MARKS:
            marks |= _MARKS - {grouped[1]}  # 1,000,000 goes with a point
        else:
            marks |= _MARKS.intersection(number)
    return marks if marks or "," in "".join(numbers) else {"."}


def _number(text: str, marks: set[str], declared: bool) -> float | Fraction:
    if len(text) > MAX_DIGITS:
        raise ValueError(f"has {len(text):,} characters; a number may have {MAX_DIGITS:,}.")
    if marks == {"."} and "/" not in text and (value := _printed_float(text)) is not None:
        return value
    digits = _with_point(bare(text), marks, declared)
    if ratio := _RATIO.fullmatch(digits):
        if not int(ratio[2]):
            raise ValueError(f"is {text!r}, a division by zero.")
        number = Fraction(int(ratio[1]), int(ratio[2]))
    elif decimal := _DECIMAL.fullmatch(digits):
        if abs(int(decimal[1] or 0)) > MAX_DIGITS:
            raise ValueError(f"is {text!r}, whose exponent is beyond ±{MAX_DIGITS}.")
        number = Fraction(Decimal(digits))
    else:
        raise ValueError(_complaint(text))
    if abs(number.numerator) > _BOUND * number.denominator:
        raise ValueError(f"is {text!r}, which is beyond ±{LARGEST:g}.")
    return _simplest(number / 100 if "%" in text else number)


def _printed_float(text: str) -> float | None:
    """The float that Python or `numpy.savetxt` would print as `text`, if there is one."""
    try:
        value = float(text)
    except ValueError:
        return None
    printed = text == repr(value) or text == f"{value:.18e}"
    return value if printed and abs(value) < LARGEST else None


def _with_point(text: str, marks: set[str], declared: bool) -> str:
    """`text` with a decimal point, and nothing between the thousands."""
    if either := _EITHER.fullmatch(text):
        as_decimal, as_whole = text.replace(",", "."), text.replace(either[1], "")
        if marks == {either[1]}:
            return as_decimal
        if declared or marks == {"."}:
            return as_whole
        raise ValueError(
            f"is {text!r}, which could be {as_decimal} or {as_whole}. Give the decimal mark: "
            f"{option('decimal', 'point')} or {option('decimal', 'comma')}."
        )
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return text.replace(",", ".") if "," in marks else text


def _simplest(number: Fraction) -> float | Fraction:
    rounded = float(number)
    same = Decimal(repr(rounded)).as_integer_ratio() == number.as_integer_ratio()
    return rounded if same else number


def _complaint(text: str) -> str:
    if not text:
        return "is empty, but needs a number."
    advice = ""
    if DATE.fullmatch(text):
        advice = f" {DATE_ADVICE}"
    elif text.startswith("="):
        advice = f" {FORMULA_ADVICE}"
    elif re.fullmatch(r"\([\d.,]+\)|[\d.,]+-", text):
        advice = " Write a negative number with a minus sign in front."
    return f"is {text[:60]!r}, not a number.{advice}"


def spell(number: float | Fraction) -> str:
    """Text that `parse` reads as exactly this number."""
    if isinstance(number, float):
        return repr(number + 0.0).removesuffix(".0")
    if isinstance(simplest := _simplest(number), float):
        return spell(simplest)
    if max(abs(number.numerator), number.denominator) >= 10 ** (MAX_DIGITS // 2 - 1):
        raise InputError(f"A payoff near {float(number):g} has too many digits for a file.")
    return str(number)


def spell_all(numbers: NDArray[Any]) -> tuple[list[str], Ints]:
    """Some spellings, and which of them each number has."""
    if numbers.dtype == object:
        return list(map(spell, numbers.flat)), np.arange(numbers.size).reshape(numbers.shape)
    distinct, codes = np.unique(numbers, return_inverse=True)
    return list(map(spell, distinct.tolist())), codes.reshape(numbers.shape)


def payoffs_of(game: StageGame) -> NDArray[Any]:
    """Floats if they are exact, as Fractions take ten times as long to spell."""
    return game.payoffs if game.given is game.payoffs else game.exact
