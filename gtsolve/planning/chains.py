"""The values of a Markov chain: the solution of `v = rewards + discount * P v`.

BiCGSTAB, preconditioned by symmetric Gauss-Seidel, takes a few dozen sweeps unless the chain mixes
slowly. Such chains are long and thin, so a sparse LU factorisation of them fills in little.
"""

from functools import lru_cache

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.games import END
from gtsolve.native import Floats, Matrix, compiled, helper
from gtsolve.planning.process import Process, rebase, span

ROUNDING = 1e-15
"""A residual of this share of the rewards is as good as none."""
TINY = 1e-305
_STEPS = 60  # between restarts, which also give Ctrl-C its turn
_REFINEMENTS = 100


def exact_values(chain: Process, discount: float, rewards: Floats) -> Floats:
    """The values to rounding, by solving again for what each solution leaves over."""
    values, left = np.zeros(len(rewards) + 1), rewards.copy()
    enough = max(ROUNDING * np.abs(rewards).max(), TINY)
    for _ in range(_REFINEMENTS):
        if (size := np.abs(left).max()) <= enough:
            return values
        correction = approximate_values(chain, discount, left, max(0.01 * enough / size, 1e-9))
        rebase(chain, discount, correction, left)
        values += correction
    raise SolverError("Play lasts too long for floating point to value it. Lower the discount.")


def approximate_values(chain: Process, discount: float, rewards: Floats, accuracy: float) -> Floats:
    """Values that leave a residual of about `accuracy` times the rewards."""
    states = len(rewards)
    values, scale = np.zeros(states + 1), np.abs(rewards).max()
    if scale == 0:
        return values
    system = Process(
        outcome_start=np.zeros(states + 1, np.int64),
        next_state=np.empty(len(chain.next_state), np.int32),
        probability=np.empty(len(chain.next_state)),
    )
    constant, work = rewards / scale, np.empty((4, states))
    accuracy *= float(np.sqrt(np.square(constant).sum()))
    _eliminate_self_loops(chain, discount, system, constant)
    for _ in range(2 + int(states**0.5) // _STEPS):
        if _iterate(system, constant, values[:-1], accuracy, _shadow(states), work):
            break
    else:
        values[:-1] = _factorise_and_solve(system, constant)
    return values * scale


@lru_cache(maxsize=1)
def _shadow(states: int) -> Floats:
    """BiCGSTAB's second vector. The usual one, the residual, breaks down on sparse rewards."""
    return np.sin(np.arange(1.0, states + 1) ** 2) + 0.5


def _factorise_and_solve(system: Process, constant: Floats) -> Floats:
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import splu

    states, size = len(constant), system.outcome_start[-1]
    arrays = (system.probability[:size], system.next_state[:size], system.outcome_start)
    try:
        factors = splu((eye_array(states) - csr_array(arrays, shape=(states, states))).tocsc())
    except RuntimeError as error:
        raise SolverError(f"The values cannot be computed ({error}). Lower the discount.") from None
    return factors.solve(constant)


@compiled
def _eliminate_self_loops(
    chain: Process, discount: float, system: Process, constant: Floats
) -> None:
    """Write the equations as `v = constant + system v`, with nothing on the diagonal."""
    size = 0
    for state in range(len(constant)):
        first, leaving = size, 0.0
        for outcome in span(chain.outcome_start, state):
            after, chance = chain.next_state[outcome], chain.probability[outcome]
            if after != state:
                leaving += chance
                if after != END:
                    system.next_state[size], system.probability[size] = after, chance
                    size += 1
        stay = 1 / (1 - discount + discount * leaving)
        for outcome in range(first, size):
            system.probability[outcome] *= discount * stay
        constant[state] *= stay
        system.outcome_start[state + 1] = size


@helper
def _sweep(system: Process, constant: Floats, share: float, values: Floats, out: Floats) -> None:
    """Write how much a sweep forth and back changes `values`, given a share of the constant."""
    states = len(values)
    for state in range(states):
        out[state] = values[state]
    for turn in range(2 * states):
        state = min(turn, 2 * states - 1 - turn)
        total = share * constant[state]
        for outcome in span(system.outcome_start, state):
            total += system.probability[outcome] * out[np.uint32(system.next_state[outcome])]
        out[state] = total
    for state in range(states):
        out[state] -= values[state]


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
    system: Process, constant: Floats, values: Floats, accuracy: float, shadow: Floats, work: Matrix
) -> bool:
    """Improve `values` by BiCGSTAB (van der Vorst), and say whether they are accurate enough."""
    residual, direction, image, smoothed = work[0], work[1], work[2], work[3]
    _sweep(system, constant, 1.0, values, residual)
    for state in range(len(values)):
        direction[state] = residual[state]
    enough, rho = accuracy**2, _dot(shadow, residual)
    for _ in range(_STEPS):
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
