"""A policy as a labelled table."""

from math import prod

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats import labels
from gtsolve.formats.pages import Column, Page
from gtsolve.formats.readers import Game
from gtsolve.formats.table import player_columns, profile_columns
from gtsolve.games import Policy, as_stochastic
from gtsolve.native import Bools


def page(policy: Policy, game: Game | None) -> Page:
    """A row for each state, and for each step if the policy depends on time."""
    if game is not None:
        policy = Policy.of(game, policy)
    states = labels.spelled(policy.states, "states")
    actions = labels.spelled_actions(policy.players, policy.actions)
    if policy.joint is None:
        players = labels.spelled(policy.players, "players")
        header = [f"{name}: {action}" for name, each in zip(players, actions) for action in each]
        keys = [Column(states, np.arange(len(states)))]
        chances = np.concatenate(policy.strategies, axis=-1).reshape(-1, len(header))
    else:
        header = [*player_columns(policy.players, "a"), "probability"]
        keys = profile_columns(states, actions, _legal(policy, game, policy.joint.shape[-1]))
        chances = policy.joint.reshape(-1, 1)
    played = np.flatnonzero(chances.any(axis=1))
    steps, rows = np.divmod(played, len(keys[0].codes))
    body = [
        *(Column(cells, codes[rows]) for cells, codes in keys),
        Column.of_numbers(chances[played]),
    ]
    if policy.horizon:
        return [["step", "state", *header]], [Column.of_numbers(steps.astype(float)), *body]
    return [["state", *header]], body


def _legal(policy: Policy, game: Game | None, cells: int) -> list[Bools]:
    if game is not None:
        return list(as_stochastic(game).legal)
    if cells != len(policy.states) * prod(map(len, policy.actions)):
        raise InputError(
            "The legal actions of this correlated policy differ by state. "
            "Pass its game too: write(policy, path, game=game)."
        )
    return [np.ones((len(policy.states), len(each)), bool) for each in policy.actions]
