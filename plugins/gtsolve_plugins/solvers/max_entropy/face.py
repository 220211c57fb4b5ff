"""The set of a player's optimal strategies, as a face of its linear program.

With the player's losses moved into [1, 2], the program is to maximise `sum(x)` subject to
`losses @ x + slacks == 1`. Its variables are numbered with the actions first, then the slacks.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Ints, Matrix, helper, inlined, window
from gtsolve.native.wide import WIDE
from gtsolve.numerics.objectives import TIE, extent
from gtsolve.numerics.pivoting import Tableau, maximise


class Face(NamedTuple):
    """A feasible tableau. Variables that are neither basic nor free are zero throughout."""

    tableau: Tableau
    basic: Ints
    free: Ints
    variables: int


@helper
def optimal_face(payoffs: Matrix, player: int, tolerance: float) -> tuple[bool, Face]:
    """Whether it was found, and the face. `payoffs` are those of player 0, by row and column."""
    actions, replies = payoffs.shape[player], payoffs.shape[1 - player]
    low, high = extent(window(payoffs, 0, (payoffs.size,)))
    tableau = np.empty((replies + 1, actions + 1), WIDE)
    tableau[replies, actions] = 0
    zero = tableau[replies, actions]  # sums that start from this are not rounded to floats
    scale = 1 / (zero + high - low) if high > low else zero
    for reply in range(replies):
        for action in range(actions):
            if player:
                loss = zero + payoffs[reply, action] - low
            else:
                loss = zero + high - payoffs[action, reply]
            tableau[reply, action] = 1 + loss * scale
        tableau[reply, actions] = 1
    for action in range(actions):
        tableau[replies, action] = -1
    variables = np.arange(actions + replies)
    face = Face(tableau, variables[actions:], variables[:actions], len(variables))
    return _maximise(face, tolerance), _where_optimal(face, tolerance)


@helper
def interior_point(face: Face, tolerance: float) -> tuple[bool, Face, NDArray[Any]]:
    """Whether it was found, the face with no needless free variable, and a point well inside it.

    The point is the mean of vertices that each maximise a variable. A variable that cannot be
    positive is exactly zero there.
    """
    total, count = np.empty(face.variables, WIDE), 0
    variable = 0
    while variable < face.variables:
        if count == 0:
            for each in range(face.variables):
                total[each] = 0
        if count == 0 or total[variable] <= tolerance:
            _aim_at(face, variable)
            if not _maximise(face, tolerance):
                return False, face, total
            if face.tableau[-1, -1] <= tolerance and _has_costs(face, tolerance):
                face, count, variable = _where_optimal(face, tolerance), 0, 0
                continue
            count += 1
            for row in range(len(face.basic)):
                total[face.basic[row]] += face.tableau[row, -1]
        variable += 1 if len(face.free) else face.variables
    for each in range(face.variables):
        total[each] = total[each] / count if total[each] > tolerance else 0
    return True, face, total


@helper
def _maximise(face: Face, tolerance: float) -> bool:
    """Say whether the optimum was reached, and the entries taken for zero did no harm."""
    if not maximise(face.tableau, face.basic, face.free, tolerance):
        return False
    for row in range(len(face.basic)):
        if face.tableau[row, -1] < -2 * TIE:
            return False
    return True


@inlined
def _aim_at(face: Face, variable: int) -> None:
    """Make a variable the objective."""
    costs = face.tableau[-1]
    for column in range(len(face.free)):
        costs[column] = -1 if face.free[column] == variable else 0
    costs[-1] = 0
    for row in range(len(face.basic)):
        if face.basic[row] == variable:
            for column in range(len(costs)):
                costs[column] = face.tableau[row, column]


@inlined
def _has_costs(face: Face, tolerance: float) -> bool:
    for column in range(len(face.free)):
        if face.tableau[-1, column] > tolerance:
            return True
    return False


@helper
def _where_optimal(face: Face, tolerance: float) -> Face:
    """From an optimal tableau, drop the free variables that would lower the objective."""
    tableau, columns, width = face.tableau, np.empty(len(face.free) + 1, np.int64), 0
    for column in range(len(face.free)):
        if tableau[-1, column] <= tolerance:
            columns[width], face.free[width] = column, face.free[column]
            width += 1
    columns[width] = len(face.free)
    narrower = np.empty((len(tableau), width + 1), WIDE)
    for row in range(len(tableau)):
        for column in range(width + 1):
            narrower[row, column] = tableau[row, columns[column]]
    return Face(narrower, face.basic, face.free[:width], face.variables)
