import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gtsolve as gt


@given(st.integers(0, 1000))
def test_the_update_is_a_best_response_to_the_counts(seed):
    rng = np.random.default_rng(seed)
    first_q, played = rng.normal(size=(3, 2, 2)), rng.integers((3, 2, 2), size=(40, 3)).tolist()
    batch = gt.Transitions([(0, a, rng.normal(size=3), 0) for a in played], actions=[3, 2, 2])
    agent = gt.Agent("jal", learning_rate=0.3, initial_q=first_q)
    run = gt.learn(batch, [agent, "random", "random"], len(batch), discount=0.9)

    q, counts = first_q.copy(), np.full((2, 2), 1 / 4)
    expected = [q.mean(axis=(1, 2))]
    for _, actions, rewards, _ in batch:
        q[actions] += 0.3 * (rewards[0] + 0.9 * expected[-1].max() - q[actions])
        counts[actions[1:]] += 1
        expected.append(np.tensordot(q, counts / counts.sum()))
    choices = np.bincount(np.argmax(expected, axis=1), minlength=3)
    assert_allclose(run.q[0][0], q, atol=1e-12)
    assert_allclose(run.policy.strategies[0][0], choices / choices.sum(), atol=1e-12)


def test_fictitious_play_solves_a_zero_sum_game():
    solution = gt.solve(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "fictitious-play")
    assert_allclose(solution.strategies, [[3 / 7, 4 / 7], [2 / 7, 5 / 7]], atol=0.01)


def test_fictitious_play_raises_where_it_cycles():
    # Shapley's cycle, with one payoff changed so that uniform play is no equilibrium.
    wins = np.array([[0, 2, 0], [0, 0, 1], [1, 0, 0]])
    with pytest.raises(gt.SolverError, match="iterations"):
        gt.solve(gt.StageGame([wins, wins.T]), "fictitious-play", iterations=100_000)


def test_joint_action_learners_near_the_equilibrium_of_a_zero_sum_game():
    run = gt.learn(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "jal", seed=0)
    assert_allclose(np.ravel(run.policy.strategies), [3 / 7, 4 / 7, 2 / 7, 5 / 7], atol=0.02)
