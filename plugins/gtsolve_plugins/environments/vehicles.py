"""Position balancing: vehicles on a circular route try to stay evenly spaced (Isaksson, 2019)."""

from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.games import inputs
from gtsolve.games.environment import StepResult
from gtsolve.limits import require_memory

Gaps = tuple[int, ...]

_SPEEDS = {"slower": 1, "steady": 2, "faster": 3}
_BYTES_PER_VEHICLE = 1024  # its name, its labels and its place in a state


class PositionBalancing:
    """A state is each vehicle's distance to the next, which is all that matters on a circle."""

    title = "Position balancing"

    def __init__(
        self, vehicles: int, positions: int, disturbance: float, steps: int, discount: float
    ) -> None:
        vehicles = inputs.whole_number(vehicles, "vehicles", 2)
        require_memory(_BYTES_PER_VEHICLE * vehicles, f"A route with {vehicles:,} vehicles")
        if not 0 <= disturbance <= 1:
            raise gt.InputError(f"disturbance is a probability, not {disturbance!r}.")
        inputs.discounts(discount, vehicles)
        self.positions = inputs.whole_number(positions, "positions", vehicles + 1)
        self.steps = inputs.whole_number(steps, "steps")
        self.disturbance, self.discount = disturbance, discount
        self.actions = (tuple(_SPEEDS),) * vehicles
        self.players = tuple(f"Vehicle {number + 1}" for number in range(vehicles))
        self.reset(np.random.default_rng(0))

    def reset(self, rng: np.random.Generator) -> Gaps:
        others = 1 + rng.choice(self.positions - 1, len(self.players) - 1, replace=False)
        self._gaps = tuple(np.diff([0, *sorted(others), self.positions]).tolist())
        self._rng, self._time = rng, 0
        return self._gaps

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        if len(actions) != len(self.players) or not _SPEEDS.keys() >= set(actions):
            raise gt.InputError(f"Each vehicle needs one of {tuple(_SPEEDS)}, not {actions!r}.")
        draws, tail = self._rng.random(len(actions)).tolist(), self.disturbance / 2
        moves = [
            min(_SPEEDS[action] - (draw < tail) + (draw >= 1 - tail), gap - 1)
            for action, draw, gap in zip(actions, draws, self._gaps)
        ]
        ahead = moves[1:] + moves[:1]
        self._gaps = tuple(gap + gain - loss for gap, gain, loss in zip(self._gaps, ahead, moves))
        self._time += 1
        even = self.positions / len(actions)
        rewards = [-((gap - even) ** 2) for gap in self._gaps]
        return self._gaps, rewards, False, self._time >= self.steps

    def __repr__(self) -> str:
        return f"{self.title}: {len(self.players)} vehicles on {self.positions} positions"


def observe(state: Gaps, player: int) -> int:
    """A vehicle's own gap: its distance to the one ahead."""
    return state[player]


def position_balancing(
    vehicles: int = 5,
    positions: int = 40,
    disturbance: float = 0.2,
    steps: int = 200,
    discount: float = 0.9,
) -> PositionBalancing:
    """A simulator of vehicles on a circular route, which adjust their speeds to even the gaps.

    A vehicle advances 1, 2 or 3 positions, with probability `disturbance` one more or one fewer,
    and stops short of where the next one stood. It loses the square of its gap's error, so the
    mean reward is minus the variance of the gaps. An episode is cut short after `steps`.
    """
    return PositionBalancing(vehicles, positions, disturbance, steps, discount)


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("position-balancing", position_balancing)]
