import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gtsolve as gt


@given(st.integers(0, 1000), st.booleans())
def test_play_is_in_proportion_to_the_positive_regrets(seed, plus):
    rng = np.random.default_rng(seed)
    steps = list(zip(rng.integers(3, size=40).tolist(), rng.normal(size=40)))
    batch = gt.Transitions([(0, [a], [reward], 0) for a, reward in steps], actions=[3])
    run = gt.learn(batch, "regret-matching", 40, discount=0.9, learning_rate=0.3, plus=plus)

    q, regrets, value, played = np.zeros(3), np.zeros(3), 0, [np.full(3, 1 / 3)]
    for action, reward in steps:
        q[action] += 0.3 * (reward + 0.9 * value - q[action])
        value = played[-1] @ q
        regrets = np.maximum(regrets + q - value, 0 if plus else -np.inf)
        positive = np.maximum(regrets, 0)
        played.append(positive / positive.sum())
    assert_allclose(run.q[0][0], q, atol=1e-9)
    assert_allclose(run.policy.strategies[0][0], np.mean(played, axis=0), atol=1e-9)


@pytest.mark.parametrize("plus", [False, True])
def test_on_its_own_it_solves_a_zero_sum_game(plus):
    solution = gt.solve(gt.StageGame.zero_sum([[3, -1], [-2, 1]]), "regret-matching", plus=plus)
    assert_allclose(solution.strategies, [[3 / 7, 4 / 7], [2 / 7, 5 / 7]], atol=0.01)


@pytest.mark.parametrize("plus", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_on_its_own_it_reaches_a_coarse_correlated_equilibrium(seed, plus):
    game = gt.make("random-stage-game", players=3, seed=seed)
    joint = gt.solve(game, "regret-matching", plus=plus).joint
    for player, payoffs in enumerate(game.payoffs):
        others = joint.sum(axis=player, keepdims=True)
        deviations = np.moveaxis(payoffs * others, player, 0).sum(axis=(1, 2))
        assert deviations.max() - (payoffs * joint).sum() <= 1e-3 * np.ptp(payoffs)


@pytest.mark.parametrize(
    "name", ["matching-pennies", "rock-paper-scissors", "three-player-pennies"]
)
def test_in_self_play_it_learns_to_mix_evenly(name):
    strategies = np.array(gt.learn(gt.make(name), "regret-matching", seed=0).policy.strategies)
    assert_allclose(strategies, 1 / strategies.shape[-1], atol=0.02)
