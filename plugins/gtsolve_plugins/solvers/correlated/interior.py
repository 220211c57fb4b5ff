"""The optimum of a program whose answer uses too many outcomes for the simplex method."""

from typing import Any

import numpy as np

from gtsolve.native import Floats, Ints
from gtsolve.numerics.best_distribution import Program, is_optimal
from gtsolve.numerics.central_path import central_path

_NEAR = 1e-6  # points with a wider gap are not worth testing
_LEEWAY = 3e-12  # `is_optimal` lets a little more pass
_TIDYING_STEPS = 6


def solve(program: Program) -> tuple[bool, Floats]:
    """Whether the optimum was found and proved as the simplex method's is, and the optimum.

    That is the first point to be proved, or one soon after whose unused outcomes can be exactly 0.
    """
    is_outcome = (np.arange(len(program.gains)) < program.outcomes).astype(float)
    matrix, breakable = _inequalities(program, is_outcome)
    limits = np.append(np.zeros(len(breakable)), 1)
    prices, levels = np.zeros((2, program.constraints))

    def proved(x: Floats) -> tuple[bool, Floats]:
        x = x / (x @ is_outcome or 1)
        return is_optimal(program, x, prices, levels), x

    is_found, x, patience = False, is_outcome, _TIDYING_STEPS
    # With a bonus for every outcome, their total may be at most 1 instead of exactly 1.
    for point in central_path(matrix, limits, program.gains + is_outcome, _LEEWAY):
        if point.gap < _NEAR:
            prices[breakable] = point.prices[:-1]
            is_tidy, tidy = proved(point.x * (point.x > point.surplus))
            if is_tidy:
                return True, tidy
            if not is_found:
                is_found, x = proved(point.x)
        patience -= is_found
        if not patience:
            break
    return is_found, x


def _inequalities(program: Program, is_outcome: Floats) -> tuple[Any, Ints]:
    """Sparse rows for the constraints that can be broken, negated, and last for the total.

    Also says which constraints those are.
    """
    from scipy.sparse import csc_array, csr_array, vstack

    _, entries, targets, _, constraints = program
    starts = np.arange(len(entries) + 1) * entries.shape[1]
    matrix = csc_array((-entries.ravel(), targets.ravel(), starts), (constraints, len(entries)))
    breakable = np.flatnonzero(np.bincount(targets[entries < 0]))
    rows = vstack([matrix.tocsr()[breakable], csr_array(is_outcome[None])], "csr")
    rows.eliminate_zeros()
    rows.sort_indices()
    return rows, breakable
