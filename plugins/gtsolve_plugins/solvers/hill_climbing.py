"""Policy hill-climbing, and its "win or learn fast" form.

Bowling and Veloso, Multiagent learning using a variable learning rate, 2002.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.games.inputs import whole_number
from gtsolve.native import inlined
from gtsolve.solving import scheduled

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class PHC(gt.Solver):
    """Moves its policy a step towards the action of highest Q.

    On its own it plays itself until the regret is within `tolerance` of the payoff range, and
    raises if that takes more than `iterations` rounds.
    """

    name = "phc"
    view = gt.View.OWN
    approaches = gt.Concept.NASH
    learning_rate = gt.Schedule.decay(1, power=0.5)
    exploration = 0.1

    step_size: float | gt.Schedule = gt.Schedule.decay(0.01, scale=100)
    tolerance: float = 1e-3
    iterations: int = 2_000_000

    def __post_init__(self) -> None:
        object.__setattr__(self, "step_size", gt.Schedule.of(self.step_size, "step_size"))
        whole_number(self.iterations, "iterations")

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        _climb(stage, _step_size(self.step_size, stage))  # type: ignore[arg-type]


@dataclass(frozen=True)
class WolfPHC(PHC):
    """Hill-climbing that steps `ratio` times further when it does worse than its average policy.

    `step_size` is the step when winning. On its own it iterates as `phc` does.
    """

    name = "wolf-phc"

    ratio: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.ratio < np.inf:
            raise gt.InputError(f"The ratio of {self.name} must be positive, not {self.ratio}.")

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return actions[0]

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        step = _step_size(self.step_size, stage)  # type: ignore[arg-type]
        _climb(stage, step if is_winning(stage) else step * self.ratio)


@inlined
def is_winning(stage: gt.Stage) -> bool:
    """Bring the average policy in `stage.memory` up to date; say if the current one does better."""
    q, policy, average = stage.payoffs[0], stage.strategy, stage.memory
    weight, advantage = 1 / max(stage.count, 1), 0.0
    for action in range(len(q)):
        average[action] += weight * (policy[action] - average[action])
        advantage += (policy[action] - average[action]) * (q[action] - q[0])
    return advantage > 0


@inlined
def _step_size(schedule: gt.Schedule, stage: gt.Stage) -> float:
    """No step is taken before the state has been played."""
    earlier = stage.count - 1
    return scheduled(schedule, stage.step - 1, earlier, earlier) if stage.count else 0.0


@inlined
def _climb(stage: gt.Stage, step: float) -> None:
    q, policy = stage.payoffs[0], stage.strategy
    best = _best_action(q, stage.draw)
    share, others = step / max(len(q) - 1, 1), 0.0
    policy[best] = 0.0
    for action in range(len(q)):
        policy[action] = max(policy[action] - share, 0.0)
        others += policy[action]
    policy[best] = max(1 - others, 0.0)
    stage.values[0] = q[best]


@inlined
def _best_action(q: Vector, draw: float) -> int:
    """An action of highest Q, at random among equals."""
    highest, ties = q[0], 0
    for payoff in q:
        highest = max(highest, payoff)
    for payoff in q:
        ties += payoff == highest
    skip, best = int(draw * ties), 0
    for action in range(len(q)):
        best = action if (q[action] == highest) & (skip >= 0) else best
        skip -= q[action] == highest
    return best


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [PHC(), WolfPHC()]
