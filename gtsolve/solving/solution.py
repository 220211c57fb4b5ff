"""The checked answer to a matrix game."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.games import StageGame

_HEADLINES = {
    "nash": "Nash equilibrium",
    "security": "Security strategies (not an equilibrium; a value is what the player can ensure)",
    "correlated": "Correlated equilibrium",
    "coarse": "Coarse correlated equilibrium",
    None: "Strategies (no equilibrium is claimed)",
}


@dataclass(eq=False, repr=False)
class Solution(text.Printable):
    """Strategies for a stage game. The numbers are floats, or Fractions where they are exact."""

    game: StageGame
    strategies: tuple[NDArray[Any], ...]
    values: NDArray[Any]
    regret: Any
    """The most that a player gains by a deviation that the concept allows, in payoff units."""
    solver: str
    """The solver that gave this answer, which is a fallback if the one asked for failed."""
    concept: str | None
    """What was checked: "nash", "security", "correlated", "coarse", or None for no claim."""
    correlation: NDArray[Any] | None = None
    """The distribution over joint actions, unless the players mix independently."""

    @property
    def joint(self) -> NDArray[Any]:
        """The probability of each joint action, of shape (a1, ..., an)."""
        if self.correlation is not None:
            return self.correlation
        return reduce(np.multiply.outer, self.strategies)

    def _headline(self) -> str:
        return f"{_HEADLINES[self.concept]} by {self.solver}, regret {float(self.regret):.3g}"

    def _rows(self) -> list[Sequence[Any]]:
        game = self.game
        mixtures = map(text.mixture, game.actions, self.strategies)
        rows: list[Sequence[Any]] = [("player", "value", "strategy")]
        rows += zip(game.players, text.denoised(self.values, np.abs(game.payoffs).max()), mixtures)
        if self.correlation is not None:
            profiles = (
                f"({', '.join(str(labels[action]) for labels, action in zip(game.actions, cell))})"
                for cell in np.ndindex(game.shape)
            )
            rows.append(("together", "", text.mixture(profiles, self.correlation.flat)))
        return rows
