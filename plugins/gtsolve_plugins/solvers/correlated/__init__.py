"""The best correlated equilibrium, which in the learner makes Greenwald and Hall's correlated-Q."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Literal, cast

import numpy as np

import gtsolve as gt
from gtsolve.errors import unknown
from gtsolve.games.stage import to_fractions
from gtsolve.native import Compiled, Floats, inlined
from gtsolve.numerics import dual_simplex
from gtsolve.numerics.objectives import TIE, Objective, best_pure, ceiling, extent
from gtsolve.numerics.pivoting import NONE
from gtsolve.solving import give_up
from gtsolve.solving.regret import product_distribution
from gtsolve_plugins.solvers import constant_sum
from gtsolve_plugins.solvers.correlated import interior
from gtsolve_plugins.solvers.correlated.program import build, prune, spread

Method = Callable[[gt.Stage, bool, int, int], tuple[bool, Floats]]
"""From a stage, `coarse`, an objective and its player: whether it was solved, and the optimum."""

_MOST_CELLS = 10_000
_MOST_ENTRIES = 4_000_000  # of the program: cells, times the actions of all players together
_MOST_EXACT_CELLS = 144
_FEW_CELLS = 100  # up to here, pruning costs more than it saves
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

    The method is the dual simplex, in floats and then in 32 digits. An interior-point method takes
    over where that is slow, as when the answer uses many joint actions, and returns a mixture if
    several equilibria are best. Fractions come last, up to 144 joint actions. A constant-sum game
    of two players needs only a saddle point.

    A game is refused if it has over 10,000 joint actions, or if those times the actions of all
    players together exceed 4 million. A nearly zero-sum game is the slowest: its time grows with
    the cube of the joint actions, to minutes at 100x100.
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
                stage, self.coarse, self.goal, _by_pivoting
            )
        if not is_found:
            give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        if constant_sum.applies(stage):
            constant_sum.recover_saddle_point(stage)
            product_distribution(stage.actions, stage.strategies, stage.joint)
        elif not _optimise(stage, self.coarse, self.goal, _by_slower_means):
            raise gt.SolverError(
                "rounding hides the best equilibrium of this game. Try coarse=True, or a Nash "
                "equilibrium from lemke-howson or logit"
            )


@inlined
def _play_pure_optimum(stage: gt.Stage, objective: int) -> bool:
    """Answer with a pure equilibrium that no distribution at all could beat, if there is one."""
    floor = ceiling(stage.payoffs, objective, stage.player)
    best = best_pure(stage.payoffs, stage.actions, objective, stage.player, floor)
    for cell in range(len(stage.joint)):
        stage.joint[cell] = cell == best
    return best != NONE


@inlined
def _optimise(stage: gt.Stage, coarse: bool, objective: int, method: Method) -> bool:
    """Solve one program or, for the best off, one for each player who might be that."""
    is_most, best = objective == Objective.MOST, -np.inf
    goal = Objective.ONE.value if is_most else objective
    for player in range(len(stage.actions)) if is_most else range(stage.player, stage.player + 1):
        low, high = extent(stage.payoffs[player])
        if high <= best:
            continue
        is_solved, x = method(stage, coarse, goal, player)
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


@inlined
def _by_pivoting(stage: gt.Stage, coarse: bool, goal: int, player: int) -> tuple[bool, Floats]:
    program = build(stage.payoffs, stage.actions, coarse, goal, player)
    if len(stage.joint) <= _FEW_CELLS:
        return dual_simplex.solve(program)
    pruned, kept = prune(program)
    is_solved, x = dual_simplex.solve(pruned)
    return is_solved, spread(x, kept, len(program.gains))


def _by_slower_means(stage: gt.Stage, coarse: bool, goal: int, player: int) -> tuple[bool, Floats]:
    options = (stage.actions, coarse, int(goal), player)
    program = build(stage.payoffs, *options)
    pruned, kept = prune(program)
    for solve in interior.solve, dual_simplex.solve_patiently:
        is_solved, x = solve(pruned)
        if is_solved:
            return True, spread(x, kept, len(program.gains))
    if len(stage.joint) > _MOST_EXACT_CELLS:
        return False, x
    build_exactly = cast(Compiled, build).function
    payoffs = to_fractions(stage.payoffs, shortest=False)
    return dual_simplex.solve_exactly(build_exactly(payoffs, *options))


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Correlated()]
