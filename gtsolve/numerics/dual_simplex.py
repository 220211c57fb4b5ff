"""The best distribution under many homogeneous constraints, few of which bind.

The dual simplex method starts from the best single outcome and mends one broken constraint at a
time. Its tableau has rows only for the variables in use, and a constraint's row is made when it
is found broken, so a pivot costs the size of the support and not the number of constraints.
It runs in floats or wide numbers when compiled, and in Fractions when not.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Floats, Ints, compiled, helper, inlined, window
from gtsolve.native.wide import WIDE
from gtsolve.numerics.best_distribution import Program, is_optimal
from gtsolve.numerics.pivoting import NONE, Tableau, pivot

_COSTS = 0  # the tableau's row for the objective
_PIVOTS = 100  # for each variable
_FOUND, _LOST, _SPENT = range(3)  # how a search ends: at the optimum, astray, or out of work


class _Precision(NamedTuple):
    """The allowances that suit one kind of arithmetic."""

    nudge: Any
    """Gains are lowered by uneven amounts up to this, so that ties cannot stall the method."""
    slack: Any
    """Constraints are loosened by this, so that rounded entries cannot make them inconsistent."""
    tolerance: Any
    """Smaller numbers count as zero."""
    cost: int
    """What rewriting an entry counts for. Fractions, as the last resort, are never cut off."""


class _Budget(NamedTuple):
    """The most tableau entries to rewrite, in floats."""

    usual: float
    crowded: float
    """The same once many of the variables are in use, which shows that the end is far off."""


_CROWDED = 0.375  # the share of the variables that counts as many
_MOST_WORK = 4e10  # compiled code delays Ctrl-C, and this takes some seconds
_FLOATS = _Precision(nudge=2e-10, slack=0.0, tolerance=1e-12, cost=1)
_WIDE = _Precision(nudge=2e-10, slack=1e-14, tolerance=1e-20, cost=16)
_EXACT = _Precision(nudge=Fraction(1, 2**32), slack=0, tolerance=Fraction(0), cost=0)


@helper
def solve(program: Program) -> tuple[bool, Floats]:
    """Whether the optimum was found and proved to be within 1e-9, and the optimum.

    Wide numbers take over if floats go astray. Both stop where an interior-point method is likely
    to be quicker.
    """
    answer = np.empty(len(program.gains) + 2 * program.constraints)
    return _solve(_borrowed(program), answer), answer[: len(program.gains)]


@compiled
def solve_patiently(program: Program) -> tuple[bool, Floats]:
    """The same in wide numbers alone, for up to some seconds."""
    x, prices = np.empty(len(program.gains)), np.empty(program.constraints)
    ending = _optimise(program, x, prices, WIDE, _WIDE, _Budget(_MOST_WORK, _MOST_WORK))
    return ending == _FOUND and is_optimal(program, x, prices, np.empty_like(prices)), x


def solve_exactly(program: Program) -> tuple[bool, Floats]:
    """The same for a program of Fractions, however long it takes."""
    x, prices = np.empty(len(program.gains)), np.empty(program.constraints)
    return _optimise(program, x, prices, object, _EXACT, _Budget(0, 0)) == _FOUND, x


@inlined
def _solve(program: Program, answer: Floats) -> bool:
    size, constraints = len(program.gains), program.constraints
    x, prices = window(answer, 0, (size,)), window(answer, size, (constraints,))
    levels = window(answer, size + constraints, (constraints,))
    budget = _worth_trying(program)
    ending = _optimise(program, x, prices, np.float64, _FLOATS, budget)
    if ending == _SPENT:
        return False
    if ending == _FOUND and is_optimal(program, x, prices, levels):
        return True
    ending = _optimise(program, x, prices, WIDE, _WIDE, budget)
    return ending == _FOUND and is_optimal(program, x, prices, levels)


@inlined
def _worth_trying(program: Program) -> _Budget:
    """About what an interior-point method costs: to start, read the entries, and factorise."""
    overhead = 3e7 + 200 * program.entries.size
    factorising = 1.5 * min(len(program.gains), program.constraints) ** 3
    return _Budget(min(2 * overhead + factorising, _MOST_WORK), overhead)


@inlined
def _borrowed(program: Program) -> Program:
    """The same program, on arrays that cost no reference counting."""
    gains, entries, targets, outcomes, constraints = program
    gains, entries = window(gains, 0, gains.shape), window(entries, 0, entries.shape)
    return Program(gains, entries, window(targets, 0, targets.shape), outcomes, constraints)


@inlined
def _optimise(
    program: Program, x: Floats, prices: Floats, kind: Any, precision: _Precision, budget: _Budget
) -> int:
    """Write the optimum and the dual prices, in arithmetic of this dtype. Say how it ended."""
    size = len(program.gains)
    height = min(size, program.constraints + 1) + 2
    numbers = np.empty(height * size + program.constraints, kind)
    variables = np.empty(height + size - 1, np.int64)
    return _iterate(program, x, prices, precision, budget, numbers, variables)


@helper
def _iterate(
    program: Program,
    x: Floats,
    prices: Floats,
    precision: _Precision,
    budget: _Budget,
    numbers: NDArray[Any],
    variables: Ints,
) -> int:
    size = len(program.gains)
    height = len(variables) - size + 1
    tableau = window(numbers, 0, (height, size))
    levels = window(numbers, tableau.size, (program.constraints,))
    basic, free = window(variables, 0, (height,)), window(variables, height, (size - 1,))
    _start(program, tableau, basic, free, precision.nudge)
    rows, work = 2, 0
    for _ in range(_PIVOTS * size):
        row, lowest = _most_negative(tableau[:rows], precision.tolerance)
        _write_levels(program, tableau[:rows], basic, free, precision.slack, levels)
        constraint, slot = _most_broken(program, basic[:rows], levels, lowest)
        if constraint != NONE:
            row, rows = rows, rows + 1
            _add_row(program, tableau[:rows], basic, free, constraint, slot)
            tableau[row, -1] += precision.slack
        elif row == NONE:
            _read(tableau[:rows], basic, free, x, prices)
            return _FOUND
        column = _entering(tableau[_COSTS], tableau[row], precision.tolerance)
        if column == NONE:
            return _LOST
        work += precision.cost * rows * size
        if work > (budget.usual if rows < _CROWDED * size else budget.crowded):
            return _SPENT
        pivot(tableau[:rows], basic, free, row, column)
        if basic[row] >= size:  # a constraint that no longer binds needs no row
            rows -= 1
            basic[row] = basic[rows]
            for index in range(size):
                tableau[row, index] = tableau[rows, index]
    return _LOST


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
    costs[-1], tableau[1, -1], basic[1] = -lowest, 1, best


@inlined
def _most_negative(tableau: Tableau, tolerance: float) -> tuple[int, Any]:
    worst, lowest = NONE, -tolerance
    for row in range(1, len(tableau)):
        if tableau[row, -1] < lowest:
            worst, lowest = row, tableau[row, -1]
    return worst, lowest


@inlined
def _write_levels(
    program: Program, tableau: Tableau, basic: Ints, free: Ints, slack: float, levels: NDArray[Any]
) -> None:
    """How far above zero each constraint is."""
    size = len(program.gains)
    for constraint in range(len(levels)):
        levels[constraint] = slack
    for row in range(1, len(tableau)):
        entries, targets = program.entries[basic[row]], program.targets[basic[row]]
        weight = tableau[row, -1]
        for slot in range(len(entries)):
            levels[targets[slot]] += entries[slot] * weight
    for variable in free:
        if variable >= size:
            levels[variable - size] = 0


@inlined
def _most_broken(
    program: Program, basic: Ints, levels: NDArray[Any], lowest: Any
) -> tuple[int, int]:
    """The lowest constraint and its slot, or NONE if none is below `lowest`."""
    is_broken = False
    for level in levels:
        if level < lowest:
            is_broken, lowest = True, level
    for row in range(1, len(basic) if is_broken else 0):
        for slot, constraint in enumerate(program.targets[basic[row]]):
            if levels[constraint] == lowest:
                return constraint, slot
    return NONE, NONE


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
    new[-1] = 0
    for row in range(1, last):
        if program.targets[basic[row], slot] == constraint:
            entry, other = program.entries[basic[row], slot], tableau[row]
            for column in range(size):
                new[column] += entry * other[column]


@inlined
def _entering(costs: Tableau, row: Tableau, tolerance: float) -> int:
    """Harris's test: the largest pivot among those that keep every cost above a hair below zero."""
    best, limit, leeway = NONE, np.inf, tolerance / 10
    for column in range(len(row) - 1):
        ratio = (
            (max(costs[column], 0) + leeway) / -row[column] if row[column] < -tolerance else np.inf
        )
        if ratio < limit:
            best, limit = column, ratio
    if best != NONE:
        for column in range(len(row) - 1):
            if (row[column] < row[best]) & (costs[column] + limit * row[column] <= 0):
                best = column
        costs[best] = max(costs[best], 0)
    return best


@inlined
def _read(tableau: Tableau, basic: Ints, free: Ints, x: Floats, prices: Floats) -> None:
    for variable in range(len(x)):
        x[variable] = 0
    for constraint in range(len(prices)):
        prices[constraint] = 0
    for row in range(1, len(tableau)):
        x[basic[row]] = float(tableau[row, -1])
    for column, variable in enumerate(free):
        if variable >= len(x):
            prices[variable - len(x)] = max(float(tableau[_COSTS, column]), 0.0)
