from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gtsolve.native import compiled, helper
from gtsolve.native.wide import WIDE

numbers = st.floats(0.001, 1000)


@helper
def formula(a, b, c):
    return max(min(-a / b * c + 1, a * a - c), b - a * c)


@helper
def parts(number):
    return float(number), float(number - float(number))


@compiled
def in_wide_numbers(a, b, c):
    wide = np.empty(1, WIDE)
    wide[0] = a
    return parts(formula(wide[0], b, c))


@given(numbers, numbers, numbers)
def test_arithmetic_is_good_to_30_digits(a, b, c):
    exact = formula(Fraction(a), Fraction(b), Fraction(c))
    largest = 1 + a / b * c + a * a + a * c + b + c
    assert abs(sum(map(Fraction, in_wide_numbers(a, b, c))) - exact) <= 1e-30 * largest
