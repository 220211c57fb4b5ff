import copy
import pickle
import signal
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt


def median_exploitability(game, solver, steps, seeds):
    runs = (gt.learn(game, solver, steps, seed=seed) for seed in range(seeds))
    return np.median([gt.evaluate(game, run.policy).exploitability for run in runs])


@pytest.mark.parametrize(
    ("solver", "steps", "seeds", "bound"),
    [("minimax-q", 10**6, 5, 0.03), ("minimax-q", 10**7, 5, 0.003), ("wolf-phc", 10**7, 3, 0.05)],
)
def test_defaults_learn_soccer(soccer, solver, steps, seeds, bound):
    assert median_exploitability(soccer, solver, steps, seeds) <= bound


def test_a_seed_fixes_the_result_however_the_run_is_cut(soccer):
    agents = ["minimax-q", "wolf-phc"]
    whole = gt.learn(soccer, agents, 30_000, seed=5)
    parts = gt.learn(soccer, agents, 1234, seed=5, records=7).resume(30_000 - 1234)
    other = gt.learn(soccer, agents, 30_000, seed=6)
    for player in range(2):
        assert_array_equal(whole.q[player], parts.q[player])
        assert not np.array_equal(whole.visits[player], other.visits[player])


def test_a_run_without_a_seed_says_which_it_drew(soccer):
    run = gt.learn(soccer, "q-learning", 2000)
    assert_array_equal(run.visits, gt.learn(soccer, "q-learning", 2000, seed=run.seed).visits)


def test_a_shared_zero_sum_table_gives_each_player_its_own_q():
    game = gt.StageGame.zero_sum([[3, -1, 5], [-2, 1, 4]])
    for agents in ("minimax-q", ["minimax-q", "minimax-q"]):
        run = gt.learn(game, agents, 500, seed=0)
        assert_allclose(np.array(run.q)[:, 0], game.payoffs)
        assert_allclose(run.values, [[1 / 7, -1 / 7]])
        assert_allclose(run.policy.strategies[1], [[2 / 7, 5 / 7, 0]])


def test_initial_q_is_each_players_own(soccer):
    assert_array_equal(gt.learn(soccer, "minimax-q", 0, initial_q=1).values, 1)


@pytest.mark.parametrize("solver", ["q-learning", "maximin"])
def test_a_q_table_can_be_passed_back_as_initial_q(ragged, solver):
    first = gt.learn(ragged, solver, 300, seed=0)
    again = gt.learn(ragged, [gt.Agent(solver, initial_q=q) for q in first.q], 0)
    for before, after in zip(first.q, again.q):
        assert_array_equal(before, after)


def test_history_has_a_line_for_each_record(soccer):
    metrics = {"exploitability": "exploitability", "top": lambda run: run.values.max(axis=0)}
    run = gt.learn(soccer, "minimax-q", 400_000, seed=0, metrics=metrics, records=4)
    history = run.history
    assert history["step"].tolist() == [100_000, 200_000, 300_000, 400_000]
    assert history["exploitability"][-1] == gt.evaluate(soccer, run.policy).exploitability
    assert history["top"].shape == history["wins"].shape == (4, 2)
    assert_allclose(history["wins"].sum(axis=1), 1)


def test_a_run_stops_after_so_many_episodes(soccer):
    run = gt.learn(soccer, "random", episodes=17, seed=0)
    assert (run.episodes, run.stopped) == (17, "episodes")


def test_a_run_stops_once_the_policy_is_stable():
    run = gt.learn(gt.StageGame([[0, 1]]), "greedy", until_stable=1000, seed=0)
    assert run.stopped == "stable"
    assert 1000 < run.steps < 1100
    circling = gt.Agent("phc", step_size=0.01)
    run = gt.learn(gt.make("matching-pennies"), circling, 20_000, until_stable=5000, seed=0)
    assert run.stopped == "steps"


def test_ctrl_c_returns_what_was_learned_at_the_end_of_the_step():
    calls = []

    def interrupting(game):
        calls.append(game)
        if len(calls) == 101:
            signal.raise_signal(signal.SIGINT)
        return [[0.5, 0.5]] * 2

    run = gt.learn(gt.make("matching-pennies"), interrupting, 10**9, seed=0)
    assert (run.interrupted, run.steps, run.visits[0].sum()) == (True, 100, 100)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("agents", "settings", "message"),
    [
        ("minimax", {}, "Did you mean.*minimax-q"),
        (["random"], {}, "2 players, but 1"),
        ("random", {"steps": -1}, "steps must be"),
        ("random", {"steps": 2.5}, "steps must be"),
        ("random", {"seed": -1}, "seed must be"),
        ("random", {"discount": 1.5}, "between 0 and 1"),
        ("random", {"exploration": 2}, "exploration must stay between 0 and 1"),
        ("random", {"learning_rate": lambda step: 1}, "a number or a Schedule"),
        ("greedy", {"initial_q": np.ones(3)}, r"initial_q has shape \(3,\)"),
        ("greedy", {"initial_q": float("nan")}, "initial_q"),
        ("greedy", {"initial_q": np.full(5, np.inf)}, "initial_q"),
        ("wolf-phc", {"ration": 2}, "Did you mean 'ratio'"),
        ("random", {"metrics": ["exploitabilty"]}, "Did you mean 'exploitability'"),
        ("random", {"random_starts": 3}, "random_starts"),
        ("random", {"step": 3}, "Did you mean .steps."),
    ],
)
def test_bad_settings_are_refused_with_their_cause(soccer, agents, settings, message):
    with pytest.raises(gt.InputError, match=message):
        gt.learn(soccer, agents, **settings)


def test_a_solver_that_does_not_fit_is_refused_with_some_that_do(ragged):
    with pytest.raises(gt.InputError, match="needs 2 players.*These do: .*logit"):
        gt.learn(ragged, "lemke-howson")


@pytest.mark.parametrize("duplicate", [copy.copy, lambda run: pickle.loads(pickle.dumps(run))])
def test_a_copy_of_a_run_goes_on_alike_and_apart(soccer, duplicate):
    run = gt.learn(soccer, ["minimax-q", "wolf-phc"], 3000, seed=0, metrics="exploitability")
    twin = duplicate(run).resume(2000)
    assert run.steps == 3000
    assert_array_equal(twin.q[0], run.resume(2000).q[0])
    assert_array_equal(twin.history["exploitability"], run.history["exploitability"])


def test_a_solvers_option_may_look_like_a_misspelt_argument():
    @dataclass(frozen=True)
    class Valuing(gt.Solver):
        view = gt.View.OWN
        step: float = 1.0

        def update(self, stage):
            stage.values[0] = self.step

    assert gt.learn(gt.StageGame([[0]]), Valuing(), 1, step=3).values[0, 0] == 3


@pytest.mark.parametrize("agents", ["minimax-q", "wolf-phc", ["nash-q", "q-learning"]])
def test_the_loop_for_a_long_run_learns_what_the_general_one_does(soccer, agents):
    whole = gt.learn(soccer, agents, 1_000_000, seed=0)
    halves = gt.learn(soccer, agents, 500_000, seed=0).resume(500_000)
    assert_array_equal(whole.q[1], halves.q[1])
    assert_array_equal(whole.values, halves.values)
