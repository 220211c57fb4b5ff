"""Linear programs by Mehrotra's (1992) predictor-corrector method, on BLAS.

The program is to maximise `gains @ x` subject to `matrix @ x + slack == limits`. Its dual has
`prices @ matrix - surplus == gains`. All four vectors stay positive, and at the optimum
`x * surplus` and `slack * prices` vanish. That takes a few dozen steps whatever the size.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from gtsolve.limits import require_memory
from gtsolve.native import Floats, Ints, Matrix, compiled

Pair = tuple[Floats, Floats]
Solve = Callable[[Floats, Floats], Pair]

_STEPS, _REFINEMENTS = 150, 6
_DAMPING = 0.995  # the share of the way to the boundary that a step goes
_CLOSED, _DIVERGED = 1e-22, 1e6  # gaps at which there is no more to gain
_DEAR = 1e3  # a price that shows near ties
_ERROR_SHARE = 1e-2  # of the gap, by which a step may miss the constraints
_DUAL_ERROR, _PRIMAL_ERROR = 1e-10, 1e-12  # what it may miss them by in any case
_HEAVY = 1e4  # what a row adds to the normal equations, against their diagonal
_DENSE = 0.2  # past this share of nonzero entries, BLAS is quicker than skipping the zeros


class Point(NamedTuple):
    """A step on the way. It meets the constraints only in the limit."""

    x: Floats
    surplus: Floats
    prices: Floats
    gap: float


def central_path(matrix: Any, limits: Floats, gains: Floats, leeway: float) -> Iterator[Point]:
    """Points that approach the optimum, for the caller to judge. `matrix` is a SciPy CSR array.

    The start suits entries and gains of about 1, and an `x` that sums to about 1. Near ties can
    call for prices too high for floats, so once prices soar, the limits are eased by `leeway`.
    """
    size, variables = len(gains), sum(matrix.shape)
    if matrix.nnz > _DENSE * size * len(limits):
        matrix = matrix.toarray()
        transposed = matrix.T
    else:
        transposed = matrix.T.tocsr()
    primal, dual = np.full(variables, 1 / size), np.ones(variables)
    eased = limits + leeway
    for _ in range(_STEPS):
        if dual[size:].max() > _DEAR:
            limits = eased
        with np.errstate(all="ignore"):
            newton = _newton(matrix, transposed, limits, gains, primal, dual)
            primal, dual = _predict_and_correct(newton, primal, dual)
        del newton  # it holds the factors, which are most of the memory
        if not _CLOSED < (gap := float(primal @ dual)) < _DIVERGED:
            return
        yield Point(primal[:size], dual[:size], dual[size:], gap)


def _predict_and_correct(newton: Callable[[Floats], Pair], primal: Floats, dual: Floats) -> Pair:
    products = primal * dual
    moves, dual_moves = newton(-products)
    shrunk = _moved(primal, moves, 1) @ _moved(dual, dual_moves, 1) / products.sum()
    moves, dual_moves = newton(shrunk**3 * products.mean() - products - moves * dual_moves)
    return _moved(primal, moves, _DAMPING), _moved(dual, dual_moves, _DAMPING)


def _moved(point: Floats, moves: Floats, share: float) -> Floats:
    """The point after the moves, or after this share of the way to where one coordinate is 0."""
    return point + moves / max(1, -(moves / point).min() / share)


def _newton(
    matrix: Any, transposed: Any, limits: Floats, gains: Floats, primal: Floats, dual: Floats
) -> Callable[[Floats], Pair]:
    """The step that meets the constraints and changes `primal * dual` as asked, to first order."""
    size = len(gains)
    x, slack, surplus, prices = primal[:size], primal[size:], dual[:size], dual[size:]
    shortfall, room = gains + surplus - transposed @ prices, limits - matrix @ x - slack
    allowed = _ERROR_SHARE * float(primal @ dual)
    if is_tall := size <= len(limits):
        equations = _Equations(matrix, transposed, surplus / x, prices / slack)
    else:
        equations = _Equations(transposed, matrix, slack / prices, x / surplus)
    solve = equations.solver(max(allowed, _DUAL_ERROR if is_tall else _PRIMAL_ERROR))

    def step(change: Floats) -> Pair:
        by_column, by_row = shortfall + change[:size] / x, room - change[size:] / prices
        if is_tall:
            dx, d_prices = solve(by_column, by_row)
        else:
            d_prices, dx = solve(by_row, -by_column)
            d_prices = -d_prices
        d_slack = (change[size:] - slack * d_prices) / prices
        d_surplus = (change[:size] - surplus * dx) / x
        return np.concatenate([dx, d_slack]), np.concatenate([d_surplus, d_prices])

    return step


class _Equations(NamedTuple):
    """`diagonal * u + v @ matrix == first` and `matrix @ u - v / weights == second`.

    The matrix is tall, so `v` is the one to eliminate.
    """

    matrix: Any
    transposed: Any
    diagonal: Floats
    weights: Floats

    def solver(self, allowed: float) -> Solve:
        """By the normal equations if refining brings them within `allowed`, or else by LU."""
        quickly, carefully = self._by_cholesky(), cache(self._by_lu)

        def solve(first: Floats, second: Floats) -> Pair:
            u, v = quickly(first, second)
            for _ in range(_REFINEMENTS):
                error = first - self.diagonal * u - self.transposed @ v
                if abs(error).max() <= allowed:
                    return u, v
                more_u, more_v = quickly(error, np.zeros_like(second))
                u, v = u + more_u, v + more_v
            return carefully()(first, second)

        return solve

    def _by_cholesky(self) -> Solve:
        """If rounding spoils the factors, that shows in the error."""
        from scipy.linalg import blas, lapack

        normal = self._normal_matrix(self.weights)
        factor, _ = lapack.dpotrf(normal.T, lower=True, clean=False, overwrite_a=True)
        substitute = partial(blas.dtrsv, factor, lower=True)

        def solve(first: Floats, second: Floats) -> Pair:
            u = substitute(substitute(first + self.transposed @ (self.weights * second)), trans=1)
            return u, self.weights * (self.matrix @ u - second)

        return solve

    def _by_lu(self) -> Solve:
        """The heaviest rows stay as they are, since squaring them rounds near ties away."""
        from scipy.linalg import lapack
        from scipy.sparse import csr_array

        size, light = len(self.diagonal), self.weights.copy()
        heft = light * (self.matrix**2 @ (1 / (1 + self.diagonal)))
        heavy = np.argsort(-heft)[: min(np.count_nonzero(heft > _HEAVY), 2 * size)]
        light[heavy] = 0
        require_memory(8 * 2 * (size + len(heavy)) ** 2, "The interior-point method")
        system = np.diag(np.concatenate([np.zeros(size), -1 / self.weights[heavy]]))
        system[:size, :size] = normal = np.triu(self._normal_matrix(light))
        system[:size, :size] += np.triu(normal, 1).T
        system[size:, :size] = csr_array(self.matrix[heavy]).toarray()
        system[:size, size:] = system[size:, :size].T
        factors, order, _ = lapack.dgetrf(system.T, overwrite_a=True)

        def solve(first: Floats, second: Floats) -> Pair:
            right = np.concatenate([first + self.transposed @ (light * second), second[heavy]])
            solution, _ = lapack.dgetrs(factors, order, right)
            v = light * (self.matrix @ solution[:size] - second)
            v[heavy] = solution[size:]
            return solution[:size], v

        return solve

    def _normal_matrix(self, weights: Floats) -> Matrix:
        """The diagonal plus `matrix.T * weights @ matrix`, in the upper triangle at least."""
        size, matrix = len(self.diagonal), self.matrix
        require_memory(8 * size**2, "The interior-point method")
        if isinstance(matrix, np.ndarray):
            scaled = self.transposed * np.sqrt(weights)
            normal = scaled @ scaled.T
        else:
            normal = np.zeros((size, size))
            _add_outer_products(matrix.indptr, matrix.indices, matrix.data, weights, normal)
        # The margin keeps rounding from making a singular matrix indefinite.
        np.fill_diagonal(normal, (normal.diagonal() + self.diagonal) * (1 + 1e-15))
        return normal


@compiled
def _add_outer_products(
    starts: Ints, columns: Ints, entries: Floats, weights: Floats, upper: Matrix
) -> None:
    """Add each sparse row times itself. Its columns must ascend."""
    for row in range(len(weights)):
        stop = np.uint64(starts[row + 1])
        for one in range(np.uint64(starts[row]), stop):
            factor, sums = weights[row] * entries[one], upper[columns[one]]
            for other in range(one, stop):
                sums[np.uint64(columns[other])] += factor * entries[other]
