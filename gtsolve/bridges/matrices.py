"""Stage games to and from nashpy and QuantEcon. Neither library keeps labels."""

from typing import Any

import numpy as np

from gtsolve.bridges.extras import require
from gtsolve.errors import InputError, require_kind
from gtsolve.games import StageGame


def to_nashpy(game: StageGame) -> Any:
    """A two-player game as a `nashpy.Game`."""
    import nashpy

    require_kind(game, StageGame)
    if game.n_players != 2:
        raise InputError(f"nashpy's games have 2 players, not {game.n_players}.")
    return nashpy.Game(*game.payoffs.copy())


def from_nashpy(game: Any, **labels: Any) -> StageGame:
    """A `nashpy.Game` as a `StageGame`, with any `players`, `actions` and `title`."""
    import nashpy

    require_kind(game, nashpy.Game)
    return StageGame(game.payoff_matrices, **labels)


def to_quantecon(game: StageGame) -> Any:
    """A game as a `quantecon.game_theory.NormalFormGame`."""
    theory = require("quantecon.game_theory", "quantecon")
    require_kind(game, StageGame)
    # A player's own action comes first, and the others follow in cyclic order.
    axes = np.arange(game.n_players)
    tables = [each.transpose(np.roll(axes, -player)) for player, each in enumerate(game.payoffs)]
    return theory.NormalFormGame([theory.Player(table.copy()) for table in tables])


def from_quantecon(game: Any, **labels: Any) -> StageGame:
    """A `NormalFormGame` as a `StageGame`, with any `players`, `actions` and `title`."""
    require_kind(game, require("quantecon.game_theory", "quantecon").NormalFormGame)
    return StageGame(np.moveaxis(game.payoff_profile_array, -1, 0), **labels)
