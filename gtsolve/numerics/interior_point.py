"""A zero-sum game's saddle point, from the central path of the program in `steepest_edge`.

It takes a few dozen steps whatever the size, and ties do not trouble it.
"""

import numpy as np

from gtsolve.limits import require_memory
from gtsolve.native import Floats, Matrix
from gtsolve.numerics.central_path import central_path
from gtsolve.numerics.unit_range import unit_range


def saddle_point(payoffs: Matrix, tolerance: float) -> tuple[Floats, Floats] | None:
    """Strategies whose gap is at most `tolerance` of the payoff range, if rounding allows."""
    from scipy.sparse import csr_array

    require_memory(8 * 6 * payoffs.size, "The interior-point method")
    scaled, found = 1 + unit_range(payoffs), None
    rows, columns = payoffs.shape
    for y, surplus, x, _ in central_path(csr_array(scaled), np.ones(rows), np.ones(columns), 0):
        # An action on its way out has more slack than weight. Prefer an answer without it.
        clean = x * (x > 1 - scaled @ y), y * (y > surplus)
        for candidate in (x, y), clean:
            if all(weights.any() for weights in candidate):
                mine, theirs = (weights / weights.sum() for weights in candidate)
                if (scaled @ theirs).max() - (mine @ scaled).min() <= tolerance:
                    if candidate is clean:
                        return mine, theirs
                    found = mine, theirs
    return found
