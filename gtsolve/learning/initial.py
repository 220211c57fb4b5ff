"""Filling new rows from an agent's `initial_q` and `policy`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import Policy, inputs
from gtsolve.games.choices import as_strategy, require_legal
from gtsolve.learning.agent import Agent
from gtsolve.learning.layout import Layout
from gtsolve.learning.sources import Source, States
from gtsolve.solving import View


def write_q(agent: Agent, layout: Layout, added: slice) -> None:
    given, players = agent.initial_q, len(layout.table.shape)
    if given.ndim == 0:
        layout.payoffs(added)[:] = given
        return
    shape = (added.stop - added.start, *layout.entry_shape)
    try:
        dense = np.broadcast_to(given, (players, *shape))
    except ValueError:
        raise InputError(
            f"initial_q has shape {given.shape}, which does not broadcast to {shape}, nor to "
            f"{(players, *shape)} with the players first. A simulator takes one state at a time."
        ) from None
    payees = slice(None) if layout.view == View.FULL else slice(layout.owner, layout.owner + 1)
    layout.write_q(added, dense[payees].swapaxes(0, 1))
    inputs.require_finite(layout.payoffs(added), "initial_q, flattened,")


def write_policy(agent: Agent, layout: Layout, players: range, source: Source, new: States) -> None:
    added, policy = slice(new.first, new.first + len(new.labels)), agent.policy
    if isinstance(policy, Policy):
        if policy.horizon is not None:
            raise InputError("An agent cannot play a policy that depends on the time.")
        if source.game is not None and agent.observe is None:
            policy = Policy.of(source.game, policy)
            if policy.joint is not None and layout.table.correlates:
                layout.table.rows.joint[: len(policy.joint)] = policy.joint
            for player in players:
                layout.write_strategies(added, player, policy.strategies[player])
            return
    for player in players:
        name, actions = f"The policy of {source.players[player]}", source.actions[player]
        legal = new.legal[player]
        dense = np.array(_strategies(policy, player, actions, new, name))
        dense[new.terminal] = legal[new.terminal]
        require_legal(dense, legal, name, new.labels, actions)
        layout.write_strategies(added, player, inputs.distributions(dense, name))


def _strategies(
    policy: Any, player: int, actions: inputs.Labels, new: States, name: str
) -> NDArray[np.float64]:
    shape = new.legal[player].shape
    if isinstance(policy, Policy | Mapping) or callable(policy):
        dense = np.zeros(shape)
        for row in np.flatnonzero(~new.terminal).tolist():
            choice = _choice(policy, new.labels[row], player, name)
            dense[row] = as_strategy(choice, actions, f"{name} in state {new.labels[row]!r}")
        return dense
    if isinstance(policy, list | np.ndarray) and (table := inputs.numbers(policy, name)).ndim > 1:
        if table.shape != shape:
            raise InputError(f"{name} has shape {table.shape}, but the game needs {shape}.")
        return table
    return np.broadcast_to(as_strategy(policy, actions, name), shape)


def _choice(policy: Any, state: Any, player: int, name: str) -> Any:
    if isinstance(policy, Policy):
        try:
            return policy.at(state)[player]
        except InputError:
            raise InputError(
                f"{name} says nothing about the state {state!r}. To play where training has not "
                "been, give the run or its agent, not its policy."
            ) from None
    if callable(policy):
        return policy(state, player)
    if state not in policy:
        raise InputError(f"{name} says nothing about the state {state!r}.")
    return policy[state]
