"""A game to be graded or solved, with the scales that its tolerances and bounds are measured in."""

from functools import cached_property

import numpy as np

from gtsolve.games import END, StochasticGame
from gtsolve.native import Floats, Matrix
from gtsolve.planning.chains import ROUNDING, TINY
from gtsolve.planning.process import expected_rewards, process_of
from gtsolve.planning.responses import Deviations


class Problem:
    def __init__(self, game: StochasticGame) -> None:
        self.game, self.process = game, process_of(game)
        self.rewards: Matrix = expected_rewards(game)

    @cached_property
    def can_end(self) -> bool:
        return bool(self.game.dynamics.next_state.min() == END)

    @cached_property
    def magnitudes(self) -> Floats:
        return np.maximum(self.rewards.max(axis=1), -self.rewards.min(axis=1))

    @cached_property
    def ranges(self) -> Floats:
        """By player. A game that has ended pays zero, so that counts as one of its rewards."""
        low, high = self.rewards.min(axis=1), self.rewards.max(axis=1)
        return np.maximum(high, 0) - np.minimum(low, 0) if self.can_end else high - low

    @cached_property
    def is_zero_sum(self) -> bool:
        """Whether it is so in expectation and, unless it can end, up to a constant."""
        game = self.game
        if game.n_players != 2 or game.discounts[0] != game.discounts[1]:
            return False
        if game.is_zero_sum:
            return True
        totals = self.rewards.sum(axis=0)
        drift = np.abs(totals - (0 if self.can_end else totals[0])).max()
        return bool(drift <= ROUNDING * self.magnitudes.min())

    @cached_property
    def duration(self) -> float:
        """A bound on the expected number of steps to come, each counted at its discount."""
        game, discount = self.game, float(self.game.discounts.max())
        if discount < 1:
            return min(1 / (1 - discount), game.horizon or np.inf)
        if game.horizon:
            return game.horizon
        stalling = Deviations.among(self.process, np.ones(game.n_cells), 1.0)
        return float(stalling.best_gains(np.zeros(game.n_states + 1), 1.0).max())

    def unit_rewards(self) -> Matrix:
        """Rewards with a range of 1 and the same equilibria."""
        rewards, ranges = self.rewards, self.ranges[:, None]
        if not self.can_end:  # or else an offset would change what ending is worth
            rewards = rewards - rewards.min(axis=1, keepdims=True) - ranges / 2
        return rewards / np.where(ranges > 0, ranges, 1)

    def spreads(self, changes: Matrix) -> Floats:
        """By player, the part of a backup's changes in values that a strategy could exploit.

        Where play never ends, a change that all states share alters no strategy.
        """
        return np.ptp(changes if self.can_end else changes[:, :-1], axis=1)

    def rounding(self, values: Matrix) -> Floats:
        """By player, the most that floating point adds in a step, given values by player."""
        return 8 * ROUNDING * (self.magnitudes + np.ptp(values, axis=1)) + TINY
