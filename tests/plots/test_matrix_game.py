from itertools import product

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.plots import plot_analysis, save
from gtsolve.plots.matrix_game import _best_response_curve


def drawn(axes):
    return [sorted(line.get_xydata().round(3).tolist()) for line in axes.lines]


def test_a_2x2_game_shows_its_equilibria_in_both_panels():
    sexes = gt.StageGame([[[3, 0], [0, 1]], [[1, 0], [0, 3]]], players=["Ann", "Bob"])
    payoffs, responses = plot_analysis(gt.analyse(sexes)).axes
    assert [[0.75, 0.75], [1, 3], [3, 1]] in drawn(payoffs)
    assert [[0, 0], [0.75, 0.25], [1, 1]] in drawn(responses)
    assert [[0, 0], [0, 0.25], [1, 0.25], [1, 1]] in drawn(responses)
    assert [[0, 0], [0.75, 0], [0.75, 1], [1, 1]] in drawn(responses)
    assert payoffs.get_ylabel() == "Payoff to Bob"


def test_every_corner_of_a_curve_is_a_best_response():
    for first, second in product([-1, 0, 3], repeat=2):
        corners = _best_response_curve(first, second)
        assert {0, 1} <= {theirs for _, theirs in corners}
        for mine, theirs in corners:
            gain = theirs * first + (1 - theirs) * second
            assert gain == 0 or mine == (gain > 0)


@pytest.mark.parametrize(
    "payoffs",
    [
        np.zeros((2, 2, 2)),
        np.ones((2, 1, 1)),
        np.arange(12).reshape(2, 2, 3) * 1e100,
        np.random.default_rng(0).random((2, 40, 40)),
    ],
    ids=["constant", "one outcome", "huge payoffs", "large"],
)
def test_awkward_games_are_drawn(payoffs, tmp_path):
    game = gt.StageGame(payoffs, title=r"$\oops$")
    figure = plot_analysis(gt.analyse(game, time_limit=0 if len(payoffs[0]) > 2 else None))
    save(figure, tmp_path / "game.png")
    assert len(figure.axes) == 1 + (game.shape == (2, 2))


def test_numeric_labels_do_not_look_like_coordinates():
    game = gt.StageGame([[[1, 2]], [[4, 3]]], actions=[["10"], ["20", "Out"]])
    (axes,) = plot_analysis(gt.analyse(game)).axes
    assert {each.get_text() for each in axes.texts} == {"([10], [20])", "([10], Out)"}
