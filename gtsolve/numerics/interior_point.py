"""A zero-sum game's saddle point, by Mehrotra's (1992) predictor-corrector method on BLAS.

It takes a few dozen steps whatever the size, and ties do not trouble it. The program is that of
`steepest_edge`: with payoffs in [1, 2], `payoffs @ y + slack = 1` and `x @ payoffs - surplus = 1`.
At the optimum `x * slack` and `y * surplus` vanish.
"""

from collections.abc import Callable, Iterator

import numpy as np

from gtsolve.limits import require_memory
from gtsolve.native import Floats, Matrix
from gtsolve.numerics.unit_range import unit_range

Strategies = tuple[Floats, Floats]

_STEPS = 100
_DAMPING = 0.995  # the share of the way to the boundary that a step goes
_HEAVY = 100  # a weight, over its surplus


def saddle_point(payoffs: Matrix, tolerance: float) -> Strategies | None:
    """Strategies whose gap is at most `tolerance` of the payoff range, if rounding allows."""
    if payoffs.shape[0] > payoffs.shape[1]:  # the normal equations have a row for each row
        swapped = saddle_point(-payoffs.T, tolerance)
        return swapped and (swapped[1], swapped[0])
    rows, found = len(payoffs), None
    require_memory(8 * (3 * payoffs.size + 9 * rows**2), "The interior-point method")
    scaled = 1 + unit_range(payoffs)
    with np.errstate(all="ignore"):
        for weights, slacks in _central_path(scaled):
            # An action on its way out has more slack than weight. Prefer an answer without it.
            clean = np.where(weights > slacks, weights, 0)
            for candidate in weights, clean:
                mine, theirs = (part / part.sum() for part in np.split(candidate, [rows]))
                if (scaled @ theirs).max() - (mine @ scaled).min() <= tolerance:
                    if candidate is clean:
                        return mine, theirs
                    found = mine, theirs
    return found


def _central_path(payoffs: Matrix) -> Iterator[tuple[Floats, Floats]]:
    """Each step's weights, `x` then `y`, and their complements, `slack` then `surplus`."""
    rows, columns = payoffs.shape
    x, y = np.full(rows, 1.1 / rows), np.full(columns, 0.45 / columns)
    weights, slacks = np.r_[x, y], np.r_[1 - payoffs @ y, x @ payoffs - 1]
    for _ in range(_STEPS):
        newton, products = _newton(payoffs, weights, slacks), weights * slacks
        moved, eased = newton(-products)
        reach = min(1, _reach(weights, moved), _reach(slacks, eased))
        shrunk = (weights + reach * moved) @ (slacks + reach * eased) / products.sum()
        moved, eased = newton(shrunk**3 * products.mean() - products - moved * eased)
        reach = min(1, _DAMPING * _reach(weights, moved), _DAMPING * _reach(slacks, eased))
        weights, slacks = weights + reach * moved, slacks + reach * eased
        if not weights @ slacks > 1e-20:
            return
        yield weights, slacks


def _newton(
    payoffs: Matrix, weights: Floats, slacks: Floats
) -> Callable[[Floats], tuple[Floats, Floats]]:
    """The feasible step that changes `weights * slacks` by a given amount, to first order.

    Most of `y` is eliminated, as in the normal equations. The heaviest columns stay as unknowns,
    since squaring them would round away the differences between nearly tied actions.
    """
    from scipy.linalg.lapack import dgetrf, dgetrs

    rows = len(payoffs)
    x, y, slack, surplus = weights[:rows], weights[rows:], slacks[:rows], slacks[rows:]
    row_error, column_error = 1 - payoffs @ y - slack, x @ payoffs - surplus - 1
    heft = y / surplus
    heavy = np.argsort(-heft)[: min(np.count_nonzero(heft > _HEAVY), 2 * rows)]
    heft[heavy] = 0
    light, kept = payoffs * np.sqrt(heft), payoffs[:, heavy]
    system = np.block([[light @ light.T, -kept], [-kept.T, np.zeros((len(heavy), len(heavy)))]])
    system[np.diag_indices_from(system)] += np.r_[slack / x, -surplus[heavy] / y[heavy]]
    factors, order, _ = dgetrf(system.T, overwrite_a=True)

    def step(change: Floats) -> tuple[Floats, Floats]:
        by_row, by_column = change[:rows] / x, change[rows:] / y - column_error
        pull = payoffs @ (heft * by_column) + by_row - row_error
        solution, _ = dgetrs(factors, order, np.r_[pull, -by_column[heavy]])
        dx, conceded = solution[:rows], solution[:rows] @ payoffs
        dy = heft * (by_column - conceded)
        dy[heavy] = solution[rows:]
        d_surplus = (change[rows:] - surplus * dy) / y
        return np.r_[dx, dy], np.r_[by_row - slack * dx / x, d_surplus]

    return step


def _reach(point: Floats, direction: Floats) -> float:
    """How many times `direction` can be added before a coordinate falls to 0."""
    return 1 / max((-direction / point).max(), 1e-300)
