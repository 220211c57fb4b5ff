"""Lemke and Howson's (1964) paths to a Nash equilibrium, in floats or, uncompiled, in Decimals.

Each player has one of `polytopes`. The variable that leaves the basis of one names, by `~`, the
variable to enter that of the other.
"""

from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.native import Cube, IntMatrix, Ints, Matrix, helper, inlined, window
from gtsolve.native.lanes import padded
from gtsolve.numerics import polytopes
from gtsolve.numerics.pivoting import NONE
from gtsolve.numerics.polytopes import Numbers, Polytope

_FIRST_CAP = 10  # steps
_GROWTH, _THINNING = 4, 6  # of the cap, and of the number of labels, from round to round
_DIGITS, _PRECISE_TOLERANCE = 76, Decimal("1e-30")
_PRECISE_BUDGET = 2e8  # multiplications


class _Memory(NamedTuple):
    """Both polytopes, by player. Windows on it are free to make, but slow to pass around."""

    numbers: Numbers
    variables: IntMatrix
    rows: int
    columns: int


@helper
def lemke_howson(payoffs: Numbers, strategies: Numbers, tolerance: Any, budget: float) -> bool:
    """Write an equilibrium of `payoffs[player, row, column]` into `strategies[player, action]`.

    Paths differ hugely in length, so each is capped and the next label tried (Codenotti et al.,
    2008). Each round has a higher cap and fewer labels. Numbers within `tolerance`, which must be
    positive, count as equal. The result is False if `budget` multiplications did not suffice.
    """
    rows, columns = payoffs.shape[1:]
    depth, width = min(rows, columns) + 2, padded(max(rows, columns))
    numbers = np.empty((2, padded((depth + 1) * width + rows * columns)), payoffs.dtype)
    variables = np.empty((2, width + depth), np.int64)
    return _search(payoffs, numbers, variables, strategies, tolerance, budget)


def solve_precisely(payoffs: Cube, strategies: Matrix) -> None:
    """`lemke_howson` in 76 digits, for games where floats fail.

    `SolverError` is raised after 2e8 multiplications, since some games have only exponentially long
    paths.
    """
    with localcontext(Context(prec=_DIGITS)):
        decimals = np.asarray(np.frompyfunc(Decimal, 1, 1)(payoffs))
        if not lemke_howson(decimals, strategies, _PRECISE_TOLERANCE, _PRECISE_BUDGET):
            raise SolverError("no Lemke-Howson path came to an end within the limit on work")


@inlined
def _search(
    payoffs: Numbers,
    numbers: Numbers,
    variables: Ints,
    strategies: Numbers,
    tolerance: Any,
    budget: float,
) -> bool:
    """Windows are safe here, since an argument lives until the call returns."""
    rows, columns = payoffs.shape[1:]
    memory = _Memory(
        window(numbers, 0, numbers.shape), window(variables, 0, variables.shape), rows, columns
    )
    for player in range(2):
        polytopes.fill(_polytope(memory, player).earned, payoffs[1 - player], player)
    label, cap, tries = 0, _FIRST_CAP, rows + columns
    fewest = 2 + tries // 50
    while budget > 0:
        for _ in range(tries):
            ended, work = _follow(memory, label, cap, tolerance, budget)
            if ended and _read(memory, strategies, tolerance):
                return True
            label, budget = (label + 1) % (rows + columns), budget - work
            if budget <= 0:
                break
        cap, tries = min(_GROWTH * cap, 2**40), max(tries // _THINNING, fewest)
    return False


@inlined
def _polytope(memory: _Memory, player: int) -> Polytope:
    numbers, variables, rows, columns = memory
    actions, replies = (columns, rows) if player else (rows, columns)
    depth, width = min(actions, replies) + 2, padded(replies)
    return Polytope(
        earned=window(numbers[player], depth * width, (actions, replies + 1)),
        table=window(numbers[player], 0, (depth, width)),
        basic=window(variables[player], 0, (width,)),
        free=window(variables[player], width, (depth,)),
    )


@inlined
def _follow(
    memory: _Memory, label: int, cap: int, tolerance: Any, budget: float
) -> tuple[bool, int]:
    """Drop `label` at the origin, and pivot until it returns. Say if it did, and the work done."""
    for player in range(2):
        polytopes.go_to_origin(_polytope(memory, player))
    player, action = (0, label) if label < memory.rows else (1, label - memory.rows)
    entering, missing, work = ~action, ~action, 0
    for _ in range(cap):
        polytope = _polytope(memory, player)
        work += (polytope.free[0] + 1) * len(polytope.basic)
        row = polytopes.enter(polytope, entering)
        column = polytopes.blocking(polytope, row, tolerance)
        if column == NONE or work > budget:
            break
        leaving = polytope.basic[column]
        polytopes.pivot(polytope, row, column)
        if leaving == missing:
            return True, work
        player, entering, missing = 1 - player, ~leaving, ~missing
    return False, work


@inlined
def _read(memory: _Memory, strategies: Numbers, tolerance: Any) -> bool:
    for player in range(2):
        if not polytopes.read(_polytope(memory, player), strategies[player], tolerance):
            return False
    return True
