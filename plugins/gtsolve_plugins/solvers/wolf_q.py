"""Isaksson's "win or learn fast" Q-learning (Multi Agent Reinforcement Learning, 2019)."""

from dataclasses import dataclass

import gtsolve as gt
from gtsolve.solving import play_pure
from gtsolve_plugins.solvers.adaptive import best_action, is_winning, require_positive
from gtsolve_plugins.solvers.greedy import Greedy


@dataclass(frozen=True)
class WolfQ(gt.Solver):
    """Q-learning whose learning rate is `ratio` times higher in a state where it is losing.

    It is winning if the action that it has been choosing, by the new Q, beats its average policy.
    It plays greedily; `averaged=True` makes that average its result, which can be mixed.
    """

    name = "wolf-q"
    view = gt.View.OWN
    learning_rate = gt.Schedule.decay(0.5, power=0.5)
    exploration = Greedy.exploration

    ratio: float = 2.0
    averaged: bool = False

    def __post_init__(self) -> None:
        require_positive(self, "ratio")

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return actions[0]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        stage.rate_factor = 1.0 if is_winning(stage) else self.ratio
        best = best_action(stage.payoffs[0], stage.draw)
        play_pure(stage, 0, best)
        stage.values[0] = stage.payoffs[0, best]


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [WolfQ()]
