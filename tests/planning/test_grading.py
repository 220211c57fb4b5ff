from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given

import gtsolve as gt
from gtsolve.games import END, Dynamics, as_stochastic
from tests.planning.oracle import dense_games

CHICKEN = gt.StageGame([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])


@given(dense_games())
def test_values_and_gains_match_a_search_of_all_pure_strategies(dense):
    policy = dense.random_policy(0)
    report = gt.evaluate(dense.game(), policy)
    for player, response in enumerate(report.best_responses):
        values, best = dense.values(policy, player), dense.best_values(policy, player)
        assert report.state_values[:, player] == pytest.approx(values, abs=1e-10)
        assert report.state_gains[:, player] == pytest.approx(best - values, abs=1e-10)
        assert report.gains[player] == pytest.approx((best - values).mean(), abs=1e-10)
        deviated = [*policy[:player], response, *policy[player + 1 :]]
        assert dense.values(deviated, player) == pytest.approx(best, abs=1e-10)


@pytest.mark.parametrize("form", ["in order", "shuffled", "with an end", "mixed", "sparse"])
@pytest.mark.parametrize("states", [16, 21])
def test_long_rows_of_transitions_are_graded_in_any_order(form, states):
    rng, order = np.random.default_rng(states), np.arange(states)
    forms = {
        "in order": lambda: order,
        "shuffled": lambda: rng.permutation(states),
        "with an end": lambda: np.append(order, [END, 3]),
        "mixed": lambda: order[: rng.choice([1, 5, states])],
        "sparse": lambda: rng.integers(END, states, 7),
    }
    rows = [forms[form]() for _ in range(6 * states)]
    sizes = list(map(len, rows))
    after, cell = np.concatenate(rows), np.repeat(np.arange(len(rows)), sizes)
    chances = np.concatenate([rng.dirichlet(np.ones(size)) for size in sizes])
    rewards = rng.random((len(rows), 2))
    dynamics = Dynamics(np.cumsum([0, *sizes]), after, chances, rewards[cell])
    game = gt.StochasticGame(dynamics, [np.ones((states, n), bool) for n in (2, 3)], discount=0.8)
    policy = [rng.dirichlet(np.ones(size), states) for size in (2, 3)]
    moves = np.zeros((len(rows), states + 1))
    np.add.at(moves, (cell, after), chances)
    values, best = np.zeros((2, states))
    for _ in range(200):
        obeying, deviating = (
            np.einsum("sab,sb->sa", paid.reshape(states, 2, 3), policy[1])
            for paid in rewards[:, 0] + 0.8 * np.array([values, best]) @ moves[:, :-1].T
        )
        values, best = (obeying * policy[0]).sum(axis=1), deviating.max(axis=1)
    report = gt.evaluate(game, policy)
    assert report.state_values[:, 0] == pytest.approx(values, abs=1e-12)
    assert report.state_gains[:, 0] == pytest.approx(best - values, abs=1e-12)


def test_values_are_right_after_the_iteration_has_broken_down(monkeypatch):
    def broken(system, constant, values, *others):
        values[:] = np.nan
        return False

    monkeypatch.setattr("gtsolve.planning.chains._iterate", broken)
    report = gt.evaluate(gt.make("big-match"), [[1, 0], [1, 0]])
    assert np.isfinite(report.state_gains).all()
    assert report.values[0] + report.gains[0] == pytest.approx(10)


def test_a_plan_stands_for_its_policy():
    game = gt.make("big-match")
    plan = gt.solve(game)
    assert gt.evaluate(game, plan).values == pytest.approx([5, -5])
    assert gt.solve(gt.hold(game, {1: plan})).values[0] == pytest.approx([5])


def test_the_best_response_to_random_play_reproduces_littmans_row():
    # A step without a goal is a draw one time in ten, which is the discount of 0.9.
    game = gt.make("soccer")
    random = gt.Policy.uniform(game).strategies
    policy = [gt.evaluate(game, random).best_responses[0], random[1]]

    def total(rewards):
        counting = game.replace(dynamics=game.dynamics._replace(rewards=rewards * 1.0))
        return gt.evaluate(counting, policy).values

    wins, losses = total(game.dynamics.rewards > 0)
    steps = total(np.ones_like(game.dynamics.rewards))[0]
    assert 100 * wins / (wins + losses) == pytest.approx(99.4, abs=0.05)
    assert 100_000 * (wins + losses) / steps == pytest.approx(11_300, abs=50)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e140])
@pytest.mark.parametrize("discount", [0.5, 1 - 1e-6, 1 - 1e-11])
def test_a_long_cycle_is_valued_to_rounding(scale, discount):
    size = 400
    order = np.random.default_rng(0).permutation(size)
    after, rewards = np.empty(size, int), np.zeros((size, 1))
    after[order], rewards[order[0]] = np.roll(order, -1), scale
    dynamics = Dynamics(np.arange(size + 1), after, np.ones(size), rewards)
    game = gt.StochasticGame(dynamics, [np.ones((size, 1), bool)], discount=discount)
    expected = scale * float(1 / (1 - Fraction(discount) ** size))
    found = gt.evaluate(game, [[1]]).state_values[order[0], 0]
    assert found == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_tiny_gain_shows_beside_huge_values():
    game = as_stochastic(gt.StageGame([[1, 1 + 2**-40]]), 1 - 2**-30)
    assert gt.evaluate(game, [[1, 0]]).gains[0] == pytest.approx(2**-10, rel=1e-9)


def test_an_undiscounted_random_walk_lasts_as_long_as_the_gamblers_ruin():
    def step(purse, actions):
        return [(0.5, after if 0 < after < 2000 else None, 1) for after in (purse - 1, purse + 1)]

    game = gt.StochasticGame.from_function(1000, [1], step, 1)
    expected = [purse * (2000 - purse) for purse in game.states]
    assert gt.evaluate(game, [[1]]).state_values[:, 0] == pytest.approx(expected, rel=1e-12)


def test_a_best_response_finds_the_far_end_of_a_corridor():
    def step(cell, actions):
        after = max(cell + actions[0], 0)
        return [(1, None, 1) if after == 3000 else (1, after, 0)]

    game = gt.StochasticGame.from_function(0, [[-1, 1]], step, 0.999)
    assert gt.evaluate(game, lambda state, player: -1).gains[0] == pytest.approx(0.999**2999)


@pytest.mark.parametrize("seed", range(5))
def test_a_correlated_policy_is_graded_by_the_deviations_of_its_concept(seed):
    rng = np.random.default_rng(seed)
    payoffs, joint = rng.random((3, 2, 3, 2)), rng.dirichlet(np.full(12, 0.3)).reshape(2, 3, 2)
    game = as_stochastic(gt.StageGame(payoffs), 0.75)
    marginals = [np.moveaxis(joint, player, 0).sum(axis=(1, 2)) for player in range(3)]
    for coarse, player in product([False, True], range(3)):
        size = game.shape[player]
        told, paid = (np.moveaxis(each, player, 0) for each in (joint, payoffs[player]))
        swaps = [s for s in product(range(size), repeat=size) if not coarse or len(set(s)) == 1]
        best = max((told * (paid[list(swap)] - paid)).sum() for swap in swaps)
        report = gt.evaluate(game, gt.Policy(marginals, joint=joint.ravel(), coarse=coarse))
        assert report.gains[player] == pytest.approx(4 * max(best, 0), abs=1e-12)
        assert report.values[player] == pytest.approx(4 * (told * paid).sum())
        assert report.best_responses[player].sum() == pytest.approx(1)


def test_a_solution_is_graded_with_its_correlation():
    solution = gt.solve(CHICKEN, "correlated")
    report = gt.evaluate(CHICKEN, solution)
    assert report.values == pytest.approx([5.25, 5.25])
    assert report.exploitability < 1e-9 < gt.evaluate(CHICKEN, solution.strategies).exploitability


@given(dense_games())
def test_a_horizon_is_graded_like_the_unrolled_game(dense):
    game = dense.game(horizon=3)
    policy = [np.stack(each) for each in zip(*map(dense.random_policy, range(3)))]
    report = gt.evaluate(game, policy)
    flat = gt.evaluate(gt.unrolled(game), [np.concatenate(each) for each in policy])
    assert report.values == pytest.approx(flat.values, abs=1e-12)
    assert report.gains == pytest.approx(flat.gains, abs=1e-12)
    assert report.best_responses[0].shape == policy[0].shape


def test_a_stationary_policy_is_paid_until_the_horizon():
    game = as_stochastic(CHICKEN).replace(discount=1, horizon=5)
    report = gt.evaluate(game, [[1, 0], [1, 0]])
    assert (report.values.tolist(), report.gains.tolist()) == ([30, 30], [5, 5])
    with pytest.raises(gt.InputError, match="2 steps"):
        gt.evaluate(game, [np.full((2, 1, 2), 0.5)] * 2)


@pytest.mark.parametrize("choice", [1, [0, 1], {1: 1.0}])
def test_a_function_gives_a_label_or_probabilities(choice):
    report = gt.evaluate(CHICKEN, lambda state, player: choice if player else 0)
    assert report.values.tolist() == [2, 7]
    assert repr(report).startswith("Exploitability 0\n")


@pytest.mark.parametrize("choice", ["swerve", None, [0.5, 0.6], [1], {2: 1}])
def test_a_function_that_gives_nonsense_is_refused_with_the_state(choice):
    with pytest.raises(gt.InputError, match=r"policy\(0, 0\)"):
        gt.evaluate(CHICKEN, lambda state, player: choice)
