"""A stage game with any number of players, as a row for each action profile."""

import numpy as np

from gtsolve.formats import labels, numerals
from gtsolve.formats.pages import Column, Page
from gtsolve.formats.table import Table, player_columns, profiles
from gtsolve.games import StageGame


def game(table: Table, mark: str | None) -> StageGame:
    numbers = table.numbers(table.payoff_columns, mark, exact=True)
    actions, _, cells = profiles(table, np.zeros(len(numbers), np.int64))
    payoffs = np.empty_like(numbers)
    payoffs[cells] = numbers
    payoffs = payoffs.T.reshape(len(actions), *map(len, actions))
    return StageGame(payoffs, players=table.players, actions=actions, title=table.title)


def page(game: StageGame) -> Page:
    actions = labels.spelled_actions(game.players, game.actions)
    played = np.indices(game.shape).reshape(game.n_players, -1)
    paid = Column.of_numbers(numerals.payoffs_of(game).reshape(game.n_players, -1).T)
    return [player_columns(game.players, "a", "u")], [*map(Column, actions, played), paid]
