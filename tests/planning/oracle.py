"""Small dense games, and their values by brute force that shares nothing with gtsolve."""

from itertools import product
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import gtsolve as gt


class Dense(NamedTuple):
    rewards: np.ndarray
    transitions: np.ndarray
    legal: list
    discounts: list

    def game(self, **details):
        arrays = self.rewards, self.transitions, self.discounts
        return gt.StochasticGame.from_arrays(*arrays, legal=self.legal, **details)

    def random_policy(self, seed):
        rng = np.random.default_rng(seed)
        weights = [mask * rng.choice([1e-300, 1, 2], mask.shape) for mask in self.legal]
        return [each / each.sum(axis=1, keepdims=True) for each in weights]

    def values(self, policy, player):
        states = len(self.rewards)
        paid, moves = np.zeros(states), np.zeros((states, states))
        for state, *joint in np.ndindex(self.transitions.shape[:-1]):
            chance = np.prod([each[state, action] for each, action in zip(policy, joint)])
            paid[state] += chance * self.rewards[state, player, *joint]
            moves[state] += chance * self.transitions[state, *joint]
        return np.linalg.solve(np.eye(states) - self.discounts[player] * moves, paid)

    def pure_strategies(self, player):
        mask = self.legal[player]
        return (np.eye(mask.shape[1])[list(each)] for each in product(*map(np.flatnonzero, mask)))

    def best_values(self, policy, player):
        """The most in each state over all the player's pure stationary strategies."""
        before, after = policy[:player], policy[player + 1 :]
        tried = [
            self.values([*before, mine, *after], player) for mine in self.pure_strategies(player)
        ]
        return np.max(tried, axis=0)


@st.composite
def dense_games(draw, players=(1, 2, 3), zero_sum=False):
    """Ragged actions, and rewards and transitions that are often tied or certain."""
    count, states = draw(st.sampled_from(players)), draw(st.integers(1, 3))
    shape = [draw(st.integers(1, 3 if count < 3 else 2)) for _ in range(count)]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rewards = rng.random((states, count, *shape))
    if draw(st.booleans()):
        rewards = np.floor(3 * rewards)
    discounts = [draw(st.sampled_from([0.9, 0.5, 0.99, 0])) for _ in range(count)]
    if zero_sum:
        rewards[:, 1], discounts[1] = -rewards[:, 0], discounts[0]
    transitions = rng.exponential(size=(states, *shape, states))
    if draw(st.booleans()):
        transitions *= transitions == transitions.max(axis=-1, keepdims=True)
    transitions /= transitions.sum(axis=-1, keepdims=True)
    draws = [rng.random((states, size)) for size in shape]
    legal = [each >= np.minimum(each.max(axis=1, keepdims=True), 0.25) for each in draws]
    return Dense(rewards, transitions, legal, discounts)
