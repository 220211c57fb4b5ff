"""A stationary Nash equilibrium of a stochastic game with any rewards and any number of players."""

import numpy as np

from gtsolve.errors import InputError, SolverError
from gtsolve.games import StochasticGame
from gtsolve.native import Matrix
from gtsolve.numerics.coupling import CoupledSystem
from gtsolve.numerics.homotopy import ATTEMPTS, find_nash
from gtsolve.numerics.logit_system import System, read_strategies
from gtsolve.planning.problem import Problem
from gtsolve.progress import Progress

_TOLERANCE = 2e-9  # of the reward range, in one step
_PATIENCE = 10
_LONGEST = 1e7  # steps of play, beyond which rounding in the values exceeds the tolerance


def stationary_equilibrium(game: StochasticGame, progress: Progress) -> list[Matrix]:
    """Each player's probabilities by state and action, from which none gains by deviating.

    The gain in any state is at most 1e-8 times the reward range times the expected duration, which
    is 1 / (1 - discount). The same game always gives the same equilibrium, but a symmetric game
    need not give a symmetric one.

    The method follows the logit equilibria of the game, in which each player also pays for straying
    from a seeded random prior, as that cost falls to nothing. It stops as soon as Newton's method
    gets from there to an equilibrium. See `gtsolve.numerics.homotopy`.

    Each step factorises a matrix with a row for each state and player, which is sparse if the
    transitions are. The number of steps cannot be foreseen, as no polynomial method is known. It is
    highest where many states have tied rewards and mixed equilibria. About a hundred states are
    practical if sparse transitions lead anywhere, and a thousand if they are local, as on a ring;
    beyond that it may or may not finish soon. Play may be expected to last 1e7 steps at most.
    """
    if game.horizon:
        raise InputError("A game with a horizon has no stationary equilibrium in general.")
    problem = Problem(game)
    if problem.duration > 1.001 * _LONGEST:
        raise InputError(
            f"Play can be expected to last {problem.duration:.3g} steps, and the homotopy is "
            f"accurate up to {_LONGEST:g}. Lower the discount."
        )

    def poll(power: int) -> None:
        if progress.interrupted:
            raise KeyboardInterrupt
        progress.advance(note=f"temperature 1e{power}")

    coupled = CoupledSystem(game, _unit_rewards(problem), poll)
    hottest = game.n_players * problem.duration
    if not find_nash(coupled.system, hottest, _TOLERANCE, _PATIENCE, 1.0):
        raise SolverError(f"No equilibrium was reached from any of {ATTEMPTS} priors.")
    return _strategies(game, coupled.system)


def _unit_rewards(problem: Problem) -> Matrix:
    """Expected rewards by cell and player, with a range of 1 and the same equilibria."""
    rewards, ranges = problem.rewards.T, problem.ranges
    if not problem.can_end:  # or else an offset would change what ending is worth
        rewards = rewards - rewards.min(axis=0) - ranges / 2
    return rewards / np.where(ranges > 0, ranges, 1)


def _strategies(game: StochasticGame, system: System) -> list[Matrix]:
    packed = np.zeros((game.n_states, game.n_players, max(game.shape)))
    read_strategies(system, packed)
    used = np.arange(max(game.shape)) < game.action_counts[..., None]
    strategies = [np.zeros(legal.shape) for legal in game.legal]
    for player, legal in enumerate(game.legal):
        strategies[player][legal] = packed[:, player][used[:, player]]
    return strategies
