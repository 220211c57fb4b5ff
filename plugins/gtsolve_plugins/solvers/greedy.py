"""Solvers that go for the highest Q: Watkins's Q-learning, its Boltzmann form, and friend-Q."""

import math
from dataclasses import dataclass

import gtsolve as gt
from gtsolve.solving import play_pure
from gtsolve_plugins.solvers.adaptive import highest, now


@dataclass(frozen=True)
class Greedy(gt.Solver):
    """Plays an action of highest payoff. On its own, it answers uniform play by the others."""

    name = "greedy"
    aliases = ("q-learning",)
    view = gt.View.OWN
    concept = gt.Concept.BEST_ACTION
    reusable = True
    learning_rate = gt.Schedule.decay(1, power=0.5)
    # Learners that see only their own actions settle on a best reply to each other's exploring.
    exploration = gt.Schedule.decay(0.3, scale=1000, end=0.02)

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q = stage.payoffs[0]
        first, ties = highest(q)
        best, chance = q[first], 1 / ties
        for action in range(len(q)):
            stage.strategy[action] = chance if q[action] == best else 0.0


@dataclass(frozen=True)
class Boltzmann(gt.Solver):
    """Q-learning that plays each action in proportion to exp(Q / temperature).

    `temperature` is a constant or a schedule in payoff units. By default it is the widest spread
    of Q that the state has had, divided by sqrt(1 + visits / 10), so it suits rewards of any scale.
    """

    name = "boltzmann"
    view = gt.View.OWN
    learning_rate = Greedy.learning_rate
    exploration = 0.0

    temperature: float | gt.Schedule | None = None

    def __post_init__(self) -> None:
        _ = self.cooling  # refuses a temperature that is none of the above

    @property
    def is_relative(self) -> bool:
        return self.temperature is None

    @property
    def cooling(self) -> gt.Schedule:
        if self.temperature is None:
            return gt.Schedule.decay(1, scale=10, power=0.5)
        return gt.Schedule.of(self.temperature, "temperature", most=math.inf)

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return 1

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q, widest = stage.payoffs[0], stage.memory
        best = q[highest(q)[0]]
        temperature = now(self.cooling, stage)
        if self.is_relative:
            for payoff in q:
                widest[0] = max(widest[0], best - payoff)
            temperature *= widest[0]
        total = 0.0
        for action in range(len(q)):
            weight = 1.0 if q[action] == best else math.exp((q[action] - best) / temperature)
            stage.strategy[action] = weight
            total += weight
        for action in range(len(q)):
            stage.strategy[action] /= total
        stage.values[0] = best


@dataclass(frozen=True)
class Friend(gt.Solver):
    """Plays its part of the joint action that is best for itself, as if the others would help.

    Among equals it takes the one played most, which agents with common payoffs agree on.
    Littman, Friend-or-foe Q-learning in general-sum games, 2001.
    """

    name = "friend"
    aliases = ("friend-q",)
    view = gt.View.JOINT

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q, visits, best = stage.payoffs[0], stage.visits, 0
        for cell in range(len(q)):
            if q[cell] > q[best] or (q[cell] == q[best] and visits[cell] > visits[best]):
                best = cell
        play_pure(stage, 0, best // stage.actions[1])
        stage.values[0] = q[best]


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Greedy(), Boltzmann(), Friend()]
