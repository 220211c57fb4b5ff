"""The best correlated equilibrium, which in the learner makes Greenwald and Hall's correlated-Q."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Literal

import numpy as np

import gtsolve as gt
from gtsolve.errors import unknown
from gtsolve.games.stage import is_constant_sum, to_fractions
from gtsolve.native import Floats, helper, inlined
from gtsolve.numerics.dual_simplex import Program, optimise, shortfall
from gtsolve.numerics.objectives import TIE, Objective, best_pure, ceiling, extent
from gtsolve.numerics.pivoting import NONE
from gtsolve.solving import give_up
from gtsolve_plugins.solvers.correlated.program import build

_MOST_CELLS = 10_000
_OBJECTIVES = {
    "utilitarian": Objective.TOTAL,
    "egalitarian": Objective.LEAST,
    "republican": Objective.MOST,
    "libertarian": Objective.ONE,
}


@dataclass(frozen=True)
class Correlated(gt.Solver):
    """The correlated equilibrium that is best for an objective, for any number of players."""

    objective: Literal["utilitarian", "egalitarian", "republican", "libertarian"] = "utilitarian"
    coarse: bool = False

    name = "correlated"
    aliases = ("ce-q",)

    def __post_init__(self) -> None:
        if self.objective not in _OBJECTIVES:
            raise unknown("objective of correlated:", self.objective, _OBJECTIVES)

    @property
    def concept(self) -> gt.Concept:  # type: ignore[override]
        return gt.Concept.COARSE if self.coarse else gt.Concept.CORRELATED

    @property
    def selfish(self) -> bool:  # type: ignore[override]
        return self.objective == "libertarian"

    @property
    def goal(self) -> int:
        return _OBJECTIVES[self.objective]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        payoffs, actions = stage.payoffs, stage.actions
        all_equal = len(actions) == 2 and is_constant_sum(payoffs)
        floor = -np.inf if all_equal else ceiling(payoffs, self.goal, stage.player)
        cell = best_pure(payoffs, actions, self.goal, stage.player, floor)
        if cell != NONE:
            for each in range(len(stage.joint)):
                stage.joint[each] = each == cell
        elif not _choose(payoffs, actions, self.coarse, self.goal, stage.player, stage.joint):
            give_up(stage)


@helper
def _choose(payoffs, actions, coarse, objective, player, joint) -> bool:
    is_most = objective == Objective.MOST
    best = -np.inf
    for each in range(len(actions)) if is_most else range(player, player + 1):
        low, high = extent(payoffs[each])
        if high <= best:
            continue
        program = build(
            payoffs, actions, coarse, Objective.ONE.value if is_most else objective, each
        )
        x = np.empty(len(program.gains))
        if not _solve(program, x):
            return False
        earned = 0.0
        for cell in range(len(joint)):
            earned += x[cell] * (payoffs[each, cell] - low)
        if low + earned - TIE * (high - low) > best:
            best = low + earned
            for cell in range(len(joint)):
                joint[cell] = x[cell]
    return True


@inlined
def _solve(program, x):
    prices = np.empty(program.constraints)
    return optimise(program, x, prices, 2e-10, 1e-11) and shortfall(program, x, prices) <= 1e-9


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Correlated()]
