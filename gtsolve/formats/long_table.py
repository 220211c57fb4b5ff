"""A stage game with any number of players, as a row for each action profile."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from gtsolve.formats import labels
from gtsolve.formats.numerals import spell_payoffs
from gtsolve.formats.sheet import Number
from gtsolve.formats.table import Table, player_columns, profiles
from gtsolve.games import StageGame


def game(table: Table, mark: str | None) -> StageGame:
    payoffs = table.numbers(table.payoff_columns, mark, exact=True)
    actions, _, order = profiles(table, np.zeros(len(payoffs), np.int64))
    payoffs = payoffs[order].T.reshape(len(actions), *map(len, actions))
    return StageGame(payoffs, players=table.players, actions=actions, title=table.title)


def rows(game: StageGame) -> Iterator[Sequence[str]]:
    yield player_columns(game.players, "a", "u")
    actions = labels.spelled_actions(game.players, game.actions)
    payoffs = spell_payoffs(game).reshape(game.n_players, -1).tolist()
    for profile, paid in zip(product(*actions), zip(*payoffs)):
        yield [*profile, *map(Number, paid)]
