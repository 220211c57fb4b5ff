"""How a game on a grid looks."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]
"""(row, column), with row 0 on top."""


@dataclass(frozen=True, eq=False)
class Board:
    """What is needed to draw a state or a policy. It has no bearing on the rules."""

    shape: tuple[int, int]
    positions: NDArray[np.integer]
    """Each player's cell in each state, as `[state, player, (row, column)]`."""
    moves: Mapping[Hashable, Cell]
    """The step that each action's label stands for."""
    marks: Mapping[Cell, str] = field(default_factory=dict)
    """"wall", "pit", "barrier", "goal", or "goal 0" for player 0's. A mark may lie just outside."""
    holder: NDArray[np.integer] | None = None
    """Who has the ball in each state, in a game that has one."""
