"""The point of a face whose actions have most entropy, by a primal-dual interior-point method.

Every step moves along the face, so the point stays an optimal strategy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import helper, inlined
from gtsolve.native.wide import WIDE
from gtsolve_plugins.solvers.max_entropy.face import Face

_STEPS = 200
_FIRST_BARRIER, _LAST_BARRIER = 1e-3, 1e-22
_REACH = 0.999  # of the way to the boundary, at most, in one step
_SETTLED = 1e-10  # a step that moves no action's weight further than this is the last


@helper
def spread_out(face: Face, point: NDArray[Any], actions: int) -> bool:
    """Move `point`, whose first variables are the actions, and say whether it converged."""
    if len(face.free) == 0:
        return True
    system = np.empty((len(face.free), len(face.free) + 1), WIDE)
    moves, prices = np.empty(len(point), WIDE), np.zeros(len(point))
    barrier = _FIRST_BARRIER
    for variable in range(len(point)):
        prices[variable] = barrier / float(point[variable])
    for _ in range(_STEPS):
        _write_system(face, point, actions, prices, barrier, system)
        _solve(system)
        _write_moves(face, system, moves)
        length = _advance(point, moves, prices, barrier)
        largest = 0.0
        for action in range(actions):
            largest = max(largest, abs(float(moves[action])))
        if barrier == _LAST_BARRIER and largest < _SETTLED:
            return True
        if length > 0.9:
            barrier = max(barrier / 50, _LAST_BARRIER)
    return False


@inlined
def _write_system(
    face: Face,
    point: NDArray[Any],
    actions: int,
    prices: NDArray[Any],
    barrier: float,
    system: NDArray[Any],
) -> None:
    """Newton's equations for the free variables: the upper triangle, and then the right side."""
    size = len(face.free)
    for i, variable in enumerate(face.free):
        for j in range(size):
            system[i, j] = 0
        system[i, size], system[i, i] = _derivatives(point, variable, actions, prices, barrier)
    for row, variable in enumerate(face.basic):
        slope, curvature = _derivatives(point, variable, actions, prices, barrier)
        entries = face.tableau[row]
        for i in range(size):
            if entries[i] != 0:
                system[i, size] -= slope * entries[i]
                weight = curvature * entries[i]
                for j in range(i, size):
                    system[i, j] += weight * entries[j]


@inlined
def _derivatives(
    point: NDArray[Any], variable: int, actions: int, prices: NDArray[Any], barrier: float
) -> tuple[float, float]:
    """The slope of entropy plus barrier in one variable, and how fast that slope falls."""
    level = float(point[variable])
    if level <= 0:
        return 0.0, 0.0
    if variable < actions:
        return barrier / level - np.log(level), (1 + prices[variable]) / level
    return barrier / level, prices[variable] / level


@inlined
def _solve(system: NDArray[Any]) -> None:
    """Symmetric Gaussian elimination, which leaves the solution in the last column."""
    size = len(system)
    for i in range(size):
        for later in range(i + 1, size):
            factor = system[i, later] / system[i, i]
            for j in range(later, size + 1):
                system[later, j] -= factor * system[i, j]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            system[i, size] -= system[i, j] * system[j, size]
        system[i, size] /= system[i, i]


@inlined
def _write_moves(face: Face, system: NDArray[Any], moves: NDArray[Any]) -> None:
    for variable in range(len(moves)):
        moves[variable] = 0
    for column, variable in enumerate(face.free):
        moves[variable] = system[column, -1]
        for row, other in enumerate(face.basic):
            moves[other] -= face.tableau[row, column] * system[column, -1]


@inlined
def _advance(
    point: NDArray[Any], moves: NDArray[Any], prices: NDArray[Any], barrier: float
) -> float:
    """Take as much of the step as keeps the variables positive, and say how much that was."""
    length = 1.0
    for variable in range(len(point)):
        level, move = float(point[variable]), float(moves[variable])
        if level > 0:
            if move < 0:
                length = min(length, _REACH * level / -move)
            price = (barrier - prices[variable] * move) / level
            prices[variable] = max(price, (1 - _REACH) * prices[variable])
    for variable in range(len(point)):
        if point[variable] > 0:
            point[variable] += length * moves[variable]
    return length
