import json
import signal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.solving.rows import answer_all
from gtsolve.solving.table import Table

HARD_GAMES = json.loads((Path(__file__).parents[2] / "data" / "hard_games.json").read_text())
STAG_HUNT = gt.StageGame([[[4, 0], [3, 3]], [[4, 3], [0, 3]]])


def earnings(payoffs, strategies, player):
    earned = payoffs[player] - payoffs[player].min()
    for other in reversed(range(len(payoffs))):
        if other != player:
            earned = np.tensordot(earned, strategies[other], (other, 0))
    return earned


def assert_solves(payoffs):
    solution = gt.solve(gt.StageGame(payoffs), "logit")
    assert (solution.solver, solution.concept) == ("logit", "nash")
    for player, strategy in enumerate(solution.strategies):
        earned = earnings(payoffs, solution.strategies, player)
        assert earned.max() - earned @ strategy <= 1e-9 * np.ptp(payoffs[player])


def duplicated(rng, size):
    payoffs = rng.random(size)
    for axis in range(1, len(size)):
        payoffs = payoffs.take(rng.integers(size[axis], size=size[axis]), axis)
    return payoffs


FAMILIES = {
    "uniform": lambda rng, size: rng.random(size),
    "binary": lambda rng, size: rng.integers(2, size=size) * 1.0,
    "common": lambda rng, size: np.ones(size) * rng.integers(3, size=size[1:]),
    "duplicated": duplicated,
    "nearly duplicated": lambda rng, size: duplicated(rng, size) + rng.normal(0, 1e-7, size),
    "nearly tied": lambda rng, size: rng.integers(2, size=size) + rng.normal(0, 1e-7, size),
    "mixed magnitudes": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-9, 3, size),
    "tiny": lambda rng, size: rng.random(size) * 1e-100,
    "huge": lambda rng, size: rng.random(size) * 1e100,
    "offset": lambda rng, size: rng.integers(4, size=size) + 1e9,
}


@pytest.mark.parametrize("family", FAMILIES)
@given(shape=st.lists(st.integers(1, 5), min_size=1, max_size=4), seed=st.integers(0, 10**6))
def test_harsh_games_of_any_number_of_players_are_solved(family, shape, seed):
    assert_solves(FAMILIES[family](np.random.default_rng(seed), (len(shape), *shape)))


@pytest.mark.parametrize("game", HARD_GAMES, ids=lambda game: game["name"])
def test_hard_games_are_solved(game):
    assert_solves(np.vectorize(lambda entry: float(Fraction(entry)))([game["A"], game["B"]]))


def test_it_is_the_default_for_three_players_and_finds_an_irrational_equilibrium():
    # Each volunteers at a cost of 1, and all gain 2 if any does, so each stays out with sqrt(1/2).
    stays_out = np.indices((2, 2, 2))
    solution = gt.solve(gt.StageGame(2 * (stays_out.sum(axis=0) < 3) - (1 - stays_out)))
    assert solution.solver == "logit"
    assert np.array(solution.strategies)[:, 1] == pytest.approx([0.5**0.5] * 3, abs=1e-13)


def test_the_path_leads_to_the_risk_dominant_equilibrium_with_exact_zeros():
    assert np.array_equal(gt.solve(STAG_HUNT, "logit").strategies, [[0, 1], [0, 1]])


def test_a_batch_gives_each_game_the_answer_that_it_gets_alone():
    payoffs = np.random.default_rng(0).random((40, 3, 3, 3, 3))
    batch = gt.solve_batch(payoffs, "logit", workers=2)
    alone = [gt.solve(gt.StageGame(each), "logit").strategies for each in payoffs]
    assert np.array_equal(np.stack(batch.strategies, axis=1), alone)


def test_a_changed_game_keeps_the_equilibrium_next_to_the_last_answer():
    table = Table(gt.solver("logit"), 0, (2, 2))
    table.extend(np.array([[2, 2]]))
    for stag in (9, 4):  # hunting it is risk dominant only at first
        table.rows.payoffs[:] = [stag, 0, 3, 3, stag, 3, 0, 3]
        answer_all(table.rows, 0, 1)
        assert np.array_equal(table.rows.strategies[0], [[1, 0], [1, 0]])


def test_three_players_learn_an_equilibrium_with_it():
    game = gt.StageGame(np.random.default_rng(1).random((3, 2, 2, 2)))
    run = gt.learn(game, "logit", steps=5000, seed=0)
    assert gt.evaluate(game, run.policy).exploitability < 1e-3


@given(
    shape=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    precision=st.sampled_from([0, 1e-300, 0.01, 1, 30, 1e4]),
    seed=st.integers(0, 10**6),
)
def test_a_precision_gives_a_logit_fixed_point_in_the_games_own_units(shape, precision, seed):
    rng = np.random.default_rng(seed)
    payoffs = np.array([rng.random(shape) * rng.choice([0.1, 1, 20]) + 100 for _ in shape])
    solution = gt.solve(gt.StageGame(payoffs), "logit", precision=precision)
    assert solution.concept is None
    for player, strategy in enumerate(solution.strategies):
        earned = earnings(payoffs, solution.strategies, player)
        weights = np.exp(precision * (earned - earned.max()))
        assert strategy == pytest.approx(weights / weights.sum(), abs=1e-8)


@pytest.mark.parametrize("precision", [1e10, 1e13, 1e20])
@pytest.mark.parametrize(
    "payoffs",
    [
        [[[0, 1], [1, 0], [1, 0]], [[1, 1], [1, 0], [0, 1]]],
        [[[1, 2, 2], [1, 2, 1], [0, 2, 0]], [[0, 1, 0], [1, 0, 0], [2, 0, 1]]],
    ],
)
def test_tied_payoffs_have_an_answer_at_a_huge_precision(payoffs, precision):
    payoffs = np.array(payoffs, float)
    strategies = gt.solve(gt.StageGame(payoffs), "logit", precision=precision).strategies
    for player, strategy in enumerate(strategies):
        earned, played = earnings(payoffs, strategies, player), strategy > 0
        assert np.ptp(earned[played] - np.log(strategy[played]) / precision) < 1e-13
        assert earned.max() - earned @ strategy < 2 / precision + 1e-13


@pytest.mark.parametrize("precision", [0.5, 2, 5, 20])
def test_of_several_fixed_points_it_gives_the_one_on_the_principal_branch(precision):
    stag = 0.0  # the principal branch is the lowest fixed point, which iteration from 0 reaches
    for _ in range(1000):
        stag = 1 / (1 + np.exp(precision * (3 - 4 * stag)))
    strategies = gt.solve(STAG_HUNT, "logit", precision=precision).strategies
    assert [each[0] for each in strategies] == pytest.approx([stag, stag], rel=1e-9)


@pytest.mark.parametrize("precision", [1, 2, 3, 1000])
def test_the_principal_branch_goes_straight_through_a_bifurcation(precision):
    coordination = gt.StageGame([np.eye(2), np.eye(2)])  # its branches part at a precision of 2
    strategies = gt.solve(coordination, "logit", precision=precision).strategies
    assert np.array(strategies) == pytest.approx(0.5)


@pytest.mark.parametrize("precision", [-1, np.inf, np.nan, "high"])
def test_a_precision_must_be_finite_and_not_negative(precision):
    with pytest.raises(gt.InputError, match="precision"):
        gt.solve(STAG_HUNT, "logit", precision=precision)


def test_too_many_actions_are_refused():
    with pytest.raises(gt.InputError, match="at most 2,000 actions"):
        gt.solve(gt.StageGame(np.zeros((2, 1, 2000))), "logit")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_a_signal_stops_a_long_solve():
    gt.solve(STAG_HUNT, "logit")
    game = gt.StageGame(np.random.default_rng(0).random((2, 200, 200)))
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt) as stop:
            gt.solve(game, "logit")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert stop.traceback[-1].path.name == "logit.py"
