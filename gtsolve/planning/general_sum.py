"""A stationary Nash equilibrium of a stochastic game with any rewards and any number of players."""

import numpy as np

from gtsolve.errors import InputError, SolverError
from gtsolve.games import Policy
from gtsolve.native import Cube, Matrix
from gtsolve.numerics.coupling import CoupledSystem
from gtsolve.numerics.homotopy import ATTEMPTS, find_nash
from gtsolve.numerics.logit_layout import read_strategies, write_strategies
from gtsolve.planning.policies import unpacked
from gtsolve.planning.problem import Problem
from gtsolve.planning.stages import Stages
from gtsolve.progress import Progress
from gtsolve.solving import lookup

LONGEST = 1.001e7
"""Steps of play, beyond which rounding in the values exceeds the default tolerance."""
_ROUNDING = 2e-16  # of the values
_FINEST = 1e-11  # the least regret in a step that is worth seeking; the last polish does the rest
_PATIENCE = 10
_FEW_STATES = 32  # up to so many, the path from a random prior is short enough
_ROUNDS_PER_STATE, _MOST_ROUNDS = 5, 2000
_CALM = 1e-5  # a change in values, as a share of the reward range, that ends the guessing
_NOISE = 0.003  # the random share of a prior that is a guess


def stationary_equilibrium(problem: Problem, tolerance: float, progress: Progress) -> Policy:
    """A policy from which none gains more than `tolerance` x reward range x duration in any state.

    The method follows the logit equilibria of the game, in which each player also pays for straying
    from a seeded prior, as that cost falls to nothing. It stops as soon as Newton's method gets
    from there to an equilibrium. See `gtsolve.numerics.homotopy`.
    """
    game, duration = problem.game, problem.duration
    if duration > LONGEST:
        raise InputError(
            f"Play can be expected to last {duration:.3g} steps, and the homotopy is "
            f"accurate up to {LONGEST:.0e}. Lower the discount."
        )

    def poll(power: int) -> None:
        progress.advance(note=f"temperature 1e{power}")

    system = CoupledSystem(game, _unit_rewards(problem), poll).system
    if game.n_states > _FEW_STATES:
        strategies, noise = _guess(problem, progress), _NOISE
    else:
        strategies, noise = np.zeros((game.n_states, game.n_players, max(game.shape))), 1.0
    write_strategies(system, strategies)
    regret = max(tolerance / 5, _ROUNDING * duration, _FINEST)
    if not find_nash(system, game.n_players * duration, regret, _PATIENCE, noise):
        raise SolverError(f"No equilibrium was reached from any of {ATTEMPTS} priors.")
    read_strategies(system, strategies)
    return Policy.of(game, unpacked(game, strategies.swapaxes(0, 1)))


def _guess(problem: Problem, progress: Progress) -> Cube:
    """`packed` strategies near an equilibrium, from value iteration with ever shorter steps.

    Each state keeps near its last answer, so most of them settle. The rest go on switching, and
    their recent average says how they must mix. A round costs far less than a step of the homotopy.
    """
    game, stages = problem.game, Stages(problem, lookup.solvers["gtsolve/logit"])
    values, later = np.zeros((2, game.n_players, game.n_states + 1))
    average, rounds = stages.packed.copy(), min(_ROUNDS_PER_STATE * game.n_states, _MOST_ROUNDS)
    for share in np.linspace(0, 1, rounds):
        stages.back_up(problem.rewards, values, later)
        changes = later - values
        # Where play never ends, a change that all states share alters no strategy.
        spreads = np.ptp(changes if problem.can_end else changes[:, :-1], axis=1)
        if (spreads <= _CALM * problem.ranges).all():
            return stages.packed
        rate = 1 / (2 + 30 * share)
        values += rate * changes
        average += rate / 4 * (stages.packed - average)
        progress.advance(note="guessing")
    return average


def _unit_rewards(problem: Problem) -> Matrix:
    """Expected rewards by cell and player, with a range of 1 and the same equilibria."""
    rewards, ranges = problem.rewards.T, problem.ranges
    if not problem.can_end:  # or else an offset would change what ending is worth
        rewards = rewards - rewards.min(axis=0) - ranges / 2
    return rewards / np.where(ranges > 0, ranges, 1)
