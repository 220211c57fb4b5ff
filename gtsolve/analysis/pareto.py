"""The outcomes that cannot be bettered for one player without a loss to another."""

import numpy as np

from gtsolve.analysis.clock import Clock
from gtsolve.analysis.payoffs import Payoffs, Profile, labelled, profiles
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels
from gtsolve.native import Bools, IntMatrix

_FEW = 200  # outcomes that are quicker to compare in pairs than to halve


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
    others = points[1:] if len(points) > 1 else points  # the order stands for the first player
    beaten = _beaten(others[:, is_new], np.ones(is_new.sum(), bool), clock)
    optimal[order] = ~beaten[is_new.cumsum() - 1]
    return profiles(optimal.reshape(payoffs.game.shape))


def _beaten(points: IntMatrix, is_rival: Bools, clock: Clock) -> Bools:
    """Which columns come after a rival column that is as high in every row.

    Between its two halves the order says nothing more, so the first row takes its place (Bentley,
    1980). That is quick even where most outcomes are optimal, as in a constant-sum game.
    """
    clock.check()
    if len(points) == 1:
        highest = np.maximum.accumulate(np.where(is_rival, points[0], -1))
        return np.append(False, points[0, 1:] <= highest[:-1])
    if len(is_rival) <= _FEW:
        return _beaten_in_pairs(points, is_rival)
    half = len(is_rival) // 2
    beaten = np.append(
        _beaten(points[:, :half], is_rival[:half], clock),
        _beaten(points[:, half:], is_rival[half:], clock),
    )
    is_early = np.arange(len(beaten)) < half
    left = np.flatnonzero(~beaten & (is_rival | ~is_early))
    left = left[np.argsort(-points[0, left], kind="stable")]
    beaten[left] |= _beaten(points[1:, left], is_early[left], clock) & ~is_early[left]
    return beaten


def _beaten_in_pairs(points: IntMatrix, is_rival: Bools) -> Bools:
    beats = np.tri(len(is_rival), k=-1, dtype=bool) & is_rival
    for row in points:
        beats &= row[:, None] <= row
    return beats.any(axis=1)
