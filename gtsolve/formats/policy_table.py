"""A policy as a labelled table."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats import labels
from gtsolve.formats.numerals import spell
from gtsolve.formats.sheet import Number
from gtsolve.formats.table import player_columns
from gtsolve.games import Policy, StageGame, StochasticGame, as_stochastic
from gtsolve.native import Floats


def rows(policy: Policy, game: StageGame | StochasticGame | None) -> Iterator[Sequence[str]]:
    """A row for each state, and for each step if the policy depends on time."""
    if game is not None:
        policy = Policy.of(game, policy)
    if policy.joint is None:
        names = labels.spelled_actions(policy.players, policy.actions)
        players = labels.spelled(policy.players, "players")
        header = [f"{player}: {action}" for player, each in zip(players, names) for action in each]
        chances = np.concatenate(policy.strategies, axis=-1)
    else:
        header = [*player_columns(policy.players, "a"), "probability"]
        chances = policy.joint
    yield ["step", "state", *header] if policy.horizon else ["state", *header]
    states = labels.spelled(policy.states, "states")
    for step, now in enumerate(chances if policy.horizon else [chances]):
        when = [Number(step)] if policy.horizon else []
        if policy.joint is None:
            lines = ([state, *_numbers(each)] for state, each in zip(states, now))
        else:
            cells = zip(_cells(policy, game, states), _numbers(now))
            lines = ([*cell, chance] for cell, chance in cells if chance != "0")
        yield from (when + line for line in lines)


def _numbers(chances: Floats) -> list[str]:
    return [Number(spell(chance)) for chance in chances.tolist()]


def _cells(
    policy: Policy, game: StageGame | StochasticGame | None, states: list[str]
) -> Iterator[tuple[str, ...]]:
    """The state and the joint action of each entry of a joint distribution."""
    actions = labels.spelled_actions(policy.players, policy.actions)
    if game is None:
        size = len(states) * np.prod(list(map(len, actions)))
        if policy.joint is not None and policy.joint.shape[-1] != size:
            raise InputError(
                "The legal actions of this correlated policy differ by state. "
                "Pass its game too: write(policy, path, game=game)."
            )
        yield from product(states, *actions)
        return
    legal = as_stochastic(game).legal
    for index, state in enumerate(states):
        choices = (np.array(names, object)[mask[index]] for names, mask in zip(actions, legal))
        yield from product([state], *choices)
