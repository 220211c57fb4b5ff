"""A zero-sum game's saddle point, by the simplex method with the steepest-edge rule.

With payoffs moved into [1, 2], maximise `sum(y)` subject to `payoffs @ y <= 1` and `y >= 0`. The
optimum and its dual, each divided by their sum, are the column and the row strategy.

The tableau is held in panels, each `LANES` columns wide. A pivot sweeps each panel once and
measures its columns on the way, so the rule that takes fewest pivots costs next to nothing.
"""

from typing import NamedTuple

import numpy as np

from gtsolve.native import Floats, Ints, Matrix, helper, inlined, window
from gtsolve.native.lanes import (
    LANES,
    Lanes,
    find,
    full,
    greater,
    least,
    lesser,
    load,
    load_or,
    padded,
    replaced,
    store,
)
from gtsolve.numerics.pivoting import NONE

_TOLERANCE = 1e-12
_PIVOTS = 5  # for each action; random games take less than 1
_PATIENCE = 64  # pivots
_TINY = 1e-5  # a pivot that costs about as many digits as an answer can spare
_REBUILDS = 16  # each costs nearly as much as all the pivots so far
_NUDGE = 1e-11
_GOLDEN = (5**0.5 - 1) / 2
_BOUNDS, _COSTS = np.repeat([1.0, np.inf], LANES), np.repeat([-1.0, 0.0], LANES)
"""At the start: for real rows or columns, then for padding, which must not block or enter."""


class _Tableau(NamedTuple):
    """The basic variable of row `i` is `bounds[i]`, less the row times the free variables."""

    panels: Floats
    """By panel, row and lane."""
    bounds: Floats
    entering: Floats
    """A copy of the column that is entering the basis."""
    inverses: Floats
    """Of that column. They are ready sooner than if the pivot's alone were worked out."""
    basic: Ints
    """The variable of each row: `column` stands for a weight, and `~row` for a slack."""
    costs: Floats
    free: Ints
    rows: int


@inlined
def solve_program(payoffs: Matrix, low: float, high: float, strategies: Matrix) -> bool:
    """Write both strategies, for payoffs from `low` to `high`, and say if the optimum was reached.

    `low` must be below `high`. Rounding can spoil the answer, so check it.
    """
    rows, columns = payoffs.shape
    memory = np.empty((rows + 2) * padded(columns) + 4 * padded(rows) + LANES)
    is_solved = _solve(payoffs, low, high, strategies, window(memory, 0, memory.shape))
    return is_solved and len(memory) > 0  # the window is valid only until this last use


@inlined
def _solve(payoffs: Matrix, low: float, high: float, strategies: Matrix, memory: Floats) -> bool:
    rows, columns = payoffs.shape
    tableau = _lay_out(memory, rows, columns)
    basic, free = tableau.basic[:rows], tableau.free[:columns]
    column, is_shaky, rebuilds = _fill(tableau, payoffs, low, high), False, 0
    if column == NONE:  # the range is too narrow to invert
        return False
    for pivots in range(1, _PATIENCE + _PIVOTS * (rows + columns)):
        row = _leaving(tableau, column)
        if not 0 <= row < rows:  # after an overflow, padding can block
            return False
        element, column = tableau.entering[row], _pivot(tableau, row, column)
        if is_shaky and (element > 1 / _TINY or column == NONE) and rebuilds < _REBUILDS:
            column = _rebuild(payoffs, low, high, memory)
            rebuilds += 1
        is_shaky |= element < _TINY
        if column == NONE:
            by_row = _read(tableau.costs, free, 0, strategies)
            by_column = _read(tableau.bounds, basic, 1, strategies)
            for action in range(rows):
                strategies[0, action] /= by_row
            for action in range(columns):
                strategies[1, action] /= by_column
            return True
        if pivots % _PATIENCE == 0:
            _break_ties(tableau.bounds, basic)
    return False


@inlined
def _lay_out(memory: Floats, rows: int, columns: int) -> _Tableau:
    height, width = padded(rows), padded(columns)
    by_row = int(-np.int64(memory.ctypes.data) // memory.itemsize % LANES)  # on a cache line
    by_column = by_row + 4 * height
    return _Tableau(
        panels=window(memory, by_column + 2 * width, (rows * width,)),
        bounds=window(memory, by_row, (height,)),
        entering=window(memory, by_row + height, (height,)),
        inverses=window(memory, by_row + 2 * height, (height,)),
        basic=window(memory, by_row + 3 * height, (height,)).view(np.int64),
        costs=window(memory, by_column, (width,)),
        free=window(memory, by_column + width, (width,)).view(np.int64),
        rows=rows,
    )


@inlined
def _fill(tableau: _Tableau, payoffs: Matrix, low: float, high: float) -> int:
    """Start from `y = 0`, and return the first column to enter."""
    rows, columns = payoffs.shape
    for start in range(0, rows, LANES):
        store(tableau.bounds, start, _initial(_BOUNDS, rows - start))
        for lane in range(LANES):
            window(tableau.basic, start, (LANES,))[lane] = ~(start + lane)
    scale, best = 1 / (high - low), (0.0, NONE)
    for start in range(0, columns, LANES):
        for lane in range(LANES):
            window(tableau.free, start, (LANES,))[lane] = start + lane
        costs, lengths = _initial(_COSTS, columns - start), full(_TOLERANCE)
        store(tableau.costs, start, costs)
        for row in range(rows):
            entries = (load_or(payoffs[row], start, low) - low) * scale - costs
            store(tableau.panels, start * rows + row * LANES, entries)
            lengths = lengths + entries * entries
        best = _better(best, _slopes(costs, lengths), start)
    return best[1]


@inlined
def _initial(pattern: Floats, real: int) -> Lanes:
    """Lanes of `_BOUNDS` or `_COSTS`, of which all but the first `real` are padding."""
    return load(pattern, LANES - min(real, LANES))


@helper
def _break_ties(bounds: Floats, basic: Ints) -> None:
    """Move each slack that is 0 a little, and unevenly, or a large game with ties would stall."""
    for row in range(len(basic)):
        if basic[row] < 0 and bounds[row] < _TOLERANCE:
            bounds[row] = _NUDGE * (1 + row * _GOLDEN - int(row * _GOLDEN))


@helper
def _rebuild(payoffs: Matrix, low: float, high: float, memory: Floats) -> int:
    """Reach the same vertex afresh by large pivots, and return the next column to enter, or NONE.

    Nearly equal actions force a tiny pivot, which makes entries huge, and they cancel later. The
    bounds stay accurate and are kept, since new ones could be negative in an ill-conditioned basis.
    """
    rows, columns = payoffs.shape
    tableau = _lay_out(memory, rows, columns)
    basic, bounds, entering = tableau.basic, tableau.bounds, tableau.entering
    kept = np.empty(rows + columns)  # by `rows + variable`
    kept[:] = np.inf
    for row in range(rows):
        kept[rows + basic[row]] = bounds[row]
    following = _fill(tableau, payoffs, low, high)
    for column in range(columns):
        if kept[rows + column] < np.inf:
            _leaving(tableau, column)
            best, largest = 0, 0.0
            for row in range(rows):
                if kept[rows + basic[row]] == np.inf and abs(entering[row]) > largest:
                    best, largest = row, abs(entering[row])
            following = _pivot(tableau, best, column)
    for row in range(rows):
        bounds[row] = kept[rows + basic[row]]
    return following


@inlined
def _leaving(tableau: _Tableau, column: int) -> int:
    """Copy `column` into `entering`, and return the row that blocks it first, or NONE.

    A near tie goes to the largest pivot.
    """
    rows, lane = tableau.rows, column & (LANES - 1)
    panel = window(tableau.panels, (column - lane) * rows, (rows, LANES))
    best = (0.0, NONE)
    for start in range(0, rows, LANES):
        entries = full(0)
        for each in range(LANES):
            entries = replaced(entries, each, panel[min(start + each, rows - 1), lane])
        store(tableau.entering, start, entries)
        store(tableau.inverses, start, full(1) / entries)
        room = greater(load(tableau.bounds, start), 0) + _TOLERANCE
        best = _better(best, entries / (room * -1), start)
    return best[1]


@inlined
def _pivot(tableau: _Tableau, row: int, column: int) -> int:
    """Exchange the variables of `row` and `column`. Return the next column to enter, or NONE."""
    panels, bounds, entering, inverses, basic, costs, free, rows = tableau
    basic[row], free[column] = free[column], basic[row]
    inverse, cost = inverses[row], costs[column]
    step = max(bounds[row], 0.0) * inverse
    for start in range(0, rows, LANES):
        moved = load(bounds, start) - load(entering, start) * step
        store(bounds, start, replaced(moved, row - start, step))
    best = (0.0, NONE)
    for start in range(0, len(costs), LANES):
        panel = window(panels, start * rows, (rows * LANES,))
        leaving = replaced(load(panel, row * LANES), column - start, 1) * inverse
        lengths = leaving * leaving + _TOLERANCE
        for other in range(rows):  # the pivot row too, which is quicker than to skip it
            entries = replaced(load(panel, other * LANES), column - start, 0)
            entries = entries - leaving * entering[other]
            store(panel, other * LANES, entries)
            lengths = lengths + entries * entries
        store(panel, row * LANES, leaving)
        reduced = replaced(load(costs, start), column - start, 0) - leaving * cost
        store(costs, start, reduced)
        best = _better(best, _slopes(reduced, lengths), start)
    return best[1]


@inlined
def _slopes(costs: Lanes, lengths: Lanes) -> Lanes:
    """Minus the squared gain for each unit of distance along an edge, or 0 if nothing is gained."""
    gains = lesser(costs + _TOLERANCE, 0)
    return gains * (costs * -1) / lengths


@inlined
def _better(best: tuple[float, int], scores: Lanes, start: int) -> tuple[float, int]:
    """The lowest score so far and its position, after seeing the lanes from `start`."""
    lowest = least(scores)
    position = start + find(scores, lowest)
    return min(best[0], lowest), position if lowest < best[0] else best[1]


@inlined
def _read(numbers: Floats, variables: Ints, player: int, strategies: Matrix) -> float:
    """Write the weight of each variable's action, or 0 unless it is `player`'s. Return their sum.

    Slacks belong to player 0 and weights to player 1. No branch depends on which is which.
    """
    total = 0.0
    for index, variable in enumerate(variables):
        is_played = ((variable >= 0) == player) & (numbers[index] > _TOLERANCE)
        weight = numbers[index] if is_played else 0.0
        strategies[int(variable >= 0), max(variable, ~variable)] = weight
        total += weight
    return total
