"""Bandits: one player, one state, and arms whose rewards are noisy."""

from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.games import inputs
from gtsolve.games.environment import StepResult
from gtsolve.limits import require_memory

_STATE = 0
_WIDEST = 1e100  # a deviation that keeps rewards within bounds, however long the means drift
_BYTES_PER_ARM = 256  # its mean, its label and a learner's row for it


class Bandit:
    """An arm pays its mean plus Gaussian noise, and then every mean takes a Gaussian step.

    `means` holds the means now. An episode never ends, and a reset puts the means back.
    """

    players = ("Agent",)
    discount = 0.0

    def __init__(self, arms: int, noise: float, drift: float, seed: int) -> None:
        arms = inputs.whole_number(arms, "arms")
        require_memory(_BYTES_PER_ARM * arms, f"A bandit with {arms:,} arms")
        for name, deviation in ("noise", noise), ("drift", drift):
            if not 0 <= deviation <= _WIDEST:
                raise gt.InputError(f"{name} must be from 0 to {_WIDEST:g}, not {deviation!r}.")
        self.actions, self.noise, self.drift = (arms,), noise, drift
        self.title = "Drifting bandit" if drift else "Bandit"
        self._rng = np.random.default_rng(inputs.whole_number(seed, "seed", 0))
        self.means = self._first_means = inputs.frozen(self._rng.standard_normal(arms))

    def reset(self, rng: np.random.Generator) -> int:
        self._rng, self.means = rng, self._first_means
        return _STATE

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        (arm,) = actions
        if arm not in range(len(self.means)):
            raise gt.InputError(f"The arms are 0 to {len(self.means) - 1}, not {arm!r}.")
        reward = self._rng.normal(self.means[arm], self.noise)
        if self.drift:
            self.means = self.means + self._rng.normal(0, self.drift, len(self.means))
        return _STATE, (reward,), False, False

    def __repr__(self) -> str:
        return f"{self.title}: {len(self.means)} arms, noise {self.noise:g}, drift {self.drift:g}"


def bandit(arms: int = 10, noise: float = 1.0, drift: float = 0.0, seed: int = 0) -> Bandit:
    """A simulator of arms with Gaussian rewards, whose means `seed` draws from N(0, 1)."""
    return Bandit(arms, noise, drift, seed)


def drifting_bandit(
    arms: int = 10, noise: float = 1.0, drift: float = 0.05, seed: int = 0
) -> Bandit:
    """A bandit whose means take random walks, so that the best arm changes."""
    return Bandit(arms, noise, drift, seed)


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("bandit", bandit), gt.Recipe("drifting-bandit", drifting_bandit)]
