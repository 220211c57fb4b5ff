"""The ways in which users say what a player does in one state."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import inputs


def as_strategy(choice: Any, actions: inputs.Labels, name: str) -> NDArray[np.float64]:
    """A probability for each action, from a label, a dict of them by label, or a list of them."""
    if isinstance(choice, Hashable) and choice in actions:
        choice = {choice: 1}
    if isinstance(choice, Mapping):
        if strays := [label for label in choice if label not in actions]:
            raise InputError(f"{name} plays {strays[0]!r}, which is not among {actions}.")
        choice = [choice.get(label, 0) for label in actions]
    if not isinstance(choice, list | tuple | np.ndarray) or inputs.numbers(choice, name).shape != (
        len(actions),
    ):
        raise InputError(
            f"{name} is {choice!r}, neither one of the actions {actions} nor their probabilities."
        )
    return inputs.distributions(choice, name)


def require_legal(
    strategies: NDArray[np.float64],
    legal: NDArray[np.bool_],
    name: str,
    states: Sequence[Hashable],
    actions: inputs.Labels,
) -> None:
    if (stray := (strategies != 0) & ~legal).any():
        state, action = np.argwhere(stray)[0][-2:]
        raise InputError(
            f"{name} plays {actions[action]!r} in state {states[state]!r}, where it is not legal."
        )
