"""Simulators: games that can be played but have no model."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import inputs

StepResult = tuple[Hashable, Sequence[float], bool, bool]


@runtime_checkable
class Environment(Protocol):
    """A simulator. Its states are any hashable values, and are discovered as they appear.

    It may also have `discount`, `players` (their names), `title`, `is_zero_sum`, and
    `legal_actions(state)`, which gives a list of labels for each player and must depend on the
    state alone.
    """

    @property
    def actions(self) -> Sequence[int | Sequence[Hashable]]:
        """For each player, the labels of its actions, or their number."""

    def reset(self, rng: np.random.Generator) -> Hashable:
        """Start an episode and return its first state. Draw all its randomness from `rng`."""

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        """Play one label for each player. Return `(state, rewards, terminated, truncated)`.

        After termination nothing more can be earned. Truncation only cuts the episode short,
        so the state that is returned still has its value.
        """


class Simulator:
    """An `Environment` with its defaults filled in, and everything that it returns checked."""

    def __init__(self, environment: Environment) -> None:
        if lacks := [
            name for name in ("actions", "reset", "step") if not hasattr(environment, name)
        ]:
            raise InputError(
                f"A {type(environment).__name__} is neither a game nor an environment: "
                f"it has no {' or '.join(lacks)}."
            )
        if isinstance(environment, type):
            raise InputError(f"Give an instance of {environment.__name__}, not the class.")
        if not isinstance(environment.actions, Sequence) or not environment.actions:
            raise InputError("An environment's actions need one entry for each player.")
        self.environment = environment
        self.n_players = len(environment.actions)
        self.title = str(getattr(environment, "title", type(environment).__name__))
        self.players = inputs.player_names(getattr(environment, "players", None), self.n_players)
        unknown_sizes = [None] * self.n_players
        self.actions = inputs.action_labels(environment.actions, self.players, unknown_sizes)
        self.shape = tuple(map(len, self.actions))
        self.discount = getattr(environment, "discount", None)
        self.is_zero_sum = bool(getattr(environment, "is_zero_sum", False))
        self._numbers = [{label: i for i, label in enumerate(labels)} for labels in self.actions]
        self._all = tuple(tuple(range(size)) for size in self.shape)

    def reset(self, rng: np.random.Generator) -> Hashable:
        try:
            state = self.environment.reset(rng)
        except TypeError as error:
            if (
                error.__traceback__ and error.__traceback__.tb_next
            ):  # raised inside, not by the call
                raise
            raise InputError(f"{self.title}.reset must take a random generator: {error}") from None
        return self._hashable(state, "reset")

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        result = self.environment.step(actions)
        try:
            state, rewards, terminated, truncated = result
            paid = inputs.rewards(rewards, self.n_players)
            ends = bool(float(terminated)), bool(float(truncated))  # a dict would always be true
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.title}.step({actions}) gave {result!r}, not "
                f"(state, rewards, terminated, truncated): {error}."
            ) from None
        if self.is_zero_sum and abs(sum(paid)) > 1e-12 * abs(paid[0]):
            raise InputError(f"{self.title} says that it is zero-sum, but paid {paid}.")
        return self._hashable(state, "step"), paid, *ends

    def legal(self, state: Hashable) -> tuple[tuple[int, ...], ...]:
        """The indices of each player's legal actions, in ascending order."""
        if not hasattr(self.environment, "legal_actions"):
            return self._all
        given = self.environment.legal_actions(state)
        try:
            pairs = zip(self._numbers, given, strict=True)
            legal = tuple(tuple(sorted({known[label] for label in each})) for known, each in pairs)
        except (KeyError, TypeError, ValueError):
            legal = ((),)
        if not all(legal):
            raise InputError(
                f"{self.title}.legal_actions({state!r}) gave {given!r}; "
                "each player needs at least one of its own actions."
            )
        return legal

    def _hashable(self, state: Any, method: str) -> Hashable:
        try:
            hash(state)
        except TypeError:
            raise InputError(
                f"{self.title}.{method} gave the state {state!r}, which is not hashable. "
                "Return a tuple, a string or a number."
            ) from None
        return state
