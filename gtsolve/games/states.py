"""The labels of a game's states."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError, unknown
from gtsolve.games import inputs


def state_labels(states: Any, size: int) -> Sequence[Hashable]:
    """`size` distinct labels. A 2-D integer array is read as tuples."""
    if states is None:
        return range(size)
    if isinstance(states, np.ndarray) and states.ndim == 2:
        in_order = states[np.lexsort(states.T)]
        repeats = (in_order[1:] == in_order[:-1]).all(axis=1).any()
        states = list(RowLabels(states)) if repeats else RowLabels(states)
    if isinstance(states, RowLabels | range) and len(states) == size:
        return states
    return inputs.labels(states, size, "states")


def state_index(rows: Mapping[Hashable, int], state: Hashable) -> int:
    try:
        return rows[state]
    except (KeyError, TypeError):
        raise unknown("state", state, islice(rows, 1000)) from None


def require_state(state: Hashable) -> None:
    if state is None:
        raise InputError("None cannot be a state: as a next state, it means that the game ends.")


class RowLabels(Sequence[Hashable]):
    """The rows of an integer array as tuples, so that a million states need no million objects."""

    def __init__(self, rows: NDArray[np.integer]) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self.rows[index]
        return RowLabels(rows) if isinstance(index, slice) else tuple(rows.tolist())

    def __iter__(self) -> Iterator[Hashable]:
        return map(tuple, self.rows.tolist())
