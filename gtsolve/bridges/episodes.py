"""Playing a known game or a simulator one step at a time, with actions given by index."""

from collections.abc import Hashable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import END, Environment, Simulator, StochasticGame
from gtsolve.games.environment import StepResult


class ModelEpisodes:
    """Samples a known game. A state is its index."""

    def __init__(self, game: StochasticGame) -> None:
        self.game, self.title, self.shape = game, game.title, game.shape
        self._starts = np.flatnonzero(game.start * ~game.terminal)
        if not len(self._starts):
            raise InputError("The game starts in terminal states only, so nothing is played.")

    def reset(self, rng: np.random.Generator) -> int:
        self._rng = rng
        return int(self._starts[self._draw(self.game.start[self._starts])])

    def step(self, state: int, actions: Sequence[int]) -> StepResult:
        game, cell = self.game, 0
        for legal, count, action in zip(game.legal, game.action_counts[state], actions):
            cell = cell * count + np.count_nonzero(legal[state, :action])
        starts, next_state, probability, rewards = game.dynamics
        first, last = starts[game.cell_start[state] + cell :][:2]
        outcome = first + self._draw(probability[first:last])
        after = int(next_state[outcome])
        return after, rewards[outcome].tolist(), bool(after == END or game.terminal[after]), False

    def masks(self, state: int) -> list[NDArray[np.bool_]]:
        return [legal[state] for legal in self.game.legal]

    def label(self, state: int) -> Hashable:
        return self.game.states[state]

    def features(self, state: int) -> NDArray[np.float32]:
        one_hot = np.zeros(self.game.n_states, np.float32)
        one_hot[state] = 1
        return one_hot

    def _draw(self, weights: NDArray[np.float64]) -> int:
        totals = weights.cumsum()
        return int(totals.searchsorted(self._rng.random() * totals[-1], side="right"))


class SimulatorEpisodes:
    """Plays a copy of a simulator, so that several exports of it do not disturb each other."""

    def __init__(self, environment: Environment) -> None:
        try:
            copy = deepcopy(environment)
        except TypeError as error:
            raise InputError(f"The simulator must be copied, but that fails ({error}).") from None
        self.simulator = Simulator(copy)
        self.title, self.shape = self.simulator.title, self.simulator.shape

    def reset(self, rng: np.random.Generator) -> Hashable:
        return self.simulator.reset(rng)

    def step(self, state: Hashable, actions: Sequence[int]) -> StepResult:
        choices = zip(self.simulator.actions, actions)
        return self.simulator.step(tuple(labels[action] for labels, action in choices))

    def masks(self, state: Hashable) -> list[NDArray[Any]]:
        pairs = zip(self.shape, self.simulator.legal(state))
        return [np.bincount(legal, minlength=size) for size, legal in pairs]

    def label(self, state: Hashable) -> Hashable:
        return state

    def features(self, state: Hashable) -> NDArray[np.float32]:
        return as_features(state)


def as_features(seen: Any) -> NDArray[np.float32]:
    """A number, an array, or tuples and lists of them, as one flat array."""
    if isinstance(seen, tuple | list):
        return np.concatenate([np.zeros(0, np.float32), *map(as_features, seen)])
    numbers = np.asarray(seen)
    if numbers.dtype.kind not in "biuf":
        raise InputError(
            f"An observation consists of numbers, but this one holds {seen!r}. "
            "Pass observe, a function of (state, player) that gives numbers."
        )
    return numbers.astype(np.float32).ravel()
