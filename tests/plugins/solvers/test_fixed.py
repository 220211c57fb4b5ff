import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt


@given(st.integers(0, 1000))
def test_the_update_is_td_0(seed):
    rng = np.random.default_rng(seed)
    states = [0, 1, 2, *rng.integers(3, size=38).tolist()]
    steps = list(zip(states[:-1], rng.normal(size=40), states[1:]))
    batch = gt.Transitions([(state, [0], [reward], after) for state, reward, after in steps])
    values = np.zeros(3)
    for state, reward, after in steps:
        values[state] += 0.3 * (reward + 0.9 * values[after] - values[state])
    run = gt.learn(batch, "td", 40, discount=0.9, learning_rate=0.3)
    assert_allclose(run.values[:, 0], values, atol=1e-12)


def test_td_keeps_its_policy_and_learns_what_it_is_worth():
    rng = np.random.default_rng(0)
    rewards, transitions = rng.random((4, 1, 2)), rng.dirichlet(np.ones(4), (4, 2))
    policy = rng.dirichlet(np.ones(2), 4)
    chain = np.einsum("sa,sat->st", policy, transitions)
    exact = np.linalg.solve(np.eye(4) - 0.8 * chain, (policy * rewards[:, 0]).sum(axis=1))
    game = gt.StochasticGame.from_arrays(rewards, transitions, 0.8)
    run = gt.learn(game, gt.Agent.fixed(policy), seed=0)
    assert_allclose(run.policy.strategies[0], policy)
    assert_allclose(run.values[:, 0], exact, rtol=0.02)


def test_on_its_own_random_mixes_evenly_and_reports_its_regret():
    solution = gt.solve(gt.make("prisoners-dilemma"), "random")
    assert_array_equal(solution.strategies, [[0.5, 0.5]] * 2)
    assert solution.regret == 3 - 2.25
