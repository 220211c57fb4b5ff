from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import gtsolve as gt

seeds = st.integers(0, 1000)


def wandering(seed, actions):
    """Random steps between two states, of which each player has played every action."""
    rng = np.random.default_rng(seed)
    states = [0, 1, *rng.integers(2, size=59).tolist()]
    steps = [
        (state, tuple(rng.integers(actions).tolist()), rng.normal(size=len(actions)), after)
        for state, after in pairwise(states)
    ]
    return gt.Transitions(steps, actions=actions)


def watkins(batch, shape):
    """The first player's Q, backed up by the highest entry of the next state."""
    q = np.zeros((2, *shape))
    for state, actions, rewards, after in batch:
        entry = (state, *actions[: len(shape)])
        q[entry] += 0.3 * (rewards[0] + 0.9 * q[after].max() - q[entry])
    return q


def learned(batch, solver, **options):
    return gt.learn(batch, solver, len(batch), discount=0.9, learning_rate=0.3, **options)


@given(seeds)
def test_greedy_is_q_learning(seed):
    batch = wandering(seed, [3])
    run, q = learned(batch, "q-learning"), watkins(batch, [3])
    best = q == q.max(axis=1, keepdims=True)
    assert_allclose(run.q[0], q, atol=1e-12)
    assert_allclose(run.policy.strategies[0], best / best.sum(axis=1, keepdims=True))


@given(seeds, st.sampled_from([0.01, 0.5, 20.0]))
def test_boltzmann_plays_the_softmax_of_the_same_q(seed, temperature):
    batch = wandering(seed, [3])
    run, q = learned(batch, "boltzmann", temperature=temperature), watkins(batch, [3])
    assert_allclose(run.q[0], q, atol=1e-12)
    assert_allclose(run.policy.strategies[0], softmax(q / temperature, axis=1), atol=1e-9)


def test_boltzmann_cools_from_the_widest_spread_of_q():
    batch = gt.Transitions([(0, [0], [8], None), *[(0, [0], [1], None)] * 30], actions=[2])
    run = gt.learn(batch, "boltzmann", 31, discount=0, learning_rate=1)
    temperature = 8 / np.sqrt(1 + 30 / 10)
    assert_allclose(run.policy.strategies[0][0], softmax([1 / temperature, 0]))


def test_at_a_temperature_of_zero_boltzmann_shares_among_the_best():
    solution = gt.solve(gt.StageGame([[3, 1, 3]]), "boltzmann", temperature=0.0)
    assert_array_equal(solution.strategies[0], [0.5, 0, 0.5])


@given(seeds)
def test_friend_q_backs_up_the_best_joint_action(seed):
    batch = wandering(seed, [3, 2])
    run, q = learned(batch, "friend-q"), watkins(batch, [3, 2])
    assert_allclose(run.q[0], q, atol=1e-12)
    assert_allclose((run.policy.strategies[0] * q.max(axis=2)).sum(axis=1), q.max(axis=(1, 2)))


def test_on_its_own_greedy_answers_uniform_play():
    assert_array_equal(gt.solve(gt.make("climbing"), "greedy").strategies, [[0, 0, 1], [0, 0, 1]])


def test_friends_reach_the_best_outcome_of_the_climbing_game():
    game = gt.make("climbing")
    assert_array_equal(gt.solve(game, "friend").values, [11, 11])
    assert_allclose(gt.evaluate(game, gt.learn(game, "friend-q", 5000, seed=0).policy).values, 11)


def test_friends_agree_on_one_of_two_best_outcomes():
    assert gt.success_rate(gt.make("penalty"), "friend-q", seeds=20, steps=5000) == 1
