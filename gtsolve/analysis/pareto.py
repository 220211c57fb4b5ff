"""The outcomes that cannot be bettered for one player without a loss to another."""

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.payoffs import Payoffs, Profile, labelled, profiles
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels


def pareto_optimal(game: StageGame) -> list[Labels]:
    """The outcomes that no other outcome Pareto-dominates. Lotteries are not compared.

    >>> pareto_optimal(StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]))
    [(0, 0), (0, 1), (1, 0)]
    """
    return labelled(game, undominated_outcomes(Payoffs(game), Clock(None)))


def undominated_outcomes(payoffs: Payoffs, clock: Clock) -> list[Profile]:
    points = np.array([each.ravel() for each in payoffs.ranks])
    order = np.lexsort(points[::-1])[::-1]
    points = points[:, order]
    is_new = np.append(True, np.diff(points).any(axis=0))
    optimal = np.empty(len(order), bool)
    optimal[order] = _unbeaten(points[1:, is_new], clock)[is_new.cumsum() - 1]
    return profiles(optimal.reshape(payoffs.game.shape))


def _unbeaten(points: NDArray[np.int64], clock: Clock) -> NDArray[np.bool_]:
    """Which columns have no earlier column that is as high in every row."""
    if len(points) == 1:
        return np.append(True, points[0, 1:] > np.maximum.accumulate(points[0])[:-1])
    unbeaten, left = np.zeros(points.shape[1], bool), np.arange(points.shape[1])
    while len(left):
        clock.check()
        unbeaten[left[0]] = True
        escapes = (points > points[:, :1]).any(axis=0)
        left, points = left[escapes], points[:, escapes]
    return unbeaten
