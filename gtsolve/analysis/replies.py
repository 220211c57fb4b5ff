"""Best responses to a profile of strategies, and what they would gain."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis.payoffs import pure_strategy, require_stage_game
from gtsolve.errors import InputError, unknown
from gtsolve.games import StageGame, inputs
from gtsolve.games.inputs import Labels
from gtsolve.games.stage import to_fractions


def best_responses(game: StageGame, profile: Sequence[Any]) -> list[Labels]:
    """For each player, the labels of the actions that do best against the others' strategies.

    `profile` has, for each player, an action's label or a probability for each action.

    >>> best_responses(StageGame.zero_sum([[1, -1], [-1, 1]]), [0, [0.5, 0.5]])
    [(0, 1), (1,)]
    """
    earnings = _earnings(game, _strategies(game, profile))
    return [
        tuple(labels[action] for action in np.flatnonzero(earned == earned.max()))
        for labels, earned in zip(game.actions, earnings)
    ]


def regrets(game: StageGame, profile: Sequence[Any]) -> list[Fraction]:
    """What each player gains by a best response to `profile`. All are 0 in a Nash equilibrium."""
    strategies = _strategies(game, profile)
    earnings = _earnings(game, strategies)
    return [earned.max() - earned @ strategy for earned, strategy in zip(earnings, strategies)]


def _earnings(game: StageGame, strategies: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """By player and action, the expected payoff against the others' strategies."""
    earnings = []
    for player, table in enumerate(game.exact):
        table = np.moveaxis(table, player, 0)
        for strategy in reversed(strategies[:player] + strategies[player + 1 :]):
            played = np.flatnonzero(strategy)
            table = table[..., played] @ strategy[played]
        earnings.append(table)
    return earnings


def _strategies(game: StageGame, profile: Any) -> list[NDArray[Any]]:
    require_stage_game(game)
    is_list = isinstance(profile, Sequence) or np.ndim(profile) > 0
    if not is_list or len(profile) != game.n_players:
        raise InputError(f"Give a list of {game.n_players} strategies, one for each player.")
    return list(map(_strategy, profile, game.actions, game.players))


def _strategy(given: Any, labels: Labels, player: str) -> NDArray[Any]:
    if isinstance(given, Hashable) and given in labels:
        return pure_strategy(labels.index(given), len(labels))
    if not isinstance(given, list | tuple | np.ndarray):
        raise unknown(f"action of {player}:", given, labels)
    name = f"The strategy of {player}"
    if inputs.numbers(given, name).shape != (len(labels),):
        raise InputError(f"{name} needs a probability for each of {len(labels)} actions.")
    inputs.distributions(given, name)
    chances = to_fractions(np.array(given, dtype=object))
    return chances / chances.sum()
