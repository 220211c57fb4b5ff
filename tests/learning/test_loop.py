"""The update rule, held against closed forms and against the rule written out here."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt

EXACT = {"learning_rate": 1, "exploration": 1, "seed": 0}


def cells(game):
    for index in np.flatnonzero(~game.terminal):
        for played in product(*game.legal_actions(index)):
            position = tuple(labels.index(each) for labels, each in zip(game.actions, played))
            yield index, position, game.outcomes(game.states[index], played)[0]


def first_action(game):
    return [np.eye(size)[0] for size in game.shape]


@pytest.mark.parametrize("agents", ["maximin", first_action, ["maximin", first_action, "maximin"]])
def test_q_meets_the_bellman_equation_in_a_ragged_three_player_game(ragged, agents):
    run = gt.learn(ragged, agents, 8000, **EXACT)
    q, values = run.q, run.values
    for index, position, (_, after, rewards) in cells(ragged):
        expected = rewards + ragged.discounts * values[ragged.index(after)]
        assert_allclose([each[index][position] for each in q], expected, atol=1e-7)
    assert not values[ragged.terminal].any()


def test_illegal_actions_are_never_played_or_valued(ragged):
    run = gt.learn(ragged, ["wolf-phc", "q-learning", "maximin"], 3000, seed=0)
    for strategy, legal in zip(run.policy.strategies, ragged.legal):
        assert not strategy[~legal].any()
    assert_array_equal(np.isnan(run.q[0]), ~ragged.legal[0])
    assert [visits.sum() for visits in run.visits] == [3000] * 3
    assert_array_equal(run.visits[2].sum(axis=(2, 3)), run.visits[0])


def test_a_decaying_rate_averages_the_rewards():
    game = gt.StochasticGame.from_function(
        0, [1], lambda state, played: [(0.25, None, [8]), (0.75, None, [0])], 0.9
    )
    run = gt.learn(game, "greedy", 4000, learning_rate=gt.Schedule.decay(1), seed=1, records=1)
    assert run.q[0][0, 0] == pytest.approx(run.history["reward"][0, 0])
    assert run.q[0][0, 0] == pytest.approx(2, abs=0.2)


def test_a_constant_rate_closes_the_gap_geometrically():
    run = gt.learn(gt.StageGame([[3]]), "greedy", 5, learning_rate=0.5, initial_q=1)
    assert run.q[0][0, 0] == pytest.approx(3 - 2 * 0.5**5)


def test_exploration_is_the_chance_of_a_uniform_action():
    run = gt.learn(gt.StageGame([[0, 0, 0, 1]]), "greedy", 100_000, exploration=0.4, seed=0)
    assert_allclose(run.visits[0][0] / run.steps, [0.1, 0.1, 0.1, 0.7], atol=0.006)
    assert_array_equal(run.policy.strategies[0], [[0, 0, 0, 1]])


def test_self_play_samples_the_joint_distribution():
    light = gt.as_solver(lambda game: [[0, 0.5], [0.5, 0]], concept="correlated")
    chicken = gt.make("chicken")
    run = gt.learn(chicken, light, 2000, initial_q=chicken.payoffs[:, None], exploration=0, seed=0)
    assert_allclose(run.visits[0][0] / run.steps, [[0, 0.5], [0.5, 0]], atol=0.04)
    assert run.visits[0][0].trace() == 0
    assert_array_equal(run.policy.joint, [0, 0.5, 0.5, 0])


def test_a_capped_episode_keeps_the_value_of_its_last_state():
    game = gt.StageGame([[1]])
    run = gt.learn(game, "greedy", 300, discount=0.5, episode_length=3, learning_rate=1)
    assert (run.episodes, run.values[0, 0]) == (100, pytest.approx(2))
    assert set(run.history["length"]) == set(run.history["return"].flat) == {3}


def test_a_win_is_the_strictly_highest_return():
    def wins(*payoffs):
        game = gt.StageGame(np.reshape(payoffs, (3, 1, 1, 1)))
        return gt.learn(game, "random", 4, episode_length=2, records=1).history["wins"].tolist()

    assert wins(1, 1, 2) == [[0, 0, 1]]
    assert wins(2, 1, 2) == wins(2, 2, 1) == [[0, 0, 0]]


def test_random_starts_reach_what_the_start_cannot():
    game = gt.StochasticGame.from_arrays([[[0]], [[5]]], np.eye(2)[:, None], 0, start=0)
    assert gt.learn(game, "greedy", 50, episode_length=1, seed=0).values[1, 0] == 0
    run = gt.learn(game, "greedy", 50, episode_length=1, random_starts=True, seed=0)
    assert run.values[1, 0] == 5


@dataclass(frozen=True)
class Softer(gt.Solver):
    name = "softer"
    view = gt.View.OWN

    weight: float = 0.5

    def memory_size(self, actions):
        return 1

    def update(self, stage):
        stage.memory[0] += stage.draw
        best = np.argmax(stage.payoffs[0])
        for action in range(len(stage.strategy)):
            stage.strategy[action] = (1 - self.weight) / len(stage.strategy)
        stage.strategy[best] += self.weight
        stage.values[0] = stage.payoffs[0, best]
        stage.rate_factor = stage.memory[0] % 1


@dataclass(frozen=True)
class CompiledSofter(Softer):
    update = gt.compiled(Softer.update)


def test_a_solver_learns_the_same_compiled_and_in_python(ragged):
    plain, fast = (gt.learn(ragged, solver, 500, seed=3) for solver in (Softer(), CompiledSofter()))
    for one, other in zip(plain.q + plain.policy.strategies, fast.q + fast.policy.strategies):
        assert_array_equal(one, other)


def test_a_solver_can_scale_the_learning_rate():
    class Halving(gt.Solver):
        view = gt.View.OWN

        def update(self, stage):
            stage.rate_factor = 0.5

    assert gt.learn(gt.StageGame([[1]]), Halving(), 2, learning_rate=1).q[0][0, 0] == 0.75


def test_the_learner_checks_every_answer_and_names_the_state(soccer):
    lazy = gt.as_solver(first_action, concept="nash")
    with pytest.raises(gt.SolverError, match=r"first_action failed in state \(.*regret"):
        gt.learn(soccer, lazy, 200_000, exploration=1, seed=0)


def test_answers_by_a_fallback_are_counted():
    lazy = gt.as_solver(first_action, concept="nash", fallback="lemke-howson")
    run = gt.learn(gt.make("matching-pennies"), lazy, 50, seed=0)
    assert run.fallbacks > 0
    assert_allclose(run.policy.strategies, 0.5)


def test_a_plain_function_sees_the_legal_actions_by_label(ragged):
    seen = set()
    gt.learn(ragged, lambda game: seen.add(game.actions[0]) or first_action(game), 10, seed=0)
    assert seen == {("a", "b", "c"), ("b", "c")}
