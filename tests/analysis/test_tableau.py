from fractions import Fraction

import numpy as np
import pytest

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.tableau import begin, exact_tableau, pivot, rounded_tableau


@pytest.mark.parametrize("values", [5, 10**4, 2**32, 10**17])
def test_each_float_stays_within_its_bound_of_the_exact_entry(values):
    size, random = 8, np.random.default_rng(values)
    payoffs = random.integers(values, size=(size, size)).tolist()
    exact, rounded = exact_tableau(payoffs, Clock(None)), rounded_tableau(payoffs)
    for tableau in (exact, rounded):
        for row in range(size):
            tableau.entries[row + 1][1:] = tableau.payoffs[row]
        begin(tableau, size + 1, size + 1)
    unit = 1 if rounded.whole else Fraction(1, 2 ** max(map(max, payoffs)).bit_length())

    for done in range(1, size + 1):
        row = max(range(done, size + 1), key=lambda row: abs(exact.entries[row][done]))
        for table in (exact.entries, rounded.entries, rounded.errors):
            table[done], table[row] = table[row].copy(), table[done].copy()
        pivot(exact, done, done)
        pivot(rounded, done, done)
        assert not rounded.in_doubt
        for i, j in np.ndindex(size, size):
            order = done + 1 - (i < done) - (j < done)  # of the minor that this entry is
            distance = (
                Fraction(rounded.entries[i + 1, j + 1]) - exact.entries[i + 1][j + 1] * unit**order
            )
            assert abs(distance) <= rounded.errors[i + 1, j + 1]
