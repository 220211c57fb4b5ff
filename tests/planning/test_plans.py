import os
import signal
import time

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

import gtsolve as gt
from gtsolve.games import Dynamics, as_stochastic
from tests.planning.oracle import dense_games

ZERO_SUM_METHODS = [None, "value-iteration", "cvxpy-maximin", "lemke-howson", "homotopy"]


def test_soccer_has_its_known_value_and_its_famous_mixed_state():
    game = gt.make("soccer")
    plan = gt.solve(game)
    assert plan.values[game.index((1, 3, 2, 1, 0)), 0] == pytest.approx(0.218484, abs=5e-7)
    assert plan.values[game.index((1, 1, 1, 0, 0)), 0] == pytest.approx(0.315218, abs=5e-7)
    attacker, _ = plan.policy.at((1, 1, 1, 0, 0))
    assert [attacker["S"], attacker["stand"]] == pytest.approx([0.5, 0.5])
    assert plan.error_bound < 1e-9


@pytest.mark.parametrize("discount", [0.999, 0.99999])
def test_soccer_between_patient_players_takes_few_rounds(discount):
    plan = gt.solve(gt.make("soccer", rows=6, columns=7, discount=discount), max_iterations=500)
    assert plan.error_bound < 1e-6


def test_rcpi_converges_even_if_newtons_steps_never_help(monkeypatch):
    monkeypatch.setattr("gtsolve.planning.newton._newton_step", lambda *arguments: 0.0)
    game = gt.make("random-game", zero_sum=True, discount=0.9999)
    assert gt.solve(game, max_iterations=1000).error_bound < 1e-5


@pytest.mark.parametrize("method", ZERO_SUM_METHODS)
@pytest.mark.parametrize(
    ("name", "value", "top", "left"),
    [
        ("big-match", 5, 10 / 11, 1 / 2),
        ("irrational-value", 5 / 2**0.5, 2**0.5 - 1, 1 - 2**0.5 / 2),
        ("van-der-wal", 8, 1, 0),
    ],
)
def test_closed_forms_are_reproduced(method, name, value, top, left):
    plan = gt.solve(gt.make(name), method)
    assert abs(plan.values[0, 0] - value) <= plan.error_bound < 1e-6
    assert [each[0, 0] for each in plan.policy.strategies] == pytest.approx([top, left], abs=1e-6)


def test_the_big_match_is_solved_for_very_patient_players():
    plan = gt.solve(gt.make("big-match", discount=1 - 2**-17))
    assert plan.values[0, 0] == pytest.approx(2**16, rel=1e-9)


@pytest.mark.parametrize("exits", [(2, 1), (1, 2)])
def test_filar_and_tolwinskis_method_fails_where_this_does_not(exits):
    rewards = [-(2**0.5) / 2, -1 / 2, 1 / 2]

    def step(state, actions):
        return [(1, state or exits[actions[1]], (rewards[state], -rewards[state]))]

    plan = gt.solve(gt.StochasticGame.from_function([0, 1, 2], [1, 2], step, 0.6), "rcpi")
    assert plan.values[:, 0] == pytest.approx([rewards[0] - 0.75, -1.25, 1.25])


def test_nosde_has_one_equilibrium_and_value_iteration_says_that_it_cycles():
    game = gt.make("nosde")
    plan = gt.solve(game)
    sends = [plan.policy.at(state)[state]["send"] for state in (0, 1)]
    assert sends == pytest.approx([2 / 3, 5 / 12])
    assert plan.error_bound is None
    for solver in "value-iteration", "nash", "correlated":
        with pytest.raises(gt.SolverError, match="cycles"):
            gt.solve(game, solver)


@settings(max_examples=40)
@given(dense_games())
def test_no_player_gains_in_any_state(dense):
    plan = gt.solve(dense.game())
    policy = list(plan.policy.strategies)
    for player, discount in enumerate(dense.discounts):
        assert plan.values[:, player] == pytest.approx(dense.values(policy, player), abs=1e-10)
        gains = dense.best_values(policy, player) - dense.values(policy, player)
        assert gains.max() <= 1e-8 * np.ptp(dense.rewards[:, player]) / (1 - discount) + 1e-11


def matrix_value(payoffs):
    rows, columns = payoffs.shape
    secured = np.hstack([-payoffs.T, np.ones((columns, 1))])
    bounds = [(0, 1)] * rows + [(None, None)]
    return -linprog([0] * rows + [-1], secured, [0] * columns, [[1] * rows + [0]], 1, bounds).fun


@settings(max_examples=40)
@given(dense_games(players=[2], zero_sum=True))
def test_the_error_bound_covers_the_true_error(dense):
    game, discount = dense.game(), dense.discounts[0]
    exact = gt.solve(game)
    truth = exact.values[:, 0]
    stages = dense.rewards[:, 0] + discount * dense.transitions @ truth
    backed_up = [matrix_value(each[np.ix_(*masks)]) for each, *masks in zip(stages, *dense.legal)]
    assert backed_up == pytest.approx(truth, abs=1e-8)
    for method in "rcpi", "value-iteration":
        rough = gt.solve(game, method, tolerance=0.5)
        assert np.abs(rough.values[:, 0] - truth).max() <= rough.error_bound + exact.error_bound


@pytest.mark.parametrize("discount", [0.9, 0.999, 0.99999])
@pytest.mark.parametrize("branching", [1, 2, 30])
@pytest.mark.parametrize("levels", [None, 2])
def test_random_zero_sum_games_are_all_solved(discount, branching, levels):
    shared = {"states": 30, "ragged": True, "zero_sum": True, "branching": branching}
    for seed in range(10):
        game = gt.make("random-game", discount=discount, levels=levels, seed=seed, **shared)
        assert gt.solve(game).report.state_gains.max() <= 1e-9 / (1 - discount)


@pytest.mark.parametrize(
    ("states", "levels", "discount", "seed"),
    [(30, 2, 1 - 1e-7, 28), (30, 2, 1 - 1e-7, 94), (100, None, 0.99999, 74)],
)
def test_patient_games_that_trouble_rcpi_are_solved(states, levels, discount, seed):
    options = {"states": states, "levels": levels, "discount": discount, "seed": seed}
    game = gt.make("random-game", zero_sum=True, ragged=True, branching=1, **options)
    assert gt.solve(game).report.state_gains.max() <= 1e-8 / (1 - discount)


def test_the_homotopy_takes_over_from_rcpi_unless_that_was_asked_for(monkeypatch):
    def failing(*arguments):
        raise gt.SolverError("It crawls.")

    monkeypatch.setattr("gtsolve.planning.methods.rcpi", failing)
    plan = gt.solve(gt.make("big-match"))
    assert plan.method == "homotopy"
    assert abs(plan.values[0, 0] - 5) <= plan.error_bound < 1e-6
    with pytest.raises(gt.SolverError, match="crawls"):
        gt.solve(gt.make("big-match"), "rcpi")


def test_extreme_patience_does_not_excuse_a_bad_policy(monkeypatch):
    def uniform(problem, *others):
        return gt.Policy.uniform(problem.game), 1

    monkeypatch.setattr("gtsolve.planning.methods.rcpi", uniform)
    with pytest.raises(gt.SolverError, match="failed the check"):
        gt.solve(gt.make("soccer", discount=1 - 1e-10))


@pytest.mark.parametrize("states", [16, 21])
def test_a_dense_game_meets_shapleys_equation(states):
    rng = np.random.default_rng(states)
    rewards = rng.random((states, 2, 3))
    transitions = rng.dirichlet(np.ones(states), rewards.shape)
    game = gt.StochasticGame.from_arrays(np.stack([rewards, -rewards], 1), transitions, 0.9)
    values = gt.solve(game).values[:, 0]
    backed_up = list(map(matrix_value, rewards + 0.9 * transitions @ values))
    assert backed_up == pytest.approx(values, abs=1e-8)


@pytest.mark.parametrize(("scale", "offset"), [(1e-150, 0), (1e140, 0), (1, 1e9), (1, 1)])
def test_the_scale_of_rewards_and_a_constant_sum_change_no_strategy(scale, offset):
    game = gt.make("random-game", zero_sum=True, discount=0.99)
    moved = game.dynamics._replace(rewards=game.dynamics.rewards * scale + offset)
    plan = gt.solve(game.replace(dynamics=moved))
    assert plan.method == "rcpi with maximin"
    assert plan.policy.strategies[0] == pytest.approx(gt.solve(game).policy.strategies[0], abs=1e-4)


@pytest.mark.parametrize("method", ["rcpi", "value-iteration"])
def test_a_penalty_that_nobody_incurs_costs_no_accuracy(method):
    def step(state, actions):
        row, column = actions
        reward = [[1, 3], [1, 2], [-1e7, -1e7]][row][column]
        chance = [[3 / 4, 1 / 4], [1, 1 / 2], [1, 1]][row][column]
        return [(chance, 0, (reward, -reward)), (1 - chance, None, (reward, -reward))]

    plan = gt.solve(gt.StochasticGame.from_function(0, [3, 2], step, 0.8), method)
    assert plan.exploitability < 1e-6


@given(dense_games(players=[1]))
def test_one_players_methods_find_the_optimum(dense):
    best = dense.best_values([None], 0)
    for method in "policy-iteration", "value-iteration":
        plan = gt.solve(dense.game(), method)
        assert np.abs(plan.values[:, 0] - best).max() <= plan.error_bound < 1e-6


@pytest.mark.parametrize("method", ["rcpi", "value-iteration"])
def test_a_discount_of_one_is_solved_if_the_game_must_end(method):
    def step(state, actions):
        reward = [[1, 3], [1, 2]][actions[0]][actions[1]]
        chance = [[0.6, 0.2], [0.8, 0.4]][actions[0]][actions[1]]
        return [(chance, 0, (reward, -reward)), (1 - chance, None, (reward, -reward))]

    plan = gt.solve(gt.StochasticGame.from_function(0, [2, 2], step, 1), method)
    assert abs(plan.values[0, 0] - 5 / 2**0.5) <= plan.error_bound < 1e-7


def test_backward_induction_defects_in_a_dilemma_that_ends():
    stage = gt.StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
    plan = gt.solve(gt.repeated(stage, discount=1, horizon=7))
    assert plan.report.values.tolist() == [7, 7]
    assert (plan.policy.strategies[0][..., 1] == 1).all()


@settings(max_examples=30)
@given(dense_games(players=[2], zero_sum=True))
def test_a_horizon_has_the_values_of_the_unrolled_game(dense):
    plan = gt.solve(dense.game(), horizon=4)
    flat = gt.solve(gt.unrolled(dense.game(horizon=4)))
    assert plan.policy.horizon == 4
    assert plan.values == pytest.approx(flat.values[: len(plan.values)], abs=1e-8)


@pytest.mark.parametrize(("horizon", "steps"), [(None, 2), (2, 1.5)])
def test_correlated_value_iteration_keeps_the_joint_distribution(horizon, steps):
    chicken = gt.StageGame([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
    plan = gt.solve(as_stochastic(chicken, 0.5), "correlated", horizon=horizon)
    assert plan.concept == "correlated"
    assert plan.values[0] == pytest.approx([5.25 * steps] * 2)


def test_maximin_claims_only_security_in_a_general_sum_game():
    stage = gt.StageGame([[[3, 0], [0, 1]], [[1, 0], [0, 4]]])
    plan = gt.solve(as_stochastic(stage, 0.5), "maximin")
    assert (plan.concept, plan.error_bound) == ("security", None)
    assert [each[0, 0] for each in plan.policy.strategies] == pytest.approx([1 / 4, 4 / 5])


def test_a_plain_function_is_graded_and_held_to_its_claim():
    def first(game):
        return [np.eye(size)[0] for size in game.shape]

    game = gt.make("big-match")
    plan = gt.solve(game, first)
    assert (plan.concept, plan.exploitability) == (None, pytest.approx(5))
    with pytest.raises(gt.SolverError, match="first failed in state 0"):
        gt.solve(game, gt.as_solver(first, concept="nash"))


def test_an_answer_that_fails_the_check_is_never_returned(monkeypatch):
    def uniform(problem, *settings):
        return gt.Policy.uniform(problem.game), 1

    monkeypatch.setattr("gtsolve.planning.methods.stationary_equilibrium", uniform)
    with pytest.raises(gt.SolverError, match="failed the check"):
        gt.solve(gt.make("nosde"))


def test_news_crosses_a_corridor_in_few_rounds_however_its_states_are_numbered():
    size = 2000
    place = np.random.default_rng(0).permutation(size)
    after = place.argsort()[np.clip(place[:, None] + [-1, 1], 0, size - 1)].ravel()
    rewards = (place == size - 1).repeat(2)[:, None]
    dynamics = Dynamics(np.arange(2 * size + 1), after, np.ones(2 * size), rewards)
    plan = gt.solve(gt.StochasticGame(dynamics, [np.ones((size, 2), bool)], discount=0.999))
    assert plan.values[:, 0] == pytest.approx(1000 * 0.999 ** (size - 1 - place))
    assert plan.iterations < 40


@pytest.mark.parametrize("method", ["rcpi", "value-iteration"])
def test_running_out_of_iterations_raises(method):
    with pytest.raises(gt.SolverError, match="not converged in 2 iterations"):
        gt.solve(gt.make("soccer"), method, max_iterations=2)


def test_ctrl_c_stops_a_solve():
    def interrupted(game):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(1)

    with pytest.raises(KeyboardInterrupt):
        gt.solve(gt.make("big-match"), interrupted)


@pytest.mark.parametrize(
    ("solver", "options", "message"),
    [
        ("rcpi", {}, "opposite rewards"),
        ("policy-iteration", {}, "needs one player"),
        ("homotopy", {"horizon": 3}, "has a horizon"),
        ("value-iteraton", {}, "Did you mean 'value-iteration'"),
        ("wolf-phc", {}, "is for the learner"),
        (None, {"colour": 1}, "no option 'colour'"),
        (None, {"tolerance": -1}, "tolerance"),
        (None, {"horizon": 0}, "horizon"),
        (None, {"horizon": 10**13}, "GB of memory"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(solver, options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.solve(gt.make("nosde"), solver, **options)
