"""Default settings on games that are written in the usual, unhelpful ways."""

import numpy as np
import pytest

import gtsolve as gt


@pytest.mark.parametrize("start", [None, 0])
def test_an_absorbing_state_does_not_swallow_the_run(start):
    transitions, rewards = np.zeros((6, 2, 6)), np.zeros((6, 1, 2))
    for state in range(5):
        transitions[state, 0, max(state - 1, 0)] = transitions[state, 1, state + 1] = 1
    transitions[5, :, 5], rewards[4, 0, 1] = 1, 1
    chain = gt.StochasticGame.from_arrays(rewards, transitions, 0.9, start=start)
    run = gt.learn(chain, "q-learning", 50_000, seed=0)
    assert run.values[:, 0] == pytest.approx([*0.9 ** np.arange(4, -1, -1), 0])


def test_a_game_that_play_can_cross_freely_is_one_episode():
    assert gt.learn(gt.make("pricing", prices=3), "q-learning", 20_000, seed=0).episodes == 0


@pytest.mark.parametrize("solver", ["q-learning", "maximin"])
@pytest.mark.parametrize("offset", [10, -10])
def test_a_patient_game_is_learned_whatever_the_level_of_its_rewards(solver, offset):
    rng = np.random.default_rng(0)
    rewards, transitions = rng.random((20, 1, 4)) + offset, rng.dirichlet(np.ones(20), (20, 4))
    game = gt.StochasticGame.from_arrays(rewards, transitions, 0.99)
    lost = gt.evaluate(game, gt.learn(game, solver, seed=0).policy).exploitability
    assert lost < gt.evaluate(game, gt.Policy.uniform(game)).exploitability / 10


def test_memory_follows_the_legal_actions_not_the_labels():
    def moves(node):
        return [[node, (node + 1) % 200]] * 4

    ring = gt.StochasticGame.from_function(0, moves, lambda _, to: [(1, to[0], [0] * 4)], 0.9)
    run = gt.learn(ring, "friend-q", 100, initial_q=1, seed=0)
    assert run.training.learners[0].table.rows.strategies.shape == (200, 2, 8)


def test_the_big_match_is_learned_at_the_discount_that_is_asked_for():
    run = gt.learn(gt.make("big-match"), "minimax-q", 200_000, discount=0.5, seed=0)
    assert run.values[0, 0] == pytest.approx(1 / (2 * (1 - 0.5)), abs=1e-3)
