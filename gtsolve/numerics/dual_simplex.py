"""The best distribution under many homogeneous constraints, few of which bind.

The dual simplex method starts from the best single outcome and mends one broken constraint at a
time. Its tableau has rows only for the variables in use, and a constraint's row is made when it
is found broken, so a pivot costs the size of the support and not the number of constraints.
It runs in floats when compiled, and in Fractions when not.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import IntMatrix, Ints, helper, inlined, window
from gtsolve.numerics.pivoting import NONE, Tableau, pivot

_COSTS = 0  # the tableau's row for the objective
_PIVOTS = 50  # for each variable
_WORK = 4e9  # tableau entries rewritten, which keeps a compiled run to a second or two


class Program(NamedTuple):
    """Maximise `gains @ x`, where `x >= 0`, `sum(x[:outcomes]) == 1` and no constraint is negative.

    Variable `v` adds `entries[v, slot] * x[v]` to the constraint `targets[v, slot]`, and a
    constraint has the same slot in all variables. Variables past `outcomes` have negative gains.
    """

    gains: NDArray[Any]
    entries: NDArray[Any]
    targets: IntMatrix
    outcomes: int
    constraints: int


@helper
def optimise(
    program: Program, x: NDArray[Any], prices: NDArray[Any], nudge: float, tolerance: float
) -> bool:
    """Write the optimum and the constraints' dual prices, or say that they were not reached.

    Gains are lowered by uneven amounts up to `nudge`, so that ties cannot stall the method.
    Constraints and variables may end as low as `-tolerance`.
    """
    size = len(program.gains)
    tableau = np.empty((min(size, program.constraints + 1) + 2, size), x.dtype)
    variables = np.empty(len(tableau) + size - 1, np.int64)
    basic, free = variables[: len(tableau)], variables[len(tableau) :]
    _start(program, tableau, basic, free, nudge)
    rows, work = 2, 0
    for _ in range(_PIVOTS * size):
        row = _most_negative(program, tableau, basic, free, rows, prices, tolerance)
        if row == NONE:
            _read(tableau, basic[:rows], free, x, prices)
            return True
        column = _entering(tableau[_COSTS], tableau[row], tolerance)
        rows, work = max(rows, row + 1), work + rows * size
        if column == NONE or work > _WORK:
            return False
        pivot(tableau[:rows], basic, free, row, column)
        if basic[row] >= size:  # a constraint that no longer binds needs no row
            rows -= 1
            basic[row] = basic[rows]
            for index in range(size):
                tableau[row, index] = tableau[rows, index]
    return False


@helper
def shortfall(program: Program, x: NDArray[Any], prices: NDArray[Any]) -> float:
    """A bound on how far `x` is below the optimum, by weak duality, whatever its `prices` are.

    It takes variables past the outcomes to be at most 1.
    """
    highest, rest = -np.inf, 0.0
    for variable in range(len(x)):
        gain = program.gains[variable]
        rest -= gain * x[variable]
        for slot in range(program.entries.shape[1]):
            price = prices[program.targets[variable, slot]]
            gain += program.entries[variable, slot] * max(price, 0.0)
        if variable < program.outcomes:
            highest = max(highest, gain)
        else:
            rest += max(gain, 0.0)
    return highest + rest


@inlined
def _start(program: Program, tableau: Tableau, basic: Ints, free: Ints, nudge: float) -> None:
    """Put all the weight on the best outcome. The constraints are numbered after the variables."""
    costs, size, best = tableau[_COSTS], len(program.gains), 0
    for variable in range(size):
        uneven = (variable + 1) ** 2 * 40503 % 65521
        costs[variable] = nudge * uneven / 65521 - program.gains[variable]
        if variable < program.outcomes and costs[variable] < costs[best]:
            best = variable
    lowest = costs[best]
    for column in range(size - 1):
        free[column] = variable = column + int(column >= best)
        tableau[1, column] = int(variable < program.outcomes)
        costs[column] = costs[variable] - lowest * tableau[1, column]
    costs[size - 1], tableau[1, size - 1], basic[1] = -lowest, 1, best


@inlined
def _most_negative(
    program: Program,
    tableau: Tableau,
    basic: Ints,
    free: Ints,
    rows: int,
    levels: NDArray[Any],
    tolerance: float,
) -> int:
    """The row of a negative variable, or else a new row for the most broken constraint, or NONE."""
    size, worst, lowest = len(program.gains), NONE, -tolerance
    for row in range(1, rows):
        if tableau[row, size - 1] < lowest:
            worst, lowest = row, tableau[row, size - 1]
    if worst != NONE:
        return worst
    for constraint in range(len(levels)):
        levels[constraint] = 0
    for row in range(1, rows):
        entries, targets = program.entries[basic[row]], program.targets[basic[row]]
        for slot in range(len(entries)):
            levels[targets[slot]] += entries[slot] * tableau[row, size - 1]
    for variable in free:
        if variable >= size:
            levels[variable - size] = 0
    worst_slot = 0
    for row in range(1, rows):
        targets = program.targets[basic[row]]
        for slot in range(len(targets)):
            if levels[targets[slot]] < lowest:
                worst, worst_slot, lowest = targets[slot], slot, levels[targets[slot]]
    if worst == NONE:
        return NONE
    _add_row(program, window(tableau, 0, (rows + 1, size)), basic, free, worst, worst_slot)
    return rows


@inlined
def _add_row(
    program: Program, tableau: Tableau, basic: Ints, free: Ints, constraint: int, slot: int
) -> None:
    """Write a constraint, in terms of the free variables, into the last row."""
    last, size = len(tableau) - 1, len(program.gains)
    new, basic[last] = tableau[last], size + constraint
    for column, variable in enumerate(free):
        is_in = variable < size and program.targets[variable, slot] == constraint
        new[column] = -program.entries[variable, slot] if is_in else 0
    new[size - 1] = 0
    for row in range(1, last):
        if program.targets[basic[row], slot] == constraint:
            entry = program.entries[basic[row], slot]
            for column in range(size):
                new[column] += entry * tableau[row, column]


@inlined
def _entering(costs: Tableau, row: Tableau, tolerance: float) -> int:
    """Harris's test: the largest pivot among those that keep every cost above a hair below zero."""
    leeway, limit = tolerance / 100, np.inf
    for column in range(len(row) - 1):
        if row[column] < -tolerance:
            limit = min(limit, (max(costs[column], 0) + leeway) / -row[column])
    best, largest = NONE, tolerance
    for column in range(len(row) - 1):
        if -row[column] > largest and costs[column] <= limit * -row[column]:
            best, largest = column, -row[column]
    if best != NONE:
        costs[best] = max(costs[best], 0)
    return best


@inlined
def _read(tableau: Tableau, basic: Ints, free: Ints, x: NDArray[Any], prices: NDArray[Any]) -> None:
    for variable in range(len(x)):
        x[variable] = 0
    for constraint in range(len(prices)):
        prices[constraint] = 0
    for row in range(1, len(basic)):
        x[basic[row]] = tableau[row, len(free)]
    for column, variable in enumerate(free):
        if variable >= len(x):
            prices[variable - len(x)] = tableau[_COSTS, column]
