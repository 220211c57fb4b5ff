"""Sets of payoff pairs in a two-player game. They are in floats, for drawing."""

from typing import Any

import numpy as np

from gtsolve.analysis.found import Equilibria
from gtsolve.games import StageGame
from gtsolve.native import Matrix
from gtsolve.numerics.unit_range import unit_range

_MOST_COEFFICIENTS = 60_000  # in the program of correlated equilibrium, as in a 31x31 game
_MOST_PROGRAMS = 40
_VISIBLE = 1e-5  # of the payoff range
_MOST_SUBSETS = 2_000


def convex_hull(points: Matrix) -> Matrix:
    """The corners, anticlockwise from the leftmost. Points on a line give two, or one."""
    ordered = np.unique(points, axis=0).tolist()
    if len(ordered) == 1:
        return np.array(ordered)
    return np.array(_left_turns(ordered)[:-1] + _left_turns(ordered[::-1])[:-1])


def _left_turns(points: list[list[float]]) -> list[list[float]]:
    chain: list[list[float]] = []
    for x, y in points:
        while len(chain) > 1:
            (x0, y0), (x1, y1) = chain[-2:]
            if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append([x, y])
    return chain


def pareto_frontier(hull: Matrix) -> Matrix:
    """The corners of the efficient part of a hull, from the right to the top."""
    right, top = np.lexsort(hull.T[::-1])[-1], np.lexsort(hull.T)[-1]
    return np.roll(hull, -right, axis=0)[: (top - right) % len(hull) + 1]


def nash_payoffs(found: Equilibria) -> list[Matrix]:
    """The lowest and the highest corner of each rectangle of payoffs that a continuum fills.

    Within a convex set of equilibria, each player's payoff depends only on the other's strategy.
    """
    rectangles = []
    for component in found.components:
        if 1 < len(component) <= _MOST_SUBSETS:
            values = {tuple(map(id, each.strategies)): each.values for each in component}
            for rows, columns in component.nash_subsets:
                pairs = np.array([values[id(x), id(y)] for x in rows for y in columns], float)
                rectangles.append([pairs.min(axis=0), pairs.max(axis=0)])
    return list(np.unique(rectangles, axis=0))


def correlated_payoffs(game: StageGame) -> Matrix | None:
    """The corners of the correlated equilibria's payoffs, or None if the game is too large.

    Each edge of the polygon so far is pushed outwards by a linear program, until none moves.
    """
    from scipy.optimize import linprog

    if game.payoffs[0].size * sum(game.shape) > _MOST_COEFFICIENTS:
        return None
    low = game.payoffs.min(axis=(1, 2))
    spread = np.ptp(game.payoffs, axis=(1, 2))
    scaled = np.array([unit_range(each) for each in game.payoffs])
    cells, gains = scaled.reshape(2, -1), _gains_by_disobeying(scaled)
    limits, total = np.zeros(gains.shape[0]), np.ones((1, cells.shape[1]))

    corners, directions = np.empty((0, 2)), [(1, 0), (0, 1), (-1, 0), (0, -1)]
    tried: set[Any] = set()
    while directions and len(tried) < _MOST_PROGRAMS:
        direction = directions.pop(0)
        tried.add(direction)
        best = linprog(-np.array(direction) @ cells, gains, limits, total, [1])
        if not best.success:
            return None
        point = cells @ best.x
        if not len(corners) or (point - corners).dot(direction).min() > _VISIBLE:
            corners = convex_hull(np.vstack([corners, point]))
        if not directions:
            directions = [each for each in _outward_normals(corners) if each not in tried]
    return low + corners * spread


def _outward_normals(corners: Matrix) -> list[Any]:
    edges = np.roll(corners, -1, axis=0) - corners
    return [(y / np.hypot(x, y), -x / np.hypot(x, y)) for x, y in edges if x or y]


def _gains_by_disobeying(payoffs: Any) -> Any:
    """A sparse matrix: a row for each player's advice and deviation, a column for each cell."""
    from scipy import sparse

    rows, columns = (
        sparse.block_diag([sparse.coo_array(table - advised) for advised in table], format="csc")
        for table in (payoffs[0], payoffs[1].T)
    )
    transposed = np.arange(payoffs[0].size).reshape(payoffs[1].T.shape).T.ravel()
    return sparse.vstack([rows, columns[:, transposed]])
