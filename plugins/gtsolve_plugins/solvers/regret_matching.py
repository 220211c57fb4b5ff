"""Hart and Mas-Colell's regret matching."""

from dataclasses import dataclass

import gtsolve as gt
from gtsolve_plugins.solvers.adaptive import Iterative


@dataclass(frozen=True)
class RegretMatching(Iterative):
    """Plays each action in proportion to the regret of not having always played it.

    Its result is its average strategy. On its own, the average of play nears a coarse correlated
    equilibrium, whose marginals in a zero-sum game near a Nash equilibrium. It is run until the
    regret is within `tolerance` of the payoff range, for at most `iterations` rounds.
    With `plus`, regrets are kept from going below 0 (regret matching+), so that a learner soon
    forgets those of its early, poor Q. `plus=False` is the original rule.
    """

    name = "regret-matching"
    view = gt.View.OWN
    approaches = gt.Concept.COARSE
    averaged = True
    learning_rate = gt.Schedule.decay(1, scale=10, power=0.5)
    exploration = gt.Schedule.decay(1, scale=100, power=0.5)

    plus: bool = True

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return actions[0]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q, strategy, regrets = stage.payoffs[0], stage.strategy, stage.memory
        earned = 0.0  # above q[0], so that an offset adds no rounding error to the regrets
        for action in range(len(q)):
            earned += strategy[action] * (q[action] - q[0])
        stage.values[0] = q[0] + earned
        if stage.count == 0:
            return
        total = 0.0
        for action in range(len(q)):
            regrets[action] += (q[action] - q[0]) - earned
            if self.plus:
                regrets[action] = max(regrets[action], 0.0)
            total += max(regrets[action], 0.0)
        if total > 0:
            for action in range(len(q)):
                strategy[action] = max(regrets[action], 0.0) / total


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [RegretMatching()]
