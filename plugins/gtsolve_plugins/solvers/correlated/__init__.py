"""The best correlated equilibrium, which in the learner makes Greenwald and Hall's correlated-Q."""

from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.errors import unknown
from gtsolve.games.stage import to_fractions
from gtsolve.native import helper, inlined
from gtsolve.numerics.dual_simplex import EXACT, FLOATS, Precision, solve
from gtsolve.numerics.objectives import TIE, Objective, best_pure, ceiling, extent
from gtsolve.numerics.pivoting import NONE
from gtsolve.solving import give_up
from gtsolve.solving.regret import product_distribution
from gtsolve_plugins.solvers import constant_sum
from gtsolve_plugins.solvers.correlated.program import build

_MOST_CELLS = 10_000
_MOST_ENTRIES = 4_000_000  # of the program: cells, times the actions of all players together
_MOST_EXACT_CELLS = 144
_OBJECTIVES = {
    "utilitarian": Objective.TOTAL,
    "egalitarian": Objective.LEAST,
    "republican": Objective.MOST,
    "libertarian": Objective.ONE,
}


@dataclass(frozen=True)
class Correlated(gt.Solver):
    """The correlated equilibrium that is best for an objective, for any number of players.

    `objective` is one of these, in the original payoffs:

    - "utilitarian": the highest total payoff.
    - "egalitarian": the highest payoff to the worst off.
    - "republican": the highest payoff to the best off.
    - "libertarian": each player plays its part of its own favourite, so the parts together need not
      be an equilibrium.

    With `coarse`, a player may deviate only before hearing its recommendation.

    The answer depends on the payoffs alone, and duality proves that no exact equilibrium beats it
    by more than 1e-9 of the payoff range. Where payoffs are nearly tied it can beat them all, since
    a gain under 1e-11 of the range may be overlooked.

    The method is the dual simplex in floats, then in 32 digits, then, up to 144 joint actions, in
    Fractions. A game is refused if it has over 10,000 joint actions, or if those times the actions
    of all players together exceed 4 million. The time grows with the number of joint actions that
    the answer uses: a nearly zero-sum game uses most, and past about 30x30 it raises `SolverError`
    after some seconds. A constant-sum game of two players needs only a saddle point.
    """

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

    def memory_size(self, actions: tuple[int, ...]) -> int:
        if prod(actions) > min(_MOST_CELLS, _MOST_ENTRIES // sum(actions)):
            raise gt.InputError(
                f"A {'x'.join(map(str, actions))} game is too large for correlated, which takes "
                f"{_MOST_CELLS:,} joint actions, or fewer if one player has hundreds. A Nash "
                "equilibrium, from lemke-howson or logit, is also a correlated one."
            )
        return 0

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        if constant_sum.applies(stage):
            is_found = constant_sum.play_saddle_point(stage)
            product_distribution(stage.actions, stage.strategies, stage.joint)
        else:
            is_found = _play_pure_optimum(stage, self.goal) or _optimise(
                stage, stage.payoffs, self.coarse, self.goal, FLOATS
            )
        if not is_found:
            give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        if constant_sum.applies(stage):
            constant_sum.recover_saddle_point(stage)
            product_distribution(stage.actions, stage.strategies, stage.joint)
        elif len(stage.joint) > _MOST_EXACT_CELLS:
            raise gt.SolverError(
                "the best equilibrium of this game takes too many pivots. Try coarse=True, or a "
                "Nash equilibrium from lemke-howson or logit"
            )
        else:
            payoffs = to_fractions(stage.payoffs, shortest=False)
            if not _optimise(stage, payoffs, self.coarse, self.goal, EXACT):
                give_up(stage)


@inlined
def _play_pure_optimum(stage: gt.Stage, objective: int) -> bool:
    """Answer with a pure equilibrium that no distribution at all could beat, if there is one."""
    floor = ceiling(stage.payoffs, objective, stage.player)
    best = best_pure(stage.payoffs, stage.actions, objective, stage.player, floor)
    for cell in range(len(stage.joint)):
        stage.joint[cell] = cell == best
    return best != NONE


@helper
def _optimise(
    stage: gt.Stage, payoffs: NDArray[Any], coarse: bool, objective: int, precision: Precision
) -> bool:
    """Solve one program or, for the best off, one for each player who might be that."""
    is_most, best = objective == Objective.MOST, -np.inf
    goal = Objective.ONE.value if is_most else objective
    for player in range(len(payoffs)) if is_most else range(stage.player, stage.player + 1):
        low, high = extent(stage.payoffs[player])
        if high <= best:
            continue
        program = build(payoffs, stage.actions, coarse, goal, player)
        is_solved, x = solve(program, precision)
        if not is_solved:
            return False
        earned = 0.0
        for cell in range(len(stage.joint)):
            earned += x[cell] * (stage.payoffs[player, cell] - low)
        if best == -np.inf or low + earned > best + TIE * (high - low):
            best = low + earned
            for cell in range(len(stage.joint)):
                stage.joint[cell] = x[cell]
    return True


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Correlated()]
