"""A stationary Nash equilibrium of a stochastic game with any rewards and any number of players."""

import numpy as np

from gtsolve.errors import InputError, SolverError
from gtsolve.games import Policy, StochasticGame
from gtsolve.native import Cube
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
FEW_STATES = 32
"""Up to so many, the path from a random prior is short enough."""
_ROUNDS_PER_STATE, _MOST_ROUNDS = 5, 2000
_CALM = 1e-5  # a change in values, as a share of the reward range, that ends the guessing
_NOISE = 0.003  # the random share of a prior that is a guess
_EFFORT = 1e12  # steps times a factorisation's operations: half a minute's worth or so
_EFFORT_PER_CELL = 1e4  # the rest of a step, in the same units
_FEWEST_STEPS = 40  # that get from the hottest temperature to a polish
_ADVICE = "Raise max_iterations to go on for longer, or lower the discount, or give a horizon."


def stationary_equilibrium(
    problem: Problem, tolerance: float, limit: int | None, progress: Progress
) -> tuple[Policy, int]:
    """A policy from which none gains more than `tolerance` x reward range x duration in any state.

    The method follows the logit equilibria of the game, in which each player also pays for straying
    from a seeded prior, as that cost falls to nothing. It stops as soon as Newton's method gets
    from there to an equilibrium. See `gtsolve.numerics.homotopy`. It takes up to `limit` steps,
    by default as many as `_EFFORT` pays for, and gives their number too.
    """
    game, duration = problem.game, problem.duration
    if duration > LONGEST:
        raise InputError(
            f"Play can be expected to last {duration:.3g} steps, and the homotopy is "
            f"accurate up to {LONGEST:.0e}. Lower the discount."
        )

    steps = 0

    def poll(power: int) -> None:
        nonlocal steps
        if (steps := steps + 1) > most:
            raise SolverError(
                f"The homotopy has reached no equilibrium in {most:,} steps, and its temperature "
                f"is about 1e{power}. {_ADVICE}"
            )
        progress.advance(note=f"temperature 1e{power}")

    coupled = CoupledSystem(game, problem.unit_rewards().T, poll)
    system, most = coupled.system, limit or _affordable_steps(game, coupled.effort)
    if game.n_states > FEW_STATES:
        strategies, noise = _guess(problem, progress), _NOISE
    else:
        strategies, noise = np.zeros((game.n_states, game.n_players, max(game.shape))), 1.0
    write_strategies(system, strategies)
    regret = max(tolerance / 5, _ROUNDING * duration, _FINEST)
    if not find_nash(system, game.n_players * duration, regret, _PATIENCE, noise):
        raise SolverError(f"No equilibrium was reached from any of {ATTEMPTS} priors.")
    read_strategies(system, strategies)
    return Policy.of(game, unpacked(game, strategies.swapaxes(0, 1))), steps


def _affordable_steps(game: StochasticGame, factorising: float) -> int:
    """A game whose factors stay sparse gets time in proportion to its size."""
    rest = _EFFORT_PER_CELL * (game.n_cells + 300)
    steps = int(max(_EFFORT, 10 * _FEWEST_STEPS * rest) / (factorising + rest))
    if steps < _FEWEST_STEPS:
        raise SolverError(
            f"The homotopy would take too long on {game.n_states:,} states that are so widely "
            f"linked. {_ADVICE}"
        )
    return steps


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
        if (problem.spreads(changes) <= _CALM * problem.ranges).all():
            return stages.packed
        rate = 1 / (2 + 30 * share)
        values += rate * changes
        average += rate / 4 * (stages.packed - average)
        progress.advance(note="guessing")
    return average
