from decimal import Decimal

import numpy as np
import pytest

from gtsolve.formats.decimals import floats
from gtsolve.formats.texts import Texts

RANDOM = np.random.default_rng(0)
EDGES = np.concatenate([2.0 ** np.arange(-100, 150), 10.0 ** np.arange(-30, 50)])
USUAL = (RANDOM.normal(size=1000) * 10.0 ** RANDOM.integers(-30, 10, 1000)).tolist()
VALUES = [*USUAL, *EDGES.tolist(), *np.nextafter(EDGES, 0).tolist(), *range(2**53, 2**53 + 9)]


def halfway(value):
    return f"{(Decimal(value) + Decimal(np.nextafter(float(value), np.inf))) / 2:.18e}"


def read(engine, texts, exact):
    """The texts that are not left to the exact parser, with their floats."""
    with engine:
        values = floats(Texts.of(texts), ".", exact).tolist()
    return [(text, value) for text, value in zip(texts, values) if not np.isnan(value)]


@pytest.mark.parametrize(
    "spell", [repr, halfway, *(f"{{:.{digits}e}}".format for digits in (3, 14, 15, 16, 17, 18))]
)
def test_a_float_is_the_nearest_and_if_exact_prints_as_its_text(engine, spell):
    texts = list(map(spell, VALUES))
    nearest = read(engine, texts, exact=False)
    assert len(nearest) > len(texts) / 2
    assert all(value == float(text) for text, value in nearest)
    for text, value in read(engine, texts, exact=True):
        assert Decimal(text) == Decimal(repr(value)) or text == f"{value:.18e}"


@pytest.mark.parametrize("spell", [repr, "{:.18e}".format])
def test_what_python_and_numpy_print_needs_no_fractions(engine, spell):
    assert [value for _, value in read(engine, list(map(spell, USUAL)), exact=True)] == USUAL
