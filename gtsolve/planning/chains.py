"""The values of a Markov chain: the solution of `v = rewards + discount * P v`.

BiCGSTAB, preconditioned by symmetric Gauss-Seidel, takes a few dozen sweeps unless the chain mixes
slowly. Such chains are long and thin, so a sparse LU factorisation of them fills in little.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.native import Floats, compiled, helper
from gtsolve.numerics.graphs import envelope
from gtsolve.planning.process import Process, expectation, rebase, span

ROUNDING = 1e-15
"""A residual of this share of the rewards is as good as none."""
TINY = 1e-305
FINEST = 1e-10
"""The best accuracy to ask of one solve, as rounding may keep it from more."""
_STEPS = 60  # between restarts, which also give Ctrl-C its turn
_FIRST_STEPS = 30  # which take about as long as factorising a thin chain
_THIN = 20  # entries of the factors for each state
_FEW_STATES = 1000  # for which iterating takes less time than importing SciPy
_REFINEMENTS = 100


def exact_values(chain: Process, discount: float, rewards: Floats) -> Floats:
    """The values to rounding, by solving again for what each solution leaves over."""
    values, left = np.zeros(len(rewards) + 1), rewards.copy()
    enough = max(ROUNDING * np.abs(rewards).max(), TINY)
    for _ in range(_REFINEMENTS):
        if (size := np.abs(left).max()) <= enough:
            return values
        accuracy = max(0.01 * enough / size, FINEST)
        correction = approximate_values(chain.copy(), discount, left, accuracy)
        rebase(chain, discount, correction, left)
        values += correction
    raise SolverError("Play lasts too long for floating point to value it. Lower the discount.")


def approximate_values(chain: Process, discount: float, rewards: Floats, accuracy: float) -> Floats:
    """Values that leave a residual of about `accuracy` times the rewards. It uses `chain` up."""
    states = len(rewards)
    values, constant = np.zeros(states + 1), np.zeros(states + 1)
    scale, length = _eliminate_self_loops(chain, discount, rewards, constant)
    goal = accuracy * length, _shadow(states)
    is_solved = _iterate(chain, constant, values, *goal, _FIRST_STEPS)
    if not is_solved and not (states > _FEW_STATES and envelope(chain.moves()) < _THIN * states):
        restarts = range(2 + int(states**0.5) // _STEPS)
        is_solved = any(_iterate(chain, constant, values, *goal, _STEPS) for _ in restarts)
    if not is_solved:
        values = np.append(_factorise_and_solve(chain, constant[:-1]), 0.0)
    return values * scale


@lru_cache(maxsize=1)
def _shadow(states: int) -> Floats:
    """BiCGSTAB's second vector. The usual one, the residual, breaks down on sparse rewards."""
    return np.sin(np.arange(1.0, states + 2) ** 2) + 0.5


def _factorise_and_solve(system: Process, constant: Floats) -> Floats:
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    try:
        factors = splu((eye_array(len(constant)) - system.moves()).tocsc())
    except RuntimeError as error:
        raise SolverError(f"The values cannot be computed ({error}). Lower the discount.") from None
    return factors.solve(constant)


@compiled
def _eliminate_self_loops(
    chain: Process, discount: float, rewards: Floats, constant: Floats
) -> tuple[float, float]:
    """Rewrite the equations as `v = constant + chain v`, with nothing on the diagonal.

    They are in units of the largest reward. Give that, and the rewards' length in those units.
    """
    scale, squares, elsewhere = TINY, 0.0, np.ones(len(constant))
    for reward in rewards:
        scale = max(scale, abs(reward))
    for state in range(len(rewards)):
        elsewhere[state] = 0.0
        stay = 1 / (1 - discount + discount * expectation(chain, state, elsewhere))
        elsewhere[state] = 1.0
        for outcome in span(chain.outcome_start, state):
            chain.probability[outcome] *= discount * stay * (chain.next_state[outcome] != state)
        reward = rewards[state] / scale
        constant[state], squares = stay * reward, squares + reward**2
    return scale, squares**0.5


@helper
def _sweep(system: Process, constant: Floats, share: float, values: Floats, out: Floats) -> None:
    """Write how much a sweep forth and back changes `values`, given a share of the constant."""
    states = len(values) - 1
    for index in range(len(values)):
        out[index] = values[index]
    for turn in range(2 * states):
        state: Any = np.uint64(min(turn, 2 * states - 1 - turn))
        out[state] = share * constant[state] + expectation(system, state, out)
    _add(out, -1.0, values)


@helper
def _dot(left: Floats, right: Floats) -> float:
    even = odd = 0.0  # two sums, so that one addition need not wait for the other
    for pair in range(len(left) // 2):
        even += left[2 * pair] * right[2 * pair]
        odd += left[2 * pair + 1] * right[2 * pair + 1]
    return even + odd + (left[-1] * right[-1] if len(left) % 2 else 0.0)


@helper
def _add(target: Floats, factor: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@compiled
def _iterate(
    system: Process, constant: Floats, values: Floats, accuracy: float, shadow: Floats, steps: int
) -> bool:
    """Improve `values` by BiCGSTAB (van der Vorst), and say whether they are accurate enough."""
    work = np.empty((4, len(values)))
    residual, direction, image, smoothed = work[0], work[1], work[2], work[3]
    _sweep(system, constant, 1.0, values, residual)
    for state in range(len(values)):
        direction[state] = residual[state]
    enough, rho = accuracy**2, _dot(shadow, residual)
    for _ in range(steps):
        if not _dot(residual, residual) > enough:
            break
        _sweep(system, constant, 0.0, direction, image)
        alpha = -rho / _dot(shadow, image)
        _add(values, alpha, direction)
        _add(residual, alpha, image)
        if not _dot(residual, residual) > enough:
            break
        _sweep(system, constant, 0.0, residual, smoothed)
        omega = -_dot(smoothed, residual) / _dot(smoothed, smoothed)
        _add(values, omega, residual)
        _add(residual, omega, smoothed)
        previous, rho = rho, _dot(shadow, residual)
        beta = rho / previous * alpha / omega
        for state in range(len(values)):
            direction[state] = residual[state] + beta * (direction[state] + omega * image[state])
    return _dot(residual, residual) <= enough
