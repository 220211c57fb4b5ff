from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

import gtsolve as gt
from gtsolve.numerics import dual_simplex
from gtsolve_plugins.solvers.correlated import Correlated, interior

CHICKEN = gt.StageGame([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
MEASURES = {"utilitarian": np.sum, "egalitarian": np.min, "republican": np.max}
INTERIOR, WIDE = (interior, "solve"), (dual_simplex, "solve_patiently")
EXACT = (dual_simplex, "solve_exactly")
objectives = st.sampled_from(list(MEASURES))


def payoff_arrays(elements, most=5):
    sides = st.lists(st.integers(1, 3), min_size=1, max_size=3)
    sides |= st.tuples(st.integers(2, most), st.integers(2, most))
    shapes = sides.map(lambda shape: (len(shape), *shape))
    return arrays(float, shapes, elements=elements, fill=st.nothing())


def temptations(payoffs, coarse):
    """By deviation and cell, what the deviation gains."""
    rows = [np.zeros(payoffs[0].size)]
    for player, mine in enumerate(payoffs):
        played = np.indices(mine.shape)[player]
        gains = [mine.take([each], player) - mine for each in range(mine.shape[player])]
        swaps = (gains[new] * (played == told) for told, new in permutations(range(len(gains)), 2))
        rows += [row.ravel() for row in (gains if coarse else swaps)]
    return np.array(rows)


def optimum(payoffs, objective, coarse):
    """By HiGHS, with a last variable that is at most each of some weighted sums of payoffs."""
    flat, tempting = payoffs.reshape(len(payoffs), -1), temptations(payoffs, coarse)
    programs = {
        "utilitarian": [flat.sum(0)[None]],
        "egalitarian": [flat],
        "republican": flat[:, None],
    }
    cells = flat.shape[1]

    def highest(sums):
        rows = np.block(
            [[tempting, np.zeros((len(tempting), 1))], [-sums, np.ones((len(sums), 1))]]
        )
        bounds = [(0, None)] * cells + [(None, None)]
        total = [[1] * cells + [0]]
        return -linprog([0] * cells + [-1], rows, np.zeros(len(rows)), total, [1], bounds).fun

    return max(map(highest, programs[objective]))


def nearly_zero_sum(shape):
    payoffs = np.random.default_rng(0).random((len(shape), *shape))
    payoffs[-1] = payoffs[-1] / 10 - payoffs[:-1].sum(axis=0)
    return payoffs


class Recovering(Correlated):
    def update(self, stage):
        self.recover(stage)


def recovered(payoffs, objective, coarse, *failing):
    """The answer of `recover`, if these of its methods fail."""
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in failing:
            patch.setattr(owner, name, lambda program: (False, program.gains))
        return gt.solve(gt.StageGame(payoffs), Recovering(objective, coarse))


def test_chicken_has_its_textbook_equilibrium():
    found = gt.solve(CHICKEN, "ce-q")
    assert found.concept == "correlated"
    assert found.joint == pytest.approx(np.array([[0.5, 0.25], [0.25, 0]]), abs=1e-14)


def test_the_objective_is_in_the_original_payoffs():
    game = gt.StageGame([np.diag([30, 10]), np.diag([1, 4])])
    assert gt.solve(game, "correlated").values == pytest.approx([30, 1])
    assert gt.solve(game, "correlated", objective="egalitarian").values == pytest.approx([10, 4])


def test_libertarians_each_play_for_their_own_favourite():
    found = gt.solve(CHICKEN, "correlated", objective="libertarian")
    assert found.values.tolist() == [0, 0]
    assert found.concept is None


@settings(max_examples=150)
@given(
    payoff_arrays(st.integers(0, 2)) | payoff_arrays(st.integers(-99, 99)),
    objectives,
    st.booleans(),
)
def test_the_optimum_is_that_of_highs(payoffs, objective, coarse):
    found = gt.solve(gt.StageGame(payoffs), "correlated", objective=objective, coarse=coarse)
    assert (temptations(payoffs, coarse) @ found.joint.ravel()).max() <= 1e-9
    best = optimum(payoffs, objective, coarse)
    assert MEASURES[objective](found.values) == pytest.approx(best, abs=1e-6)


@given(payoff_arrays(st.integers(0, 2), 3), st.integers(4, 15), objectives, st.booleans())
def test_near_ties_hide_no_better_equilibrium_than_exact_arithmetic_finds(
    payoffs, digits, objective, coarse
):
    noise = np.random.default_rng(digits).random(payoffs.shape)
    game = gt.StageGame(payoffs + noise * 10.0**-digits)
    exact = recovered(game.payoffs, objective, coarse, INTERIOR, WIDE)
    for solver in Correlated, Recovering:
        found = gt.solve(game, solver(objective, coarse))
        assert (temptations(game.payoffs, coarse) @ found.joint.ravel()).max() <= 1e-9
        assert MEASURES[objective](found.values) >= MEASURES[objective](exact.values) - 1e-8


@pytest.mark.parametrize(
    "failing",
    [(WIDE, EXACT), (INTERIOR, EXACT), (INTERIOR, WIDE)],
    ids=["interior", "wide", "exact"],
)
@settings(max_examples=40)
@given(payoff_arrays(st.integers(0, 9), 3), objectives, st.booleans())
def test_each_slower_method_finds_the_optimum_of_highs(failing, payoffs, objective, coarse):
    found = recovered(payoffs, objective, coarse, *failing)
    best = optimum(payoffs, objective, coarse)
    assert MEASURES[objective](found.values) == pytest.approx(best, abs=1e-6)


def test_no_answer_is_given_without_a_proof():
    with pytest.raises(gt.SolverError, match="rounding hides"):
        recovered(
            np.random.default_rng(0).random((2, 13, 13)), "utilitarian", False, INTERIOR, WIDE
        )


@pytest.mark.parametrize("shape", [(13, 13), (6, 6, 6)], ids=str)
def test_the_interior_point_method_copes_with_nearly_tied_copies(shape):
    random = np.random.default_rng(0)
    for _ in range(8):
        copies = np.ix_(range(len(shape)), *(random.integers(size, size=size) for size in shape))
        tied = nearly_zero_sum(shape)[copies]
        payoffs = tied + 1e-7 * random.random(tied.shape)
        found = recovered(payoffs, "utilitarian", False, WIDE, EXACT)
        pivoted = recovered(payoffs, "utilitarian", False, INTERIOR, EXACT)
        assert found.values.sum() == pytest.approx(pivoted.values.sum(), abs=1e-4)


def test_nearly_tied_games_need_no_exact_arithmetic(monkeypatch):
    monkeypatch.setattr(Correlated, "recover", lambda self, stage: None)
    random = np.random.default_rng(0)
    payoffs = random.integers(0, 3, (500, 2, 5, 5)) + 1e-7 * random.random((500, 2, 5, 5))
    assert gt.solve_batch(payoffs, "correlated", workers=1).regret.max() <= 2e-9


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9), (1e140, 0)])
def test_the_units_do_not_matter(scale, offset):
    found = gt.solve(gt.StageGame(CHICKEN.payoffs * scale + offset), "correlated")
    assert found.joint.ravel() == pytest.approx([0.5, 0.25, 0.25, 0])


@pytest.mark.parametrize("opposition", [0, 1, 10])
def test_a_larger_game_has_the_optimum_of_highs(opposition):
    payoffs = np.random.default_rng(0).random((2, 12, 12))
    payoffs[1] -= opposition * payoffs[0]
    found = gt.solve(gt.StageGame(payoffs), "correlated")
    assert found.values.sum() == pytest.approx(optimum(payoffs, "utilitarian", False), abs=1e-6)


@pytest.mark.parametrize("objective", MEASURES)
@pytest.mark.parametrize("shape", [(20, 20), (6, 60), (9, 9, 9)], ids=str)
def test_a_nearly_zero_sum_game_has_the_optimum_of_highs(shape, objective):
    payoffs = nearly_zero_sum(shape)
    found = gt.solve(gt.StageGame(payoffs), "correlated", objective=objective)
    best = optimum(payoffs, objective, False)
    assert MEASURES[objective](found.values) == pytest.approx(best, abs=1e-6)


def test_a_large_rescaled_zero_sum_game_pays_its_value_on_the_saddle_points_actions():
    matrix = np.random.default_rng(0).random((40, 40))
    saddle = gt.solve(gt.StageGame.zero_sum(matrix))
    found = gt.solve(gt.StageGame([matrix, -3 * matrix]), "correlated")
    assert found.values == pytest.approx(saddle.values * [1, 3], abs=1e-8)
    assert np.array_equal(found.joint > 0, np.outer(*saddle.strategies) > 0)


def test_a_hard_game_may_have_subnormal_payoffs():
    payoffs = nearly_zero_sum((14, 14))
    tiny, usual = (gt.solve(gt.StageGame(payoffs * unit), "correlated") for unit in (1e-310, 1))
    assert tiny.joint == pytest.approx(usual.joint, abs=1e-6)


def test_travellers_make_the_lowest_claim():
    mine, theirs = np.indices((60, 60))
    payoffs = np.minimum(mine, theirs) + 2 * np.sign(theirs - mine)
    assert gt.solve(gt.StageGame([payoffs, payoffs.T]), "correlated").joint[0, 0] == 1


def test_a_zero_sum_game_pays_its_value():
    found = gt.solve(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "correlated")
    assert found.values == pytest.approx([1 / 7, -1 / 7])


def test_a_game_past_the_limit_is_refused():
    with pytest.raises(gt.InputError, match="101x100 game is too large"):
        gt.solve(gt.StageGame(np.zeros((2, 101, 100))), "correlated")


def test_the_learner_reaches_the_correlated_equilibrium_of_chicken():
    run = gt.learn(CHICKEN, "ce-q", steps=2000, seed=0)
    assert gt.evaluate(CHICKEN, run.policy).values == pytest.approx([5.25, 5.25])
