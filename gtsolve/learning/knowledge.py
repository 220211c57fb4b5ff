"""What an agent has learned, in a form that it can take to another run or another game."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games.inputs import Labels
from gtsolve.solving import View
from gtsolve.solving.rows import Rows
from gtsolve.solving.table import BY_CELL, BY_ROW

Key = tuple[Hashable, tuple[Labels, ...]]
"""An observation, and the labels of the legal actions that the view shows, own actions first."""


@dataclass(frozen=True, eq=False, repr=False)
class Knowledge:
    """A copy of a table's arrays, with a key for each row."""

    solver: str
    view: View
    steps: int
    keys: Sequence[Key]
    arrays: dict[str, NDArray[Any]]
    player: int | None = None
    """Whose payoffs these are, if they mean nothing in another seat."""

    @cached_property
    def row_of(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def require_seat(self, player: int) -> None:
        if self.player not in (None, player):
            raise InputError(
                f"An agent that learned as player {self.player} cannot play as player {player}, "
                "unless it was trained with an observe function that suits both."
            )

    def for_opponent(self) -> Self:
        """The same zero-sum table as the other player sees it."""
        old = self.arrays
        cells = np.diff(old["cell_start"])
        first = np.repeat(old["cell_start"][:-1], cells)
        mine, theirs = np.repeat(old["actions"], cells, axis=0).T
        their_action, my_action = np.divmod(np.arange(len(first)) - first, mine)
        transposed = first + my_action * theirs + their_action
        new = {name: old[name][:, ::-1] for name in ("actions", "pure", "strategies")}
        new |= {"payoffs": -old["payoffs"][transposed], "visits": old["visits"][transposed]}
        new |= {"values": -old["values"], "memory_start": np.zeros_like(old["memory_start"])}
        keys = [(observation, legal[::-1]) for observation, legal in self.keys]
        return replace(self, keys=keys, arrays=old | new, player=1)

    def including(self, older: "Knowledge | None") -> Self:
        """With the rows of `older` that are not here, which a run in between never came across."""
        kept = (
            [row for row, key in enumerate(older.keys) if key not in self.row_of] if older else []
        )
        if older is None or not kept:
            return self
        rows, arrays = np.array(kept), dict(self.arrays)
        for name in BY_ROW:
            if len(arrays[name]) and len(older.arrays[name]):
                arrays[name] = _stacked(arrays[name], older.arrays[name][rows])
        for name, starts, width in older._flat():
            added = older.arrays[name][_spans(older.arrays[starts], rows, width)]
            arrays[name] = np.concatenate([arrays[name], added])
        for starts in ("cell_start", "memory_start"):
            ends = arrays[starts][-1] + np.diff(older.arrays[starts])[rows].cumsum()
            arrays[starts] = np.concatenate([arrays[starts], ends])
        return replace(self, keys=[*self.keys, *(older.keys[row] for row in kept)], arrays=arrays)

    def teach(self, rows: Rows, targets: NDArray[np.int64], sources: NDArray[np.int64]) -> None:
        """Copy the rows `sources` into the rows `targets` of a table."""
        for name in BY_ROW:
            source, target = self.arrays[name], getattr(rows, name)
            if len(source) and len(target):
                common: Any = [
                    slice(min(sizes)) for sizes in zip(source.shape[1:], target.shape[1:])
                ]
                target[targets, *common] = source[sources, *common]
        for name, starts, width in self._flat():
            source = _spans(self.arrays[starts], sources, width)
            target = _spans(getattr(rows, starts), targets, width)
            if len(source) == len(target) and len(getattr(rows, name)):
                getattr(rows, name)[target] = self.arrays[name][source]
            elif name == "memory" and len(source) and len(target):
                raise InputError(f"The solver's memory is unlike that of {self.solver}.")

    def _flat(self) -> list[tuple[str, str, int]]:
        """Each flat array, the array of its rows' starts, and by what to multiply those."""
        flat = [(name, "cell_start", 1) for name in BY_CELL if len(self.arrays[name])]
        payees = self.arrays["values"].shape[1]
        return [*flat, ("payoffs", "cell_start", payees), ("memory", "memory_start", 1)]


def _stacked(upper: NDArray[Any], lower: NDArray[Any]) -> NDArray[Any]:
    """One array above the other, padded with zeros if one game had more actions."""
    width = np.maximum(upper.shape, lower.shape)[1:]
    padded = (np.pad(a, [(0, 0), *((0, n) for n in width - a.shape[1:])]) for a in (upper, lower))
    return np.concatenate(list(padded))


def _spans(starts: NDArray[np.int64], chosen: NDArray[np.int64], width: int) -> NDArray[Any]:
    """The flat indices of all that the `chosen` rows hold."""
    first, sizes = starts[chosen] * width, (starts[chosen + 1] - starts[chosen]) * width
    return np.repeat(first - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
