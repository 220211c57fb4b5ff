"""Policy hill-climbing, and its "win or learn fast" form.

Bowling and Veloso, Multiagent learning using a variable learning rate, 2002.
"""

from dataclasses import dataclass

import gtsolve as gt
from gtsolve.native import inlined
from gtsolve_plugins.solvers.adaptive import (
    Iterative,
    best_action,
    is_winning,
    now,
    require_positive,
)

_STEP_SIZE = gt.Schedule.decay(0.01, scale=100)


@dataclass(frozen=True)
class PHC(Iterative):
    """Moves its policy `step_size` towards the action of highest Q.

    On its own it plays itself until the regret is within `tolerance` of the payoff range, and
    raises if that takes more than `iterations` rounds.
    """

    name = "phc"
    view = gt.View.OWN
    learning_rate = gt.Schedule.decay(1, scale=3, power=0.5)
    # The floor keeps the Q of an action that has lost all its probability from going stale.
    exploration = gt.Schedule.decay(0.1, scale=3000, end=0.025)

    step_size: float | gt.Schedule = _STEP_SIZE

    def __post_init__(self) -> None:
        super().__post_init__()
        gt.Schedule.of(self.step_size, "step_size")

    @property
    def delta(self) -> gt.Schedule:
        return gt.Schedule.of(self.step_size, "step_size")

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        _climb(stage, now(self.delta, stage))


@dataclass(frozen=True)
class WolfPHC(PHC):
    """Hill-climbing that steps `ratio` times further when it does worse than its average policy.

    `step_size` is the step when winning. On its own it iterates as `phc` does.
    """

    name = "wolf-phc"

    ratio: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "ratio")

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return actions[0]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        # No branch, since the processor could not predict it.
        is_losing = not is_winning(stage)
        _climb(stage, now(self.delta, stage) * (1 + is_losing * (self.ratio - 1)))


@inlined
def _climb(stage: gt.Stage, step: float) -> None:
    q, policy = stage.payoffs[0], stage.strategy
    best = best_action(q, stage.draw)
    stage.values[0] = q[best]
    if stage.count:
        share, others = step / max(len(q) - 1, 1), 0.0
        policy[best] = 0.0
        for action in range(len(q)):
            policy[action] = max(policy[action] - share, 0.0)
            others += policy[action]
        policy[best] = max(1 - others, 0.0)


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [PHC(), WolfPHC()]
