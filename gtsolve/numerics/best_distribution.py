"""A linear program over distributions, and the proof that an answer to it is optimal."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Floats, IntMatrix, compiled

_INFEASIBLE, _SUBOPTIMAL = 5e-12, 1e-9  # the most that `is_optimal` lets pass


class Program(NamedTuple):
    """Maximise `gains @ x`, where `x >= 0`, `sum(x[:outcomes]) == 1` and no constraint is negative.

    Variable `v` adds `entries[v, slot] * x[v]` to the constraint `targets[v, slot]`, and a
    constraint has the same slot in all variables. Entries and gains are about 1 in size or less.
    Variables past `outcomes` have negative gains, and are at most 1 at the optimum.
    """

    gains: NDArray[Any]
    entries: NDArray[Any]
    targets: IntMatrix
    outcomes: int
    constraints: int


@compiled
def is_optimal(program: Program, x: Floats, prices: Floats, levels: Floats) -> bool:
    """Whether `x` is feasible, and `prices` prove it within 1e-9 of the optimum by weak duality."""
    for constraint in range(len(levels)):
        levels[constraint] = 0
    highest, gap, total, lowest = -np.inf, 0.0, 0.0, 0.0
    for variable in range(len(x)):
        entries, targets = program.entries[variable], program.targets[variable]
        gain = program.gains[variable]
        for slot in range(len(entries)):
            gain += entries[slot] * prices[np.uint64(targets[slot])]
        if x[variable] != 0:
            gap -= program.gains[variable] * x[variable]
            lowest = min(lowest, x[variable])
            for slot in range(len(entries)):
                levels[targets[slot]] += entries[slot] * x[variable]
        if variable < program.outcomes:
            highest, total = max(highest, gain), total + x[variable]
        else:
            gap += max(gain, 0.0)
    for constraint in range(len(levels)):
        if not 0 <= prices[constraint] < np.inf:
            return False
        lowest = min(lowest, levels[constraint])
    return max(-lowest, abs(total - 1)) <= _INFEASIBLE and highest + gap <= _SUBOPTIMAL
