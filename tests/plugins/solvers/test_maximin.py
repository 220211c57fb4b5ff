from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

import gtsolve as gt
from gtsolve.numerics import interior_point
from gtsolve.solving import give_up
from gtsolve.testing.strategies import stage_games
from gtsolve_plugins.solvers.maximin import Maximin


@dataclass(frozen=True)
class RecoveryOnly(Maximin):
    def update(self, stage):
        give_up(stage)


def gap(payoffs, mine, theirs):
    shifted = payoffs - payoffs.min()
    return (shifted @ theirs).max() - (mine @ shifted).min()


def families(rows, columns):
    random = np.random.default_rng(rows * columns)
    uniform = random.random((rows, columns))
    side = max(rows, columns)
    square = random.random((side, side))
    return {
        "uniform": uniform,
        "tied": np.floor(2 * uniform),
        "sparse": (uniform - 0.5) * (random.random(uniform.shape) < 0.2),
        "low-rank": random.normal(size=(rows, 3)) @ random.normal(size=(3, columns)),
        "antisymmetric": (square - square.T)[:rows, :columns],
    }


@pytest.fixture
def no_recovery(monkeypatch):
    monkeypatch.setattr(Maximin, "recover", lambda *_: pytest.fail("The simplex method failed."))


def test_a_diagonal_game_is_played_in_inverse_proportion_to_its_payoffs():
    diagonal = np.arange(1.0, 21)
    solution = gt.solve(gt.StageGame.zero_sum(np.diag(diagonal)), "maximin")
    value = 1 / (1 / diagonal).sum()
    assert solution.values == pytest.approx([value, -value], abs=1e-14)
    for strategy in solution.strategies:
        assert strategy == pytest.approx(value / diagonal, abs=1e-14)


@pytest.mark.parametrize(("row", "column"), [(0, 0), (3, 7), (8, 8), (10, 16)])
def test_a_saddle_point_is_played_for_certain(row, column):
    payoffs = np.random.default_rng(0).uniform(-1, 1, (11, 17))
    payoffs[row], payoffs[:, column], payoffs[row, column] = 2, -2, 0
    mine, theirs = gt.solve(gt.StageGame.zero_sum(payoffs), "maximin").strategies
    assert mine[row] == theirs[column] == 1


@pytest.mark.parametrize("shape", [(2, 9), (7, 8), (8, 16), (17, 9), (40, 3), (60, 60)], ids=str)
def test_the_value_is_that_of_an_independent_linear_program(shape, no_recovery):
    for payoffs in families(*shape).values():
        shift = 1 - payoffs.min()
        program = linprog(-np.ones(shape[1]), payoffs + shift, np.ones(shape[0]))
        value = gt.solve(gt.StageGame.zero_sum(payoffs), "maximin").values[0]
        assert value == pytest.approx(-1 / program.fun - shift, abs=1e-7)


@pytest.mark.parametrize("shape", [(400, 400), (30, 2000), (2000, 30)], ids=str)
def test_the_simplex_method_does_not_stall_on_large_games(shape, no_recovery):
    for payoffs in families(*shape).values():
        solution = gt.solve(gt.StageGame.zero_sum(payoffs), "maximin")
        assert gap(payoffs, *solution.strategies) <= 1e-9 * np.ptp(payoffs)


@pytest.mark.parametrize("size", [5, 12])
def test_the_simplex_method_survives_nearly_equal_rows(size, no_recovery):
    random = np.random.default_rng(size)
    games = random.random((1000, size, size))[:, random.integers(size, size=size)]
    games += random.normal(size=games.shape) * 10 ** random.uniform(-14, -6, (len(games), 1, 1))
    for payoffs, *strategies in zip(games, *gt.solve_batch(games, "maximin").strategies):
        assert gap(payoffs, *strategies) <= 1e-9


@pytest.mark.parametrize("shape", [(100, 100), (10, 300), (300, 10)], ids=str)
def test_the_interior_point_method_closes_the_gap_on_large_games(shape):
    for payoffs in families(*shape).values():
        assert gap(payoffs, *interior_point.saddle_point(payoffs, 1e-10)) <= 2e-10 * np.ptp(payoffs)


def test_the_interior_point_method_gives_a_dominated_action_no_weight():
    mine, theirs = interior_point.saddle_point(np.array([[1.0, -1], [-1, 1], [-2, -2]]), 1e-10)
    assert mine[2] == 0
    assert theirs == pytest.approx([0.5, 0.5])


@given(stage_games(zero_sum=True, max_actions=6))
def test_recovery_alone_solves_harsh_games(game):
    solution = gt.solve(game, RecoveryOnly())
    assert gap(game.payoffs[0], *solution.strategies) <= 1e-9 * np.ptp(game.payoffs[0])


@settings(max_examples=20)
@given(stage_games(zero_sum=True, max_actions=6))
def test_precise_arithmetic_answers_if_the_interior_point_method_fails(game):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(interior_point, "saddle_point", lambda *_: None)
        solution = gt.solve(game, RecoveryOnly())
    assert gap(game.payoffs[0], *solution.strategies) <= 1e-14 * np.ptp(game.payoffs[0])


def test_payoffs_too_close_together_to_invert_their_range_are_solved():
    solution = gt.solve(gt.StageGame.zero_sum(np.diag([1e-310, 3e-310])), "maximin")
    assert solution.strategies[0] == pytest.approx([0.75, 0.25])
