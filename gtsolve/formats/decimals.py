"""Plain decimals such as -1.25e3, to the nearest float.

Up to 15 digits, one division is exact (Clinger, 1990). Up to 19, sums of two floats (Dekker, 1971)
give the float and what it misses by, which also shows whether the text is how that float prints.
"""

from fractions import Fraction
from math import nan

import numpy as np

from gtsolve.formats.texts import LOW, SHIFT, Bytes, Texts, sized
from gtsolve.native import Floats, Ints, compiled, helper, inlined

_LONGEST = 40  # characters
_REACH = 60  # of the exponent, either way
_EXACT_REACH = 22  # higher powers of ten are no floats
_TENS = [Fraction(10) ** exponent for exponent in range(-_REACH, _REACH + 1)]
_POWERS = np.array(_TENS, float)
_POWER_ERRORS = np.array([power - Fraction(float(power)) for power in _TENS], float)
_MARGIN = 1e-9  # far more than the relative error of what a float misses by
_SAVED_LAYOUT = len("1"), len("e+00"), len(f"{1:.18e}")  # of numpy.savetxt
_PLUS, _MINUS, _ZERO, _SMALL_E, _CAPITAL_E = b"+-0eE"


def floats(texts: Texts, mark: str, exact: bool) -> Floats:
    """The texts as floats, with NaN for each that is no plain decimal or is too close to call.

    If `exact`, a text of over 15 digits must be how Python or `numpy.savetxt` prints its float.
    """
    values = np.empty(texts.spans.size)
    sized(_read_all, texts.data)(texts.data, texts.spans.ravel(), ord(mark), exact, values)
    return values


@compiled
def _read_all(data: Bytes, spans: Ints, mark: int, exact: bool, values: Floats) -> None:
    for index in range(len(spans)):
        start, end = spans[index] >> SHIFT & LOW, spans[index] & LOW
        if not 0 < end - start <= _LONGEST:
            values[index] = nan
            continue
        is_negative = data[start] == _MINUS
        start += is_negative | (data[start] == _PLUS)
        leading = last = 0  # the last digit is kept apart, as 19 digits overflow an integer
        point, at = -1, start
        while at < end:
            digit = data[at] - _ZERO
            if 0 <= digit <= 9 and leading < 10**17:
                leading, last = 10 * leading + last, digit
            elif digit == mark - _ZERO and point < 0:
                point = at
            else:
                break
            at += 1
        exponent = point + 1 - at if point >= 0 else 0
        if at < end:
            exponent += _exponent(data, at, end)
        if at - start == (point >= 0):
            size = nan
        elif leading < 10**14 and -_EXACT_REACH <= exponent <= 0:
            size = (10 * leading + last) / _POWERS[_REACH - exponent]
        else:
            is_saved = (point - start, end - at, end - start) == _SAVED_LAYOUT
            size = _nearest(leading, last, exponent, exact, is_saved and leading >= 10**17)
        values[index] = size * (1 - 2 * is_negative)


@helper
def _exponent(data: Bytes, start: int, end: int) -> int:
    """The number in an ending such as e-05. Any other ending gives one that is out of reach."""
    beyond = 10 * _REACH
    if end - start < 2 or (data[start] != _SMALL_E and data[start] != _CAPITAL_E):
        return beyond
    sign, size = data[start + 1], 0
    start += 1 + ((sign == _MINUS) | (sign == _PLUS))
    for at in range(start, end):
        if not 0 <= data[at] - _ZERO <= 9 or size > _REACH:
            return beyond
        size = 10 * size + data[at] - _ZERO
    return beyond if start == end else -size if sign == _MINUS else size


@helper
def _nearest(leading: int, last: int, exponent: int, exact: bool, is_saved: bool) -> float:
    """The float for `(10 * leading + last) * 10**exponent`, or NaN."""
    if abs(exponent) > _REACH:
        return nan
    unit = _POWERS[_REACH + exponent]
    digits, rest = _sum(float(10 * (leading >> 20)) * 2**20, float(10 * (leading % 2**20) + last))
    product, error = _product(digits, unit)
    value, miss = _sum(product, error + digits * _POWER_ERRORS[_REACH + exponent] + rest * unit)
    if value + miss * (1 + _MARGIN) != value:
        return nan
    if not exact or leading < 10**14:
        return value
    is_closest = abs(miss) < unit * (0.5 - _MARGIN)
    # The decimals on either side that have a digit less must belong to other floats.
    below, above = miss - last * unit, miss + (10 - last) * unit
    is_shortest = value + below * (1 - _MARGIN) < value < value + above * (1 - _MARGIN)
    return value if is_closest and (is_shortest or is_saved) else nan


@inlined
def _sum(larger: float, smaller: float) -> tuple[float, float]:
    """The rounded sum, and what it misses by."""
    total = larger + smaller
    return total, smaller - (total - larger)


@inlined
def _product(left: float, right: float) -> tuple[float, float]:
    """The rounded product, and what it misses by. Halves of 26 bits multiply exactly."""
    product, splitter = left * right, 2.0**27 + 1
    left_high = splitter * left - (splitter * left - left)
    right_high = splitter * right - (splitter * right - right)
    left_low, right_low = left - left_high, right - right_high
    error = left_high * right_high - product + left_high * right_low + left_low * right_high
    return product, error + left_low * right_low
