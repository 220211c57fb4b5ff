from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

import gtsolve as gt
from gtsolve.numerics import lemke_howson as paths
from gtsolve.solving import give_up
from gtsolve.testing.strategies import stage_games
from gtsolve_plugins.solvers.lemke_howson import LemkeHowson

NEGLIGIBLE = Fraction(1, 10**200)


@dataclass(frozen=True)
class RecoveryOnly(LemkeHowson):
    def update(self, stage):
        give_up(stage)


def regret(payoffs, x, y):
    first, second = payoffs
    return max((first @ y).max() - x @ first @ y, (x @ second).max() - x @ second @ y)


def test_the_only_equilibrium_of_an_inspection_game_is_found():
    game = gt.StageGame([[[2, 0], [0, 1]], [[0, 3], [1, 0]]])
    x, y = gt.solve(game, "lemke-howson").strategies
    assert [*x, *y] == pytest.approx([1 / 4, 3 / 4, 1 / 3, 2 / 3], abs=1e-15)


@given(stage_games(2, max_actions=19, families=["generic", "duplicated", "sparse"]))
def test_the_first_pure_equilibrium_is_preferred(game):
    first, second = game.payoffs
    pure = np.argwhere((first == first.max(0)) & (second == second.max(1, keepdims=True)))
    joint = gt.solve(game, "lemke-howson").joint
    assert joint[tuple(pure[0])] == 1 if len(pure) else joint.max() < 1


@given(stage_games(2, max_actions=5, families=["degenerate", "duplicated", "sparse"]))
def test_in_fractions_a_path_ends_at_an_exact_equilibrium_of_a_degenerate_game(game):
    strategies = np.zeros((2, max(game.shape)), object)
    assert paths.lemke_howson(game.exact, strategies, NEGLIGIBLE, 1e6)
    x, y = (strategy[:size] for strategy, size in zip(strategies, game.shape))
    assert all(isinstance(chance, int | Fraction) and chance >= 0 for chance in (*x, *y))
    assert x.sum() == y.sum() == 1
    assert regret(game.exact, x, y) == 0


def test_the_lexicographic_rule_ends_the_first_path_without_any_restart(monkeypatch):
    monkeypatch.setattr(paths, "_FIRST_CAP", 10**9)
    random = np.random.default_rng(0)
    for _ in range(60):
        payoffs = gt.StageGame(random.integers(2, size=(2, 7, 7))).exact
        strategies = np.zeros((2, 7), object)
        assert paths.lemke_howson(payoffs, strategies, NEGLIGIBLE, 1e4)
        assert regret(payoffs, *strategies) == 0


@pytest.mark.parametrize("shape", [(12, 12), (60, 60), (5, 200), (200, 5)], ids=str)
def test_floats_suffice_for_long_and_tied_paths(shape, monkeypatch):
    monkeypatch.setattr(LemkeHowson, "recover", lambda *_: pytest.fail("Floats failed."))
    uniform, noise = np.random.default_rng(1).random((2, *shape))
    for first in uniform, np.floor(3 * uniform):
        for second in -first, np.round(noise) - first:
            solution = gt.solve(gt.StageGame([first, second]), "lemke-howson")
            assert regret((first, second), *solution.strategies) <= 1e-9


@pytest.mark.parametrize("size", [4, 25])
def test_recovery_solves_near_duplicates_to_the_last_digit(size):
    random = np.random.default_rng(size)
    copies = np.ix_(*random.integers(size, size=(2, size)))
    first = random.random((size, size))[copies] + 1e-9 * random.random((size, size))
    solution = gt.solve(gt.StageGame.zero_sum(first), RecoveryOnly())
    assert regret((first, -first), *solution.strategies) <= 1e-15


@given(stage_games(2, max_actions=6))
def test_recovery_alone_solves_harsh_games(game):
    shifted = game.payoffs - game.payoffs.min(axis=(1, 2), keepdims=True)
    assert regret(shifted, *gt.solve(game, RecoveryOnly()).strategies) <= 1e-14 * shifted.max()


def test_running_out_of_work_raises(monkeypatch):
    monkeypatch.setattr(paths, "_PRECISE_BUDGET", 100)
    with pytest.raises(gt.SolverError, match="limit on work"):
        gt.solve(gt.StageGame.zero_sum(np.eye(20)), RecoveryOnly())
