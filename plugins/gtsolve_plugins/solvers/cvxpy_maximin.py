"""Maximin strategies from the textbook linear program, written in cvxpy."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import gtsolve as gt
from gtsolve.native import Floats, Matrix
from gtsolve.numerics.unit_range import unit_range

_MOST_CELLS = 250_000
_STEPS = 100  # of the simplex method, for each action
_FIRST_MARK = 2  # larger than any other entry of the program
_HIGHS_OPTIONS = {
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}
"""HiGHS's tightest settings. At its defaults it overlooks differences of 1e-7."""

_lock = threading.Lock()  # a program holds the payoffs, and cvxpy's counter of ids is global


@dataclass(frozen=True)
class CvxpyMaximin(gt.Solver):
    """The strategy that ensures the most, from a linear program in cvxpy, solved by HiGHS.

    `maximin` answers in its place if the game has over 250,000 cells, or HiGHS fails.
    """

    name = "cvxpy-maximin"
    view = gt.View.JOINT
    concept = gt.Concept.SECURITY
    reusable = True
    requires = ("cvxpy", "highspy")
    fallback = "gtsolve/maximin"

    def update(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions.tolist()
        if rows * columns > _MOST_CELLS:
            raise gt.SolverError(f"it takes games of up to {_MOST_CELLS:,} cells")
        payoffs = unit_range(stage.payoffs.reshape(rows, columns))
        with _lock:
            mine, theirs = _program(rows, columns).solve(payoffs)
        stage.strategies[0, :rows], stage.strategies[1, :columns] = mine, theirs


class _Program:
    """Maximise `value` subject to `strategy @ payoffs >= value`, for any payoffs of one shape.

    Filling in a `Parameter` takes cvxpy twice as long as solving a small game. So the program is
    compiled once, with a mark for each payoff, and payoffs are written where the marks went.
    """

    def __init__(self, rows: int, columns: int) -> None:
        import cvxpy as cp
        from scipy.sparse import issparse

        marks = _FIRST_MARK + np.arange(rows * columns).reshape(rows, columns)
        self.strategy, value = cp.Variable(rows, nonneg=True), cp.Variable()
        self.ensured = self.strategy @ marks >= value
        self.problem = cp.Problem(cp.Maximize(value), [self.ensured, cp.sum(self.strategy) == 1])
        self.data, self.chain, self.inverse = self.problem.get_problem_data(cp.HIGHS)
        # The matrices' names depend on cvxpy's version.
        matrices = (each.data for each in self.data.values() if issparse(each))
        self.entries = max(matrices, key=lambda entries: abs(entries).max(initial=0))
        self.places = np.flatnonzero(abs(self.entries) >= _FIRST_MARK)
        marked = self.entries[self.places]
        self.signs, self.cells = np.sign(marked), abs(marked).astype(int) - _FIRST_MARK
        self.options = _HIGHS_OPTIONS | {"simplex_iteration_limit": _STEPS * (rows + columns)}

    def solve(self, payoffs: Matrix) -> tuple[Floats, Floats]:
        """Both strategies. The opponent's is the dual of the constraint on payoffs.

        `Problem.unpack_results` is left out, because it turns a failure into a warning.
        """
        import cvxpy as cp

        self.entries[self.places] = self.signs * payoffs.take(self.cells)
        try:
            # A warm start would let one badly scaled game spoil the next.
            result = self.chain.solve_via_data(
                self.problem, self.data, warm_start=False, solver_opts=dict(self.options)
            )
        except cp.SolverError as error:
            raise gt.SolverError(f"HiGHS failed: {error}") from error
        solution = self.chain.invert(result, self.inverse)
        if solution.status != cp.OPTIMAL:
            raise gt.SolverError(f"HiGHS ended with the status {solution.status}")
        return solution.primal_vars[self.strategy.id], solution.dual_vars[self.ensured.id]


_program = lru_cache(maxsize=128)(_Program)


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [CvxpyMaximin()]
