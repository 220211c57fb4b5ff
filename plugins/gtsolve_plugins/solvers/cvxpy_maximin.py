"""Maximin strategies from the textbook linear program, written in cvxpy."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import gtsolve as gt
from gtsolve.native import Floats, Matrix
from gtsolve.numerics.unit_range import unit_range

_MOST_CELLS = 250_000
_STEPS = 100  # of the simplex method, for each action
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
    """Maximise `value` subject to `strategy @ payoffs >= value`, for any payoffs of one shape."""

    def __init__(self, rows: int, columns: int) -> None:
        import cvxpy as cp

        self.payoffs = cp.Parameter((rows, columns))
        self.strategy, value = cp.Variable(rows, nonneg=True), cp.Variable()
        self.ensured = self.strategy @ self.payoffs >= value
        self.problem = cp.Problem(cp.Maximize(value), [self.ensured, cp.sum(self.strategy) == 1])
        self.options = _HIGHS_OPTIONS | {"simplex_iteration_limit": _STEPS * (rows + columns)}

    def solve(self, payoffs: Matrix) -> tuple[Floats, Floats]:
        """Both strategies. The opponent's is the dual of the constraint on payoffs.

        These are the steps of `Problem.solve`, less the last, which turns a failure into a warning.
        """
        import cvxpy as cp

        self.payoffs.value = payoffs
        try:
            data, chain, inverse = self.problem.get_problem_data(cp.HIGHS)
            # A warm start would let one badly scaled game spoil the next.
            result = chain.solve_via_data(
                self.problem, data, warm_start=False, solver_opts=dict(self.options)
            )
        except cp.SolverError as error:
            raise gt.SolverError(f"HiGHS failed: {error}") from error
        solution = chain.invert(result, inverse)
        if solution.status != cp.OPTIMAL:
            raise gt.SolverError(f"HiGHS ended with the status {solution.status}")
        return solution.primal_vars[self.strategy.id], solution.dual_vars[self.ensured.id]


_program = lru_cache(maxsize=128)(_Program)


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [CvxpyMaximin()]
