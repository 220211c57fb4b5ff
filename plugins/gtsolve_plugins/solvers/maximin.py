"""Von Neumann's maximin strategies, which in the learner make Littman's minimax-Q."""

from dataclasses import dataclass

import numpy as np

import gtsolve as gt
from gtsolve.native import Matrix, inlined, window
from gtsolve.native.lanes import LANES, find, full, greater, least, lesser, load_or
from gtsolve.numerics import interior_point
from gtsolve.numerics.lemke_howson import solve_precisely
from gtsolve.numerics.steepest_edge import solve_program
from gtsolve.solving import give_up, play_pure

_SIMPLEX_WORK = 8e9  # cells times the shorter side; beyond it, compiled code would delay Ctrl-C


@dataclass(frozen=True)
class Maximin(gt.Solver):
    """The strategy that ensures the most, whatever the others do.

    It looks for a pure saddle point, and then runs the simplex method. An interior-point method
    takes very large games, and those where rounding misleads the simplex method. Precise arithmetic
    comes last, and raises `SolverError` after 2e8 multiplications.
    """

    name = "maximin"
    aliases = ("minimax-q", "foe-q")
    view = gt.View.JOINT
    concept = gt.Concept.SECURITY
    reusable = True

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        payoffs = window(stage.payoffs, 0, (stage.actions[0], stage.actions[1]))
        row, ensured, low = _safest_row(payoffs)
        column, conceded, high = _safest_column(payoffs)
        if ensured == conceded:
            play_pure(stage, 0, row)
            play_pure(stage, 1, column)
            return
        too_large = payoffs.size * min(payoffs.shape) > _SIMPLEX_WORK
        if too_large or not solve_program(payoffs, low, high, stage.strategies):
            give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions
        payoffs = stage.payoffs.reshape(rows, columns)
        if found := interior_point.saddle_point(payoffs, self.tolerance / 4):
            stage.strategies[0, :rows], stage.strategies[1, :columns] = found
        else:
            solve_precisely(np.stack([payoffs, -payoffs]), stage.strategies)


@inlined
def _safest_row(payoffs: Matrix) -> tuple[int, float, float]:
    """The row whose lowest payoff is highest, that payoff, and the lowest of all."""
    safest, ensured, low = 0, -np.inf, np.inf
    for row in range(len(payoffs)):
        lows = full(np.inf)
        for start in range(0, payoffs.shape[1], LANES):
            lows = lesser(lows, load_or(payoffs[row], start, np.inf))
        lowest = least(lows)
        safest = row if lowest > ensured else safest
        ensured, low = max(ensured, lowest), min(low, lowest)
    return safest, ensured, low


@inlined
def _safest_column(payoffs: Matrix) -> tuple[int, float, float]:
    """The column whose highest payoff is lowest, that payoff, and the highest of all."""
    safest, conceded, high = 0, np.inf, -np.inf
    for start in range(0, payoffs.shape[1], LANES):
        highs = full(-np.inf)
        for row in range(len(payoffs)):  # the padding repeats the first column
            highs = greater(highs, load_or(payoffs[row], start, payoffs[row, 0]))
        lowest = least(highs)
        safest = start + find(highs, lowest) if lowest < conceded else safest
        conceded, high = min(conceded, lowest), max(high, -least(highs * -1))
    return safest, conceded, high


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Maximin()]
