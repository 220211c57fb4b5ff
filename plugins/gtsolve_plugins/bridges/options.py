"""Checking the options that every bridge takes."""

from collections.abc import Mapping
from typing import Any

import gtsolve as gt


def check_options(game: Any, state_key: Any, passed_on: Mapping[str, Any]) -> None:
    """`passed_on` holds the options for the other library, which only a game's name can take."""
    if state_key is not None and not callable(state_key):
        raise gt.InputError(f"state_key must be a function, not {state_key!r}.")
    if passed_on and not isinstance(game, str):
        raise gt.InputError(f"The game is already made, so it takes no {', '.join(passed_on)}.")
