"""Von Neumann's maximin strategies, which in the learner make Littman's minimax-Q."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.games.stage import to_fractions
from gtsolve.native import helper, inlined, window
from gtsolve.numerics.pivoting import maximise
from gtsolve.solving import give_up, play_pure

_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Maximin(gt.Solver):
    """The strategy that ensures the most, whatever the others do."""

    name = "maximin"
    aliases = ("minimax-q", "foe-q")
    view = gt.View.JOINT
    concept = gt.Concept.SECURITY
    reusable = True

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions[0], stage.actions[1]
        payoffs = window(stage.payoffs, 0, (rows, columns))
        if not _play_saddle_point(payoffs, stage):
            tableau = np.empty((rows + 1, columns + 1))
            if not _solve_program(payoffs, tableau, stage.strategies, _TOLERANCE):
                give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions
        payoffs = to_fractions(stage.payoffs.reshape(rows, columns), shortest=False)
        _solve_program(payoffs, np.empty((rows + 1, columns + 1), object), stage.strategies, 0)


@inlined
def _play_saddle_point(payoffs: NDArray[Any], stage: gt.Stage) -> bool:
    """Answer with an entry that is lowest in its row and highest in its column, if there is one."""
    rows, columns = payoffs.shape
    best_row, secured = 0, -np.inf
    for row in range(rows):
        lowest = np.inf
        for column in range(columns):
            lowest = min(lowest, payoffs[row, column])
        if lowest > secured:
            best_row, secured = row, lowest
    for column in range(columns):
        if payoffs[best_row, column] == secured:
            highest = secured
            for row in range(rows):
                highest = max(highest, payoffs[row, column])
            if highest == secured:
                play_pure(stage, 0, best_row)
                play_pure(stage, 1, column)
                return True
    return False


@helper
def _solve_program(
    payoffs: NDArray[Any], tableau: NDArray[Any], strategies: NDArray[Any], tolerance: float
) -> bool:
    """With payoffs moved into [1, 2], maximise `sum(y)` subject to `payoffs @ y <= 1`, `y >= 0`.

    The optimum and its dual, each divided by their sum, are the column and the row strategy.
    """
    rows, columns = payoffs.shape
    low = high = payoffs[0, 0]
    for payoff in payoffs.flat:
        low, high = min(low, payoff), max(high, payoff)
    scale = 1 / (high - low)
    for row in range(rows):
        for column in range(columns):
            tableau[row, column] = 1 + (payoffs[row, column] - low) * scale
        tableau[row, columns] = 1
    for column in range(columns):
        tableau[rows, column] = -1
    tableau[rows, columns] = 0
    variables = np.arange(columns + rows)
    free, basic = variables[:columns], variables[columns:]
    if not maximise(tableau, basic, free, tolerance):
        return False

    total = tableau[rows, columns]
    strategies[:] = 0
    for column in range(columns):
        if free[column] >= columns:
            strategies[0, free[column] - columns] = tableau[rows, column] / total
    for row in range(rows):
        if basic[row] < columns:
            strategies[1, basic[row]] = tableau[row, columns] / total
    return True


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Maximin()]
