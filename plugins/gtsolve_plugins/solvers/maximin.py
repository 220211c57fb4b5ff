"""Von Neumann's maximin strategies, which in the learner make Littman's minimax-Q."""

from dataclasses import dataclass

import numpy as np

import gtsolve as gt
from gtsolve.native import window
from gtsolve.numerics import interior_point
from gtsolve.numerics.lemke_howson import solve_precisely
from gtsolve.numerics.saddle import find_saddle_point
from gtsolve.solving import give_up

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
        if not find_saddle_point(payoffs, stage.strategies, _SIMPLEX_WORK):
            give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions
        payoffs = stage.payoffs.reshape(rows, columns)
        if found := interior_point.saddle_point(payoffs, self.tolerance / 4):
            stage.strategies[0, :rows], stage.strategies[1, :columns] = found
        else:
            solve_precisely(np.stack([payoffs, -payoffs]), stage.strategies)


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Maximin()]
