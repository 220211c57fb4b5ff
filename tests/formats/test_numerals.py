import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.formats.numerals import parse, spell_all
from gtsolve.formats.texts import Texts


def exact(*texts, mark=None):
    return (
        gt.StageGame([parse(Texts.of(texts), lambda index: f"Cell {index}", mark)])
        .exact[0]
        .tolist()
    )


@given(st.integers(-(10**25), 10**25), st.integers(-400, 100))
def test_a_decimal_is_read_exactly_whatever_its_length(digits, exponent):
    expected = digits * Fraction(10) ** exponent
    text = f"{digits}e{exponent}"
    assert exact(text, f"{Decimal(text):f}") == [expected, expected]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1/3", "\u22122 / 6", "1\u20444"], [Fraction(1, 3), Fraction(-1, 3), 0.25]),
        (["9007199254740993", "1e-400"], [2**53 + 1, Fraction(1, 10**400)]),
        (["1,234.5", "1,500", "1,000,000"], [1234.5, 1500, 10**6]),
        (["1.234,5", "1,500", "1\u00a0000"], [1234.5, 1.5, 1000]),
        (["1.000000000000000056e-01"], [Fraction(1, 10)]),
        (["1,500", "1,000,000"], [1500, 10**6]),
        (["1.500", "2"], [1.5, 2]),
        (["1,500", "0,500"], [1.5, 0.5]),
        (["\uff11\uff12", "12,5 %", "€3"], [12, 0.125, 3]),
    ],
)
def test_numbers_are_read_as_people_write_them(texts, expected):
    assert exact(*texts) == expected


@pytest.mark.parametrize(
    "texts", ["1,500 2", "1.500 2,5", "1,500 2,5 2.5", "1,500* 2", "1,500% 2", "1.500 1.000.000"]
)
def test_a_mark_that_could_part_thousands_needs_the_option(texts):
    with pytest.raises(gt.InputError, match="Cell 0 .* could be 1.500 or 1500.*-o decimal=comma"):
        exact(*texts.split())


def test_equal_numbers_share_a_spelling():
    spellings, codes = spell_all(np.array([[3, 0.5, -0.0], [0, 3, -1]]))
    assert len(spellings) == 4
    assert np.array(spellings)[codes].tolist() == [["3", "0.5", "0"], ["0", "3", "-1"]]


def test_the_option_settles_the_decimal_mark():
    assert exact("1,500", "1.500", mark=",") == [1.5, 1500]
    assert exact("1,500", "1.500", mark=".") == [1500, 1.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1e999999999", "exponent is beyond"),
        ("1e-999999999", "exponent is beyond"),
        ("1e151", "beyond ±1e+150"),
        ("9" * 100_000, "a number may have 1,000"),
        ("1/0", "division by zero"),
        *((text, "not a number") for text in ["nan", "inf", "1 1/2", "2²", "1½", "1.2.3", "--1"]),
        *((text, "not a number") for text in ["1_5", "1e", "1e+", "e5", ".", "-", "1e5.0"]),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_usable_number_is_refused(text, message):
    with pytest.raises(gt.InputError, match=f"Cell 1 .*{re.escape(message)}"):
        exact("1", text)
