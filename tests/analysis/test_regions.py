import numpy as np
import pytest

import gtsolve as gt
from gtsolve.analysis.regions import convex_hull, correlated_payoffs, nash_payoffs, pareto_frontier


def test_correlated_payoffs_of_chicken_are_aumanns_kite():
    corners = correlated_payoffs(gt.StageGame([[[0, 7], [2, 6]], [[0, 2], [7, 6]]]))
    assert corners == pytest.approx(np.array([[2, 7], [3.6, 3.6], [7, 2], [5.25, 5.25]]))


def test_correlated_payoffs_of_a_zero_sum_game_are_its_value():
    corners = correlated_payoffs(gt.StageGame.zero_sum([[3, -1, 4], [-2, 1, 2]]))
    assert corners == pytest.approx(np.array([[1 / 7, -1 / 7]]))


@pytest.mark.parametrize(
    ("points", "frontier"),
    [
        ([[3, 3], [0, 5], [5, 0], [1, 1]], [[5, 0], [3, 3], [0, 5]]),
        ([[2, 2], [0, 5], [5, 0], [1, 1]], [[5, 0], [0, 5]]),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [[1, 1]]),
        ([[1, -1], [0, 0], [-1, 1]], [[1, -1], [-1, 1]]),
        ([[1, 1], [1, 1]], [[1, 1]]),
    ],
)
def test_the_frontier_is_the_north_east_of_the_hull(points, frontier):
    assert pareto_frontier(convex_hull(np.array(points))).tolist() == frontier


def test_players_who_set_each_others_payoffs_fill_a_rectangle():
    found = gt.equilibria(gt.StageGame([[[1, 2], [1, 2]], [[5, 5], [3, 3]]]))
    assert [each.tolist() for each in nash_payoffs(found)] == [[[1, 3], [2, 5]]]
