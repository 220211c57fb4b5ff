"""Integer pivoting whose every sign is certain.

A tableau is either exact or rounded. An exact one holds Python's integers and runs uncompiled. A
rounded one holds floats, each with a bound on its distance from the exact entry, and runs compiled.
Where a bound leaves a sign open it sets `in_doubt`, and the caller must do that job again exactly.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from gtsolve.analysis.clock import Clock
from gtsolve.native import (
    Bools,
    Callback,
    Floats,
    Ints,
    Matrix,
    Struct,
    call_python,
    helper,
    inlined,
)

COSTS = BOUNDS = 0
"""The row of the objective, and the column of the right-hand sides."""

_ROUNDING = 2.0**-50  # covers the four roundings, each of 2**-53, on the way to a new entry
_SLACK = 1 + 2.0**-40  # covers the roundings in computing a bound
_UNDERFLOW = 1e-290
_WHOLE_BITS = 32  # larger payoffs are scaled into [0, 1], or their minors would overflow


class Tableau(Struct):
    """Row `i` says `determinant * basic[i] + sum_j entries[i][j] * free[j] = entries[i][BOUNDS]`.

    `basic` and `free` hold the numbers of variables, from 1. Row COSTS says the same of the
    objective, which is maximised.
    """

    entries: Matrix
    determinant: float
    basic: Ints
    free: Ints
    height: int
    width: int
    """The rows and columns in use, with COSTS and BOUNDS."""
    actions: Ints
    """By variable: `a` for the weight of action `a`, or `~a` for the slack of the reply `a`."""
    spare: Ints
    is_reusable: bool
    """Whether the next job can pivot on from here. In floats, errors would build up."""

    payoffs: Matrix
    """The coefficients that the tableau is filled from, by reply and action."""
    point: Floats
    """The weight of each action at the last vertex that was read."""
    is_point_exact: bool

    rounded: bool
    whole: bool
    """Whether the exact entries are integers, so that an error below 1/2 can be rounded away."""
    errors: Matrix
    determinant_error: float
    in_doubt: bool
    check_clock: Callback


def exact_tableau(payoffs: Sequence[Sequence[int]], clock: Clock) -> Tableau:
    """Room for the constraints `payoffs`. Python indexes lists far faster than arrays."""
    height, width = len(payoffs) + 1, len(payoffs[0]) + 1
    tableau = SimpleNamespace(
        entries=[[0] * width for _ in range(height)],
        basic=[0] * height,
        free=[0] * width,
        actions=[0] * (height + width),
        spare=[0] * (height + width),
        payoffs=payoffs,
        point=[0] * (width - 1),
        is_reusable=False,
        rounded=False,
        in_doubt=False,
        check_clock=clock.check,
    )
    return cast(Tableau, tableau)


def rounded_tableau(payoffs: Sequence[Sequence[int]]) -> Tableau:
    """Room for the constraints `payoffs`, of which none is negative."""
    height, width = len(payoffs) + 1, len(payoffs[0]) + 1
    bits = max(map(max, payoffs)).bit_length()
    whole, scale = bits <= _WHOLE_BITS, 1 << bits
    floats: Any = payoffs
    if not whole:
        floats = [[each and each / scale + _UNDERFLOW / 2 for each in row] for row in payoffs]
    return Tableau(
        entries=np.zeros((height, width)),
        errors=np.zeros((height, width)),
        basic=np.zeros(height, np.int64),
        free=np.zeros(width, np.int64),
        actions=np.zeros(height + width, np.int64),
        spare=np.zeros(height + width, np.int64),
        payoffs=floats,
        point=np.zeros(width - 1),
        rounded=True,
        whole=whole,
    )


@helper
def begin(tableau: Tableau, height: int, width: int) -> None:
    """Start from the entries just filled in."""
    tableau.height, tableau.width, tableau.determinant = height, width, 1
    if tableau.rounded:
        tableau.in_doubt, tableau.determinant_error = False, 0
        for i in range(height):
            for j in range(width):
                error = abs(tableau.entries[i, j]) * _ROUNDING
                tableau.errors[i, j] = 0 if error == 0 or tableau.whole else error + _UNDERFLOW


@helper
def pivot(tableau: Tableau, row: int, column: int) -> None:
    """Exchange the variable of `row` with that of `column`, keeping the determinant positive."""
    entries, columns, divisor = tableau.entries, range(tableau.width), tableau.determinant
    leaving = entries[row]
    sign = 1 if leaving[column] > 0 else -1
    if sign < 0:
        for j in columns:
            leaving[j] = -leaving[j]
    element = leaving[column]
    for i in range(tableau.height):
        if i != row:
            other = entries[i]
            factor = other[column]
            if tableau.rounded:
                _eliminate_rounded(tableau, i, row, column)
            else:
                call_python(tableau.check_clock, 0)
                for j in columns:
                    other[j] = (element * other[j] - factor * leaving[j]) // divisor
            other[column] = -sign * factor
    leaving[column], tableau.determinant = sign * divisor, element
    tableau.basic[row], tableau.free[column] = tableau.free[column], tableau.basic[row]
    if tableau.rounded:
        error = tableau.errors[row, column]
        tableau.errors[row, column], tableau.determinant_error = tableau.determinant_error, error
        tableau.in_doubt |= not element > error


@inlined
def _eliminate_rounded(tableau: Tableau, i: int, row: int, column: int) -> None:
    entries, errors, whole = tableau.entries, tableau.errors, tableau.whole
    element, element_error = entries[row, column], errors[row, column]
    factor, factor_error = entries[i, column], errors[i, column]
    divisor, divisor_error = tableau.determinant, tableau.determinant_error
    inverse, inverse_bound = 1 / divisor, _SLACK / (divisor - divisor_error)
    for j in range(tableau.width):
        value = (element * entries[i, j] - factor * entries[row, j]) * inverse
        error = _product_error(element, element_error, entries[i, j], errors[i, j])
        error += _product_error(factor, factor_error, entries[row, j], errors[row, j])
        is_zero = error == 0
        error = (error + abs(value) * divisor_error + _UNDERFLOW) * inverse_bound + _UNDERFLOW
        known = is_zero or (whole and error < 0.5)
        entries[i, j] = np.rint(value) if known else value
        errors[i, j] = 0.0 if known else error
    errors[i, column] = factor_error


@inlined
def _product_error(a: float, a_error: float, b: float, b_error: float) -> float:
    """A product with an exact zero has no error, so the zeros of a sparse game stay certain."""
    error = (abs(a) + a_error) * b_error + (a_error + _ROUNDING * abs(a)) * abs(b)
    return 0.0 if abs(a) + a_error == 0 or abs(b) + b_error == 0 else error + _UNDERFLOW


@inlined
def minor(tableau: Tableau, i: int, j: int, k: int, m: int) -> Any:
    """A number with the sign of `entries[i][j] * entries[k][m] - entries[i][m] * entries[k][j]`."""
    entries = tableau.entries
    value = entries[i][j] * entries[k][m] - entries[i][m] * entries[k][j]
    if tableau.rounded:
        errors = tableau.errors
        error = _product_error(entries[i, j], errors[i, j], entries[k, m], errors[k, m])
        error += _product_error(entries[i, m], errors[i, m], entries[k, j], errors[k, j])
        if error == 0 or (tableau.whole and error * _SLACK < 0.5):
            return np.rint(value)
        tableau.in_doubt |= not error * _SLACK < abs(value) < np.inf
    return value


@inlined
def costs_less(tableau: Tableau, j: int, m: int) -> bool:
    """Whether column `j` has a lower cost than column `m`."""
    difference = tableau.entries[COSTS][j] - tableau.entries[COSTS][m]
    if tableau.rounded:
        error = tableau.errors[COSTS, j] + tableau.errors[COSTS, m]
        tableau.in_doubt |= not (error == 0 or abs(difference) > error * _SLACK)
    return difference < 0


@inlined
def has_sure_sign(tableau: Tableau, i: int, j: int) -> bool:
    if not tableau.rounded:
        return True
    return tableau.errors[i, j] == 0 or tableau.errors[i, j] < abs(tableau.entries[i, j]) < np.inf


@helper
def confirm_signs(tableau: Tableau) -> bool:
    """Require sure signs of the costs, the bounds, and the rows whose bound is 0."""
    if tableau.rounded:
        for i in range(tableau.height):
            in_full = i == COSTS or tableau.entries[i, BOUNDS] == 0
            for j in range(tableau.width if in_full else BOUNDS + 1):
                tableau.in_doubt |= not has_sure_sign(tableau, i, j)
    return not tableau.in_doubt


@helper
def read_point(tableau: Tableau) -> None:
    """Set `point` to the vertex times the determinant."""
    tableau.is_point_exact = not tableau.rounded or tableau.determinant_error == 0
    for action in range(len(tableau.point)):
        tableau.point[action] = 0
    for row in range(1, tableau.height):
        action = tableau.actions[tableau.basic[row]]
        if action >= 0:
            tableau.point[action] = tableau.entries[row][BOUNDS]
            if tableau.rounded:
                tableau.is_point_exact &= tableau.errors[row, BOUNDS] == 0


@helper
def keep_optimal_columns(tableau: Tableau) -> None:
    """From an optimum, hold at zero each variable that has a cost. The optimal face is left."""
    kept = 1
    for column in range(1, tableau.width):
        if tableau.entries[COSTS][column] == 0:
            tableau.free[kept] = tableau.free[column]
            for row in range(tableau.height):
                tableau.entries[row][kept] = tableau.entries[row][column]
                if tableau.rounded:
                    tableau.errors[row, kept] = tableau.errors[row, column]
            kept += 1
    tableau.width = kept


@helper
def aim_here(tableau: Tableau) -> None:
    """Make the present basis the only optimal one: the objective is a constant less `sum(free)`."""
    for column in range(tableau.width):
        tableau.entries[COSTS][column] = (
            -tableau.determinant if column == BOUNDS else tableau.determinant
        )
        if tableau.rounded:
            tableau.errors[COSTS, column] = tableau.determinant_error


@helper
def aim_at_slacks(tableau: Tableau, replies: Bools) -> None:
    """Make the objective minus the total slack of these replies."""
    for column in range(tableau.width):
        action = tableau.actions[tableau.free[column]]
        is_counted = column != BOUNDS and action < 0 and replies[~action]
        tableau.entries[COSTS][column] = tableau.determinant if is_counted else 0
        if tableau.rounded:
            tableau.errors[COSTS, column] = tableau.determinant_error if is_counted else 0
    for row in range(1, tableau.height):
        action = tableau.actions[tableau.basic[row]]
        if action < 0 and replies[~action]:
            _subtract_from_costs(tableau, row)


@inlined
def _subtract_from_costs(tableau: Tableau, row: int) -> None:
    costs, entries = tableau.entries[COSTS], tableau.entries[row]
    for j in range(tableau.width):
        costs[j] -= entries[j]
        if tableau.rounded:
            error = tableau.errors[COSTS, j] + tableau.errors[row, j] + abs(costs[j]) * _ROUNDING
            known = tableau.whole and error * _SLACK < 0.5
            costs[j] = np.rint(costs[j]) if known else costs[j]
            tableau.errors[COSTS, j] = 0.0 if known else error * _SLACK
