"""The lexicographic simplex method, forwards to an optimum and in reverse to every vertex.

Relaxing the bound of variable `v` by `epsilon ** v` leaves no ties, so the method cannot cycle, and
its paths from all bases to one root form a tree. This is Avis and Fukuda's reverse search.

A basis is stored as the variables in which it differs from the root, padded with NONE.
"""

from collections.abc import Sequence
from fractions import Fraction

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.tableau import (
    BOUNDS,
    COSTS,
    Tableau,
    aim_here,
    begin,
    confirm_signs,
    costs_less,
    exact_tableau,
    has_sure_sign,
    keep_optimal_columns,
    minor,
    pivot,
    read_point,
)
from gtsolve.native import Ints, helper

NONE = 0


@helper
def start_at_origin(tableau: Tableau, width: int) -> None:
    """Number the variables of new entries. `free` holds the action of each column."""
    height = len(tableau.basic)
    begin(tableau, height, width)
    for row in range(1, height):
        tableau.basic[row], tableau.actions[row] = row, ~(row - 1)
    for column in range(1, width):
        tableau.actions[height + column] = tableau.free[column]
        tableau.free[column] = height + column


@helper
def maximise(tableau: Tableau) -> None:
    """Pivot to the optimum of a bounded program. No basis recurs, which bounds the loop."""
    while improve(tableau):
        pass


@helper
def improve(tableau: Tableau) -> bool:
    """Pivot on the steepest cost, or say that the basis is optimal or in doubt."""
    if not confirm_signs(tableau):
        return False
    best = NONE
    for column in range(1, tableau.width):
        improves = tableau.entries[COSTS][column] < 0
        if improves and (best == NONE or costs_less(tableau, column, best)):
            best = column
    if best != NONE:
        pivot(tableau, blocking_row(tableau, best), best)
    return best != NONE


@helper
def blocking_row(tableau: Tableau, column: int) -> int:
    """The row whose variable reaches its bound first as that of `column` grows."""
    best, exact = NONE, not tableau.rounded
    for row in range(1, tableau.height):
        if tableau.entries[row][column] > 0 and (exact or has_sure_sign(tableau, row, column)):
            order = -1 if best == NONE else minor(tableau, row, BOUNDS, best, column)
            if order < 0 or (order == 0 and _wins_tie(tableau, row, best, column)):
                best = row
    if not exact:  # an entry so near zero that its sign is open must still be shown not to block
        for row in range(1, tableau.height):
            if not has_sure_sign(tableau, row, column):
                clear = best != NONE and minor(tableau, row, BOUNDS, best, column) > 0
                tableau.in_doubt |= not clear
    return best


@helper
def _wins_tie(tableau: Tableau, row: int, rival: int, column: int) -> bool:
    """The lowest variable on which the two rows' ratios differ decides."""
    lowest = min(tableau.basic[row], tableau.basic[rival])
    wins = lowest == tableau.basic[rival]
    for j in range(1, tableau.width):
        if j != column and tableau.free[j] < lowest:
            order = minor(tableau, row, j, rival, column)
            if order != 0:
                lowest, wins = tableau.free[j], order < 0
    return wins


@helper
def root_on_optimal_face(tableau: Tableau) -> None:
    """From an optimum, keep only the optimal face, and make the present basis its root."""
    keep_optimal_columns(tableau)
    aim_here(tableau)
    height, former = tableau.height, tableau.spare
    for variable in range(len(former)):
        former[variable] = tableau.actions[variable]
    for row in range(1, height):
        tableau.actions[row], tableau.basic[row] = former[tableau.basic[row]], row
    for column in range(1, tableau.width):
        tableau.actions[height + column] = former[tableau.free[column]]
        tableau.free[column] = height + column


@helper
def move_to(tableau: Tableau, basis: Ints) -> bool:
    """Pivot to `basis`, and say whether the signs there are certain."""
    entries, is_wanted = tableau.entries, tableau.spare
    for variable in range(len(is_wanted)):
        is_wanted[variable] = variable < tableau.height
    for variable in basis:
        is_wanted[variable] = variable > tableau.height
    for column in range(1, tableau.width):
        if is_wanted[tableau.free[column]] and not tableau.in_doubt:
            best = NONE
            for row in range(1, tableau.height):
                if not is_wanted[tableau.basic[row]] and (
                    best == NONE or abs(entries[row][column]) > abs(entries[best][column])
                ):
                    best = row
            pivot(tableau, best, column)
    return confirm_signs(tableau)


@helper
def row_to_child(tableau: Tableau, column: int) -> int:
    """The row to pivot on, if the simplex method would undo that pivot at once; or else NONE.

    The method enters the lowest variable that improves the objective.
    """
    if tableau.entries[COSTS][column] <= 0:
        return NONE
    row = blocking_row(tableau, column)
    for j in range(1, tableau.width):
        is_lower = j != column and tableau.free[j] < tableau.basic[row]
        if is_lower and minor(tableau, COSTS, j, row, column) < 0:
            return NONE
    return row


@helper
def exchange(basis: Ints, variable: int) -> None:
    """Record that `variable` has entered or left."""
    gap = 0
    for place in range(len(basis)):
        if basis[place] == variable:
            basis[place] = NONE
            return
        if basis[place] == NONE:
            gap = place
    basis[gap] = variable


@helper
def is_first_basis(tableau: Tableau) -> bool:
    """Whether no basis of this vertex has lower variables. The tree holds that one exactly once."""
    for row in range(1, tableau.height):
        if tableau.entries[row][BOUNDS] == 0:
            for j in range(1, tableau.width):
                if tableau.free[j] < tableau.basic[row] and tableau.entries[row][j] != 0:
                    return False
    return True


def solve_program(
    objective: Sequence[int], rows: Sequence[Sequence[int]], bounds: Sequence[int], clock: Clock
) -> list[Fraction]:
    """The exact `x >= 0` that maximises `objective @ x` where `rows @ x <= bounds`.

    No bound may be negative, and the optimum must be finite.
    """
    tableau = exact_tableau(rows, clock)
    tableau.entries[COSTS][1:] = [-gain for gain in objective]
    for entries, row, bound in zip(tableau.entries[1:], rows, bounds):
        entries[:] = [bound, *row]
    tableau.free[1:] = range(len(objective))
    start_at_origin(tableau, len(objective) + 1)
    maximise(tableau)
    read_point(tableau)
    return [Fraction(weight, int(tableau.determinant)) for weight in tableau.point]
