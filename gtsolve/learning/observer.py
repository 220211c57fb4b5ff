"""Which row stands for a state, for an agent that sees only part of it."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.learning.agent import Observe
from gtsolve.learning.layout import Layout
from gtsolve.learning.sources import States


class Observer:
    """Numbers the observations. States that look alike but differ in legal actions stay apart."""

    def __init__(self, observe: Observe, layout: Layout) -> None:
        self.observations: list[Hashable] = []
        """By row."""
        self._observe, self._layout = observe, layout
        self._rows: dict[tuple[Hashable, bytes], int] = {}

    def look_at(self, states: States) -> tuple[list[int], States | None]:
        """The row of each state, and the observations that need new rows, if any do."""
        first, rows, new = len(self.observations), [], []
        for offset, state in enumerate(states.labels):
            seen, legal = None, b""
            if not states.terminal[offset]:
                seen = self._observe(state, self._layout.owner)
                legal = self._layout.signature(states.legal, offset)
            try:
                rows.append(self._rows.setdefault((seen, legal), len(self.observations)))
            except TypeError:
                raise InputError(f"observe gave {seen!r}, which is not hashable.") from None
            if rows[-1] == len(self.observations):
                self.observations.append(seen)
                new.append(offset)
        if not new:
            return rows, None
        masks = [mask[new] for mask in states.legal]
        return rows, States(first, self.observations[first:], masks, states.terminal[new])

    def reopen(self, observations: Sequence[Hashable], legal: Sequence[NDArray[np.bool_]]) -> None:
        """Take over the rows of a stored run."""
        self.observations[:] = observations
        for row, seen in enumerate(observations):
            self._rows[seen, self._layout.signature(legal, row)] = row
