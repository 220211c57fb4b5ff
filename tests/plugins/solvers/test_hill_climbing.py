import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gtsolve as gt


def published_policy(steps, actions, rate, delta, ratio):
    """Bowling and Veloso's update for one state with a discount of 0, line by line."""
    q, policy, average = np.arange(actions) / 10, np.full(actions, 1 / actions), np.zeros(actions)
    for count, (action, reward) in enumerate(steps, start=1):
        q[action] += rate * (reward - q[action])
        average += (policy - average) / count
        step = delta if policy @ q > average @ q + 1e-15 else delta * ratio
        lost = np.minimum(policy, step / (actions - 1))
        policy -= lost
        policy[q.argmax()] += lost.sum()
    return policy


@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from([1, 2, 4]))
def test_the_update_is_the_published_one(seed, actions, ratio):
    rng = np.random.default_rng(seed)
    steps = list(zip(rng.integers(actions, size=40).tolist(), rng.normal(size=40)))
    batch = gt.Transitions([(0, [a], [reward], None) for a, reward in steps], actions=[actions])
    solver = gt.solver("phc") if ratio == 1 else gt.solver("wolf-phc", ratio=ratio)
    agent = gt.Agent(solver, step_size=0.03, learning_rate=0.3, initial_q=np.arange(actions) / 10)
    run = gt.learn(batch, agent, 40, discount=0)
    expected = published_policy(steps, actions, 0.3, 0.03, ratio)
    assert_allclose(run.policy.strategies[0][0], expected, atol=1e-12)


def test_wolf_nears_the_equilibrium_of_pennies_where_phc_circles_it():
    def late_distance(solver, seed):
        agent = gt.Agent(
            solver,
            policy=[0.2, 0.8],
            exploration=0.05,
            learning_rate=gt.Schedule.decay(1 / 100, scale=1e6, by="step"),
            step_size=gt.Schedule.decay(1 / 20_000, scale=20_000, by="step"),
        )
        heads = {"heads": lambda run: run.policy.strategies[0][0, 0]}
        run = gt.learn(
            gt.make("matching-pennies"), agent, 10**6, seed=seed, metrics=heads, records=200
        )
        return np.abs(run.history["heads"][-40:] - 0.5).max()

    assert np.median([late_distance(gt.solver("wolf-phc", ratio=2), s) for s in range(3)]) < 0.03
    assert np.median([late_distance("phc", seed) for seed in range(3)]) > 0.08


def test_wolf_phc_on_its_own_meets_its_tolerance():
    solution = gt.solve(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "wolf-phc", tolerance=1e-4)
    assert solution.regret <= 1e-4 * 5
    assert_allclose(solution.strategies, [[3 / 7, 4 / 7], [2 / 7, 5 / 7]], atol=1e-3)


def test_wolf_phc_on_its_own_raises_if_it_cannot():
    with pytest.raises(gt.SolverError, match="after 10 iterations"):
        gt.solve(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "wolf-phc", iterations=10)
