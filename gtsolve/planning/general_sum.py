"""A stationary Nash equilibrium of a stochastic game with any rewards and any number of players."""

import numpy as np

from gtsolve.errors import InputError, SolverError
from gtsolve.games import END, StochasticGame
from gtsolve.native import Matrix
from gtsolve.numerics.coupling import CoupledSystem
from gtsolve.numerics.homotopy import ATTEMPTS, find_nash
from gtsolve.numerics.logit_system import read_strategies
from gtsolve.progress import Progress

_TOLERANCE = 2e-9
_PATIENCE = 10
_LONGEST_HORIZON = 1e6


def stationary_equilibrium(game: StochasticGame, progress: Progress) -> list[Matrix]:
    """Each player's probabilities by state and action."""
    if game.horizon:
        raise InputError("A game with a horizon is solved backwards, for a policy by step.")

    def poll(power: int) -> None:
        if progress.interrupted:
            raise KeyboardInterrupt
        progress.advance(note=f"temperature 1e{power}")

    coupled = CoupledSystem(game, _unit_rewards(game), poll)
    hottest = game.n_players / max(1 - game.discounts.max(), 1 / _LONGEST_HORIZON)
    if not find_nash(coupled.system, hottest, _TOLERANCE, _PATIENCE, 1.0):
        raise SolverError(f"No equilibrium was reached from any of {ATTEMPTS} priors.")
    return _strategies(game, coupled)


def _unit_rewards(game: StochasticGame) -> Matrix:
    """Expected rewards by cell and player, with a range of 1 and the same equilibria."""
    dynamics = game.dynamics
    low, high = dynamics.rewards.min(axis=0), dynamics.rewards.max(axis=0)
    if (dynamics.next_state == END).any():
        # The end pays 0 for ever, so an offset would change what ending is worth.
        rewards, ranges = dynamics.rewards, np.maximum(high, 0) - np.minimum(low, 0)
    else:
        rewards, ranges = dynamics.rewards - (low + high) / 2, high - low
    weighted = rewards / np.where(ranges > 0, ranges, 1) * dynamics.probability[:, None]
    return np.add.reduceat(weighted, dynamics.outcome_start[:-1])


def _strategies(game: StochasticGame, coupled: CoupledSystem) -> list[Matrix]:
    packed = np.zeros((game.n_states, game.n_players, max(game.shape)))
    read_strategies(coupled.system, packed)
    used = np.arange(max(game.shape)) < game.action_counts[..., None]
    strategies = [np.zeros(legal.shape) for legal in game.legal]
    for player, legal in enumerate(game.legal):
        strategies[player][legal] = packed[:, player][used[:, player]]
    return strategies
