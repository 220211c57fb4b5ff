"""The report, and the smaller analyses that it gathers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linprog

import gtsolve as gt
from gtsolve.analysis import best_responses, kind, pareto_optimal, regrets, security_levels

CHICKEN = gt.StageGame(
    [[[0, 7], [2, 6]], [[0, 2], [7, 6]]], players=["Ann", "<Bob>"], actions=[["Dare", "Yield"]] * 2
)
games = array_shapes(min_dims=1, max_dims=3, max_side=4).flatmap(
    lambda shape: arrays(int, (len(shape), *shape), elements=st.integers(-3, 3), fill=st.nothing())
)


def check_security(payoffs):
    for player, (value, strategy) in enumerate(security_levels(gt.StageGame(payoffs))):
        table = np.moveaxis(payoffs[player], player, 0).reshape(len(strategy), -1) + 4
        cheapest = linprog(np.ones(len(table)), -table.T, -np.ones(len(table.T)))
        assert float(value) == pytest.approx(1 / cheapest.fun - 4)
        assert float(min(strategy @ table) - 4) == pytest.approx(float(value))


@given(games)
def test_security_levels_are_those_of_a_linear_program(payoffs):
    check_security(payoffs)


def test_a_large_game_has_security_levels_in_floats():
    check_security(np.random.default_rng(0).random((2, 40, 40)))


@given(games)
def test_pareto_optimal_outcomes_are_those_that_nothing_beats(payoffs):
    points = {cell: payoffs[:, *cell] for cell in np.ndindex(payoffs.shape[1:])}
    expected = [
        cell
        for cell, point in points.items()
        if not any(all(other >= point) and any(other > point) for other in points.values())
    ]
    assert pareto_optimal(gt.StageGame(payoffs)) == expected


@pytest.mark.parametrize("shape", [(12, 12, 12), (6, 6, 6, 6), (3,) * 6], ids=str)
@pytest.mark.parametrize("values", [8, 1000])
def test_pareto_optimal_outcomes_of_a_large_game_of_conflict_agree_with_brute_force(shape, values):
    payoffs = np.random.default_rng(values).integers(values, size=(len(shape), *shape))
    payoffs[-1] = payoffs[-1] // 3 - payoffs[:-1].sum(axis=0)
    points = payoffs.reshape(len(shape), -1, 1)
    gains = points.swapaxes(1, 2) - points
    beaten = ((gains >= 0).all(axis=0) & gains.any(axis=0)).any(axis=1).reshape(shape)
    assert pareto_optimal(gt.StageGame(payoffs)) == list(map(tuple, np.argwhere(~beaten)))


@given(games)
def test_regret_against_uniform_play_is_the_best_mean_less_the_mean(payoffs):
    shape = payoffs.shape[1:]
    game, profile = gt.StageGame(payoffs), [[1 / size] * size for size in shape]
    for player, size in enumerate(shape):
        sums = np.moveaxis(payoffs[player], player, 0).reshape(size, -1).sum(axis=1)
        gain = Fraction(int(size * sums.max() - sums.sum()), payoffs[0].size)
        assert regrets(game, profile)[player] == gain
        assert best_responses(game, profile)[player] == tuple(np.flatnonzero(sums == sums.max()))


def test_a_profile_may_mix_labels_and_probabilities():
    profile = ["Yield", [Fraction(1, 3), Fraction(2, 3)]]
    assert best_responses(CHICKEN, profile) == [("Dare", "Yield"), ("Dare",)]
    assert regrets(CHICKEN, profile) == [0, Fraction(2, 3)]


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        (["Dare"], "2 strategies"),
        (3, "2 strategies"),
        (["Dare", "Yeld"], "Unknown action of <Bob>"),
        (["Dare", [1]], "each of 2 actions"),
        (["Dare", [0.5, 0.6]], "sums to 1.1"),
        (["Dare", [2, -1]], "negative"),
    ],
)
def test_a_bad_profile_is_refused(profile, message):
    with pytest.raises(gt.InputError, match=message):
        regrets(CHICKEN, profile)


@pytest.mark.parametrize(
    ("payoffs", "zero_sum", "total", "common", "symmetric"),
    [
        ([[[0, 1], [-1, 0]], [[0, -1], [1, 0]]], True, 0, False, True),
        ([[[0.1, 0.2]], [[0.2, 0.1]]], False, Fraction(3, 10), False, False),
        ([[[1, 2], [3, 4]]] * 2, False, None, True, False),
        ([np.eye(2), 2 * np.eye(2)], False, None, False, False),
        (np.indices((2, 2, 2)).sum(axis=0) - 2 * np.indices((2, 2, 2)), False, None, False, True),
        (np.indices((2, 2, 2))[[1, 0, 1]], False, None, False, False),
    ],
)
def test_kinds(payoffs, zero_sum, total, common, symmetric):
    found = kind(gt.StageGame(payoffs))
    assert (found.zero_sum, found.constant_sum) == (zero_sum, total)
    assert (found.common_payoff, found.symmetric) == (common, symmetric)


def test_the_report_uses_the_labels_and_keeps_them_as_text():
    report = gt.analyse(CHICKEN)
    assert "1/3 Dare + 2/3 Yield  1/3 Dare + 2/3 Yield  (14/3, 14/3)" in repr(report)
    assert "Dare   0, 0    7*, 2*" in repr(report)
    assert "&lt;Bob&gt;" in report._repr_html_()
    assert "<Bob>" not in report._repr_html_()


@given(games)
def test_any_game_has_a_report_that_says_whether_it_is_complete(payoffs):
    assert ("not complete" in repr(gt.analyse(gt.StageGame(payoffs)))) == (len(payoffs) > 2)


def test_a_report_on_a_large_game_is_short_and_admits_what_it_lacks():
    report = gt.analyse(gt.StageGame(np.random.default_rng(0).random((2, 50, 50))), time_limit=0)
    assert not report.equilibria.complete
    assert not report.strict_dominance.complete
    assert report.kind.degenerate is None
    assert len(repr(report).splitlines()) < 80


def test_payoffs_that_were_typed_as_decimals_are_shown_so():
    report = repr(gt.analyse(gt.StageGame.zero_sum([[1.5, 0], [0, 4.5]])))
    assert "1.5*, -1.5" in report
    assert "3/4 [0] + 1/4 [1]  (1.125, -1.125)" in report


def test_fractions_that_round_to_one_float_keep_their_order():
    tiny = Fraction(1, 10**30)
    game = gt.StageGame([[[1 + tiny, 1, 1 + tiny, 1 - tiny]], [[1, 1, 1, 1 + tiny]]])
    assert pareto_optimal(game) == [(0, 0), (0, 2), (0, 3)]
