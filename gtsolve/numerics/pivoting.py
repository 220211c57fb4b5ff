"""The simplex method on a condensed tableau of rounded numbers, with a tolerance.

Where every sign must be certain, `analysis.simplex` pivots in integers instead.

Row `i` of a tableau says `basic[i] + sum_j tableau[i, j] * free[j] = tableau[i, -1]`, where `basic`
and `free` hold the numbers of variables. An objective to maximise is one more row, negated.
"""

from typing import Any

from numpy.typing import NDArray

from gtsolve.native import Ints, helper, inlined

Tableau = NDArray[Any]
NONE = -1


@inlined
def pivot(tableau: Tableau, basic: Ints, free: Ints, row: int, column: int) -> None:
    """Exchange the variable of `row` with that of `column`."""
    leaving = tableau[row]
    inverse = 1 / leaving[column]
    leaving[column] = 1
    for j in range(len(leaving)):
        leaving[j] *= inverse
    # A loop over all rows would overlap `leaving`, and then LLVM does not use its vectorised form.
    _eliminate(tableau[:row], leaving, column)
    _eliminate(tableau[row + 1 :], leaving, column)
    basic[row], free[column] = free[column], basic[row]


@inlined
def _eliminate(rows: Tableau, leaving: Tableau, column: int) -> None:
    for i in range(len(rows)):
        other = rows[i]
        factor = other[column]
        if factor != 0:
            other[column] = 0
            for j in range(len(leaving)):
                other[j] -= factor * leaving[j]


@helper
def maximise(tableau: Tableau, basic: Ints, free: Ints, tolerance: float) -> bool:
    """Run the simplex method from a feasible tableau, and say whether it reached the optimum.

    Bland's rule, which cannot cycle, takes over if the steepest cost has not finished soon.
    """
    size = len(basic) + len(free)
    for pivots in range(40 * size):
        column = _entering(tableau[len(basic)], free, pivots > 10 * size, tolerance)
        if column == NONE:
            return True
        row = _leaving(tableau, basic, column, tolerance)
        if row == NONE:
            return False
        pivot(tableau, basic, free, row, column)
    return False


@inlined
def _entering(costs: Tableau, free: Ints, bland: bool, tolerance: float) -> int:
    best, lowest = NONE, -tolerance
    for column in range(len(free)):
        if bland:
            if costs[column] < -tolerance and (best == NONE or free[column] < free[best]):
                best = column
        elif costs[column] < lowest:
            best, lowest = column, costs[column]
    return best


@inlined
def _leaving(tableau: Tableau, basic: Ints, column: int, tolerance: float) -> int:
    """The row that blocks `column` first; among equals, that of the lowest variable."""
    best, last = NONE, len(tableau[0]) - 1
    for row in range(len(basic)):
        if tableau[row, column] > tolerance:
            if best == NONE:
                best = row
                continue
            mine = tableau[row, last] * tableau[best, column]
            theirs = tableau[best, last] * tableau[row, column]
            if mine < theirs or (mine == theirs and basic[row] < basic[best]):
                best = row
    return best
