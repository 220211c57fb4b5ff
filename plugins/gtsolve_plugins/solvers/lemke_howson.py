"""One Nash equilibrium of a two-player game, by complementary pivoting."""

from dataclasses import dataclass

import numpy as np

import gtsolve as gt
from gtsolve.native import Cube, inlined, window
from gtsolve.native.lanes import LANES, find, full, greater, least, load_or
from gtsolve.numerics.lemke_howson import lemke_howson, solve_precisely
from gtsolve.solving import give_up, play_pure

_TOLERANCE = 1e-12
_FLOAT_STEPS = 200  # for each action; a path that has not ended by then is likely going round
_FLOAT_BUDGET = 2e10  # multiplications


@dataclass(frozen=True)
class LemkeHowson(gt.Solver):
    """A Nash equilibrium of a two-player game: the first pure one, or else the end of a path.

    Degenerate games are safe, and precise arithmetic takes over where rounding defeats every path.
    Some games have only exponentially long paths. After 2e10 multiplications in floats, and 2e8
    more in precise numbers, it raises `SolverError`.
    """

    name = "lemke-howson"
    concept = gt.Concept.NASH
    players = 2
    reusable = True

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions[0], stage.actions[1]
        payoffs = window(stage.payoffs, 0, (2, rows, columns))
        if not _play_pure_equilibrium(payoffs, stage):
            budget = min(_FLOAT_STEPS * (rows + columns) * float(payoffs.size), _FLOAT_BUDGET)
            if not lemke_howson(payoffs, stage.strategies, _TOLERANCE, budget):
                give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        solve_precisely(stage.payoffs.reshape(2, *stage.actions), stage.strategies)


@inlined
def _play_pure_equilibrium(payoffs: Cube, stage: gt.Stage) -> bool:
    """Answer with the first cell in which both play a best reply, if there is one."""
    rows, columns = payoffs.shape[1:]
    best_in_row = stage.strategies[0]  # free until the answer is written
    for row in range(rows):
        highs = full(-np.inf)
        for start in range(0, columns, LANES):
            highs = greater(highs, load_or(payoffs[1, row], start, -np.inf))
        best_in_row[row] = -least(highs * -1)
    first_row, first_column = rows, 0
    for start in range(0, columns, LANES):
        best_in_column = full(-np.inf)
        for row in range(rows):
            best_in_column = greater(best_in_column, load_or(payoffs[0, row], start, 0))
        for row in range(first_row):
            regrets = greater(
                best_in_column - load_or(payoffs[0, row], start, 0),
                full(best_in_row[row]) - load_or(payoffs[1, row], start, -np.inf),
            )
            if least(regrets) == 0:
                first_row, first_column = row, start + find(regrets, 0)
                break
    if first_row < rows:
        play_pure(stage, 0, first_row)
        play_pure(stage, 1, first_column)
    return first_row < rows


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [LemkeHowson()]
