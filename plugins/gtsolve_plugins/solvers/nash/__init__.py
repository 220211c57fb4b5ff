"""A Nash equilibrium under a selection rule, which in the learner makes Hu and Wellman's Nash-Q."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

import gtsolve as gt
from gtsolve.errors import unknown
from gtsolve.games.stage import to_fractions
from gtsolve.native import inlined
from gtsolve.numerics.objectives import Objective, best_pure, ceiling, kth_pure
from gtsolve.numerics.pivoting import NONE
from gtsolve.solving import give_up, play_pure
from gtsolve_plugins.solvers import constant_sum
from gtsolve_plugins.solvers.nash.selection import select

_MOST_INDEX = 1000
_OBJECTIVES = {
    "welfare": Objective.TOTAL,
    "player": Objective.ONE,
    "egalitarian": Objective.LEAST,
    "kth": Objective.NOTHING,
    "selfish": Objective.ONE,
}


@dataclass(frozen=True)
class Nash(gt.Solver):
    """The Nash equilibrium that a rule selects from all the extreme ones.

    `rule` is one of these, in the original payoffs:

    - "welfare": the highest total payoff.
    - "player": the highest payoff to `player`, counted from 0.
    - "egalitarian": the highest payoff to the worse off.
    - "kth": number `index` (0 to 1000) in the order below, or the last if there are fewer.
      0 and 1 are Hu and Wellman's first and second Nash.
    - "selfish": their best-expected Nash. Each player plays its part of its own favourite, so the
      parts together need not be an equilibrium.

    The order puts equilibria with fewer actions in use first, then those with more weight on
    earlier actions. It also breaks ties, except that a constant-sum game with no pure equilibrium
    gets a fixed one of its mixed ones, and that among one player's favourites with equally many
    actions, the higher total comes first.

    The answer depends on the payoffs alone, so separate agents with the same payoffs agree. A gain
    under 1e-11 of a player's range may be overlooked, so where payoffs are that nearly tied, the
    answer can beat every exact equilibrium.

    A game of any size is answered if a pure equilibrium attains the rule's upper bound, or if it is
    constant-sum and the rule is not "kth". Otherwise all equilibria are enumerated, and the game is
    refused if it has over 256 actions in all, or if what is left once strictly dominated actions
    are removed has over 62 in all or over 15 for each player. Within those limits, it is refused
    after a second or two if it has over 131,072 vertices to visit, as some 15x15 games do.

    With other than two players, the rule selects among the pure equilibria only. If there is none,
    `logit` answers, and `Solution.solver` says so.
    """

    rule: Literal["welfare", "player", "egalitarian", "kth", "selfish"] = "welfare"
    player: int = 0
    index: int = 0

    name = "nash"
    aliases = ("nash-q",)
    concept = gt.Concept.NASH
    fallback = "gtsolve/logit"

    def __post_init__(self) -> None:
        if self.rule not in _OBJECTIVES:
            raise unknown("rule of nash:", self.rule, _OBJECTIVES)
        if self.player < 0:
            raise gt.InputError(f"The option player of nash counts from 0, but is {self.player}.")
        if not 0 <= self.index <= _MOST_INDEX:
            raise gt.InputError(
                f"The option index of nash must be from 0 to {_MOST_INDEX}, not {self.index}."
            )
        for option, rule in (("player", "player"), ("index", "kth")):
            if getattr(self, option) and self.rule != rule:
                raise gt.InputError(f"The option {option} of nash needs rule={rule!r}.")

    @property
    def selfish(self) -> bool:  # type: ignore[override]
        return self.rule == "selfish"

    @property
    def goal(self) -> int:
        return _OBJECTIVES[self.rule]

    def misfit(self, players: int, zero_sum: bool) -> str | None:
        if self.player >= players:
            return f"its option player is {self.player}, and the players are 0 to {players - 1}"
        return None

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        player = stage.player if self.selfish else self.player
        if self.goal != Objective.NOTHING and constant_sum.applies(stage):
            is_found = constant_sum.play_saddle_point(stage)
        elif _play_pure_choice(stage, self.goal, player, self.index):
            is_found = True
        else:
            is_found = len(stage.actions) == 2 and select(
                stage, stage.payoffs, self.goal, player, self.index, False
            )
        if not is_found:
            give_up(stage)

    def recover(self, stage: gt.Stage) -> None:
        if self.goal != Objective.NOTHING and constant_sum.applies(stage):
            constant_sum.recover_saddle_point(stage)
        elif len(stage.actions) == 2:
            payoffs = to_fractions(stage.payoffs, shortest=False)
            player = stage.player if self.selfish else self.player
            select(stage, payoffs, self.goal, player, self.index, True)


@inlined
def _play_pure_choice(stage: gt.Stage, objective: int, player: int, index: int) -> bool:
    """Answer with a pure equilibrium, if no mixed one can take its place."""
    payoffs, actions = stage.payoffs, stage.actions
    if objective == Objective.NOTHING:
        cell, is_kth = kth_pure(payoffs, actions, index)
        if len(actions) == 2 and not is_kth:
            return False
    else:
        floor = ceiling(payoffs, objective, player) if len(actions) == 2 else -np.inf
        cell = best_pure(payoffs, actions, objective, player, floor)
    if cell == NONE:
        return False
    for each in range(len(actions) - 1, -1, -1):
        cell, action = divmod(cell, actions[each])
        play_pure(stage, each, action)
    return True


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Nash()]
