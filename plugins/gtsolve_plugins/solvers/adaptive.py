"""What the adaptive solvers have in common."""

from dataclasses import dataclass

import numpy as np

import gtsolve as gt
from gtsolve.games.inputs import whole_number
from gtsolve.native import Floats, inlined
from gtsolve.solving import scheduled


@dataclass(frozen=True, kw_only=True)
class Iterative(gt.Solver):
    """A solver that, on its own, plays itself until the regret is within `tolerance` of the payoff
    range, and raises if that takes more than `iterations` rounds.
    """

    approaches = gt.Concept.NASH

    tolerance: float = 1e-3
    iterations: int = 5_000_000

    def __post_init__(self) -> None:
        whole_number(self.iterations, "iterations")
        require_positive(self, "tolerance")


def require_positive(solver: gt.Solver, option: str) -> None:
    if not 0 < (value := getattr(solver, option)) < float("inf"):
        raise gt.InputError(f"The {option} of {solver.name} must be positive, not {value}.")


@inlined
def now(schedule: gt.Schedule, stage: gt.Stage) -> float:
    """A schedule's value for this answer. It is `start` when the state has been played once."""
    earlier = max(stage.count - 1, 0)
    return scheduled(schedule, max(stage.step - 1, 0), earlier, earlier)


@inlined
def highest(payoffs: Floats) -> tuple[int, int]:
    """The first action of highest payoff, and how many have that payoff."""
    first, best, second = 0, -np.inf, -np.inf
    for action, payoff in enumerate(payoffs):
        first = action if payoff > best else first
        best, second = max(best, payoff), max(second, min(best, payoff))
    ties = 1
    if second == best:
        for action in range(first + 1, len(payoffs)):
            ties += payoffs[action] == best
    return first, ties


@inlined
def best_action(payoffs: Floats, draw: float) -> int:
    """An action of highest payoff, at random among equals."""
    first, ties = highest(payoffs)
    if ties == 1:
        return first
    skip, chosen = int(draw * ties), first
    for action in range(first, len(payoffs)):
        is_best = payoffs[action] == payoffs[first]
        chosen = action if is_best & (skip >= 0) else chosen
        skip -= is_best
    return chosen


@inlined
def is_winning(stage: gt.Stage) -> bool:
    """Bring the average policy in `stage.memory` up to date; say if the current one does better."""
    q, policy, average = stage.payoffs[0], stage.strategy, stage.memory
    weight, advantage = 1 / max(stage.count, 1), 0.0
    for action in range(len(q)):
        average[action] += weight * (policy[action] - average[action])
        advantage += (policy[action] - average[action]) * (q[action] - q[0])
    return advantage > 0
