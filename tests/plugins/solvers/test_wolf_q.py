import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt


@given(st.integers(0, 1000), st.sampled_from([1.0, 2.0, 4.0]))
def test_the_learning_rate_is_higher_while_it_is_losing(seed, ratio):
    rng = np.random.default_rng(seed)
    q, steps = rng.normal(size=3), list(zip(rng.integers(3, size=40).tolist(), rng.normal(size=40)))
    batch = gt.Transitions([(0, [a], [reward], 0) for a, reward in steps], actions=[3])
    run = gt.learn(batch, "wolf-q", 40, discount=0.9, learning_rate=0.2, ratio=ratio, initial_q=q)

    chosen, is_winning = [], False
    for action, reward in steps:
        chosen.append(q.argmax())
        q[action] += 0.2 * (1 if is_winning else ratio) * (reward + 0.9 * q.max() - q[action])
        is_winning = np.sum(q[chosen[-1]] - q[chosen]) > 0
    assert_allclose(run.q[0][0], q, atol=1e-12)
    assert_array_equal(run.policy.strategies[0][0], q == q.max())


def test_its_average_nears_the_mixed_equilibrium_of_pennies():
    run = gt.learn(gt.make("matching-pennies"), "wolf-q", seed=0, averaged=True)
    assert_allclose(run.policy.strategies, 0.5, atol=0.02)


def test_on_its_own_it_plays_a_dominant_action():
    assert_array_equal(gt.solve(gt.make("prisoners-dilemma"), "wolf-q").strategies, [[0, 1]] * 2)
