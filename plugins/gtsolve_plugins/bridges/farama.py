"""What Gymnasium and PettingZoo share: spaces, observations, masks and seeds."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import gtsolve as gt
from gtsolve import text
from gtsolve.games import inputs

Actions = tuple[int, ...]

_MASK = "action_mask"
_SEEDS = 2**31


class Restricted(NamedTuple):
    """A state in which some action is ruled out.

    A learner keeps one set of actions for a state, and a key need not determine the masks.
    """

    key: Hashable
    legal: tuple[Actions, ...]
    """By player; empty for one who has left or has not yet joined."""


class Wrapped:
    """Another library's environment as a simulator. An action's label is its number there."""

    def __init__(self, environment: Any, title: str, spaces: Sequence[Any], discount: Any) -> None:
        self.environment, self.title, self.discount = environment, title, discount
        self.actions = tuple(action_labels(space, title) for space in spaces)
        inputs.discounts(discount, len(spaces))

    def legal_actions(self, state: Hashable) -> tuple[Actions, ...]:
        """A player who is absent has one action, which is never sent."""
        if not isinstance(state, Restricted):
            return self.actions
        return tuple(legal or labels[:1] for legal, labels in zip(state.legal, self.actions))

    def state(self, key: Any, legal: tuple[Actions, ...]) -> Hashable:
        return hashable(key) if legal == self.actions else Restricted(hashable(key), legal)

    def allowed(self, player: int, observation: Any, info: Mapping[str, Any]) -> Actions:
        """The actions that the observation's mask allows, or else the info's."""
        labels = self.actions[player]
        has_mask = isinstance(observation, Mapping) and _MASK in observation
        mask = observation[_MASK] if has_mask else info.get(_MASK)
        if mask is None:
            return labels
        if np.shape(mask) != (len(labels),):
            raise gt.InputError(f"{self.title} gave the mask {mask!r} for {len(labels)} actions.")
        # Under a mask of zeros, Gymnasium's spaces play their first action too.
        return tuple(label for label, legal in zip(labels, mask) if legal) or labels[:1]

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Many environments copy themselves by starting anew, and lose what was set since."""
        attributes = vars(self.environment.unwrapped).items()
        return vars(self), {name: each for name, each in attributes if np.isscalar(each)}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        own, settings = state
        vars(self).update(own)
        vars(self.environment.unwrapped).update(settings)

    def __repr__(self) -> str:
        shape = "x".join(str(len(labels)) for labels in self.actions)
        return f"{text.show(self.title)}: a simulator, {shape} actions, discount {self.discount}"


def action_labels(space: Any, title: str) -> Actions:
    from gymnasium.spaces import Discrete

    if not isinstance(space, Discrete):
        raise gt.InputError(f"{title} has the action space {space}, and only Discrete will do.")
    return tuple(range(space.start, space.start + space.n))


def hashable(observation: Any) -> Hashable:
    """An observation as plain numbers and tuples, without its mask. Arrays are flattened."""
    if isinstance(observation, np.ndarray | np.generic):
        return tuple(observation.ravel().tolist()) if observation.ndim else observation.item()
    if isinstance(observation, Mapping):
        names = sorted(observation.keys() - {_MASK}, key=str)
        if names == ["observation"]:
            return hashable(observation["observation"])
        return tuple((name, hashable(observation[name])) for name in names)
    if isinstance(observation, tuple | list):
        return tuple(map(hashable, observation))
    return observation


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(_SEEDS))
