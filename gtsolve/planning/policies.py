"""The forms in which a policy can be given, and its probability for each cell."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from gtsolve.games import Policy, StochasticGame
from gtsolve.games.building import legal_cells
from gtsolve.games.choices import as_strategy
from gtsolve.native import Cube, Floats, IntMatrix, Ints, Matrix, compiled
from gtsolve.planning.process import Blend
from gtsolve.solving import Solution

Rule = Callable[[Hashable, int], Any]


def as_policy(game: StochasticGame, policy: Any) -> Policy:
    """A checked `Policy` from one, or from arrays, a function, a `Solution`, a `Plan` or a run."""
    if isinstance(getattr(policy, "policy", None), Policy):
        policy = policy.policy
    if isinstance(policy, Solution):
        fitted = Policy.of(game, list(policy.strategies))
        if policy.correlation is None:
            return fitted
        everywhere = np.broadcast_to(policy.correlation.astype(float), (game.n_states, *game.shape))
        joint = everywhere[legal_cells(game.legal)]
        joint[game.cell_start[:-1][game.terminal]] = 1
        return Policy.of(game, fitted, joint=joint, coarse=policy.concept == "coarse")
    if callable(policy):
        policy = [tabulated(game, policy, player) for player in range(game.n_players)]
    return Policy.of(game, policy)


def tabulated(game: StochasticGame, rule: Rule, player: int) -> Matrix:
    """Ask `rule(state, player)` in every state for a label, or probabilities in a list or dict."""
    strategy = np.zeros(game.legal[player].shape)
    for index in np.flatnonzero(~game.terminal).tolist():
        state = game.states[index]
        name = f"policy({state!r}, {player})"
        strategy[index] = as_strategy(rule(state, player), game.actions[player], name)
    return strategy


def play_of(game: StochasticGame, policy: Policy, step: int = 0) -> Blend:
    """The cells that the policy plays in each state, with their probabilities."""
    now = step if policy.horizon else ...
    if policy.joint is None:
        return independent_play(game, packed(game, [each[now] for each in policy.strategies]))
    used = np.flatnonzero(policy.joint[now])
    starts, chances = used.searchsorted(game.cell_start), policy.joint[now][used]
    chances /= np.repeat(np.add.reduceat(chances, starts[:-1]), np.diff(starts))
    return Blend(np.arange(len(starts)), starts, used, chances)


def packed(game: StochasticGame, strategies: Sequence[Matrix]) -> Cube:
    """Strategies as solvers hold them: by state, player and rank among the legal actions."""
    result = np.zeros((game.n_states, game.n_players, max(game.shape)))
    for player, (strategy, legal) in enumerate(zip(strategies, game.legal)):
        result[:, player][_ranks(game, player, result.shape[2])] = strategy[legal]
    return result


def unpacked(game: StochasticGame, strategies: Iterable[Matrix]) -> list[Matrix]:
    """The reverse of `packed`, given each player's part of it."""
    result = [np.zeros(legal.shape) for legal in game.legal]
    for player, (strategy, legal) in enumerate(zip(strategies, game.legal)):
        result[player][legal] = strategy[_ranks(game, player, strategy.shape[1])]
    return result


def independent_play(game: StochasticGame, strategies: Cube) -> Blend:
    """`play_of` for `packed` strategies."""
    starts = np.zeros(game.n_states + 1, np.int64)
    cells, chances = np.empty(game.n_cells, np.int64), np.empty(game.n_cells)
    _multiply(game.cell_start, game.action_counts, strategies, starts, cells, chances)
    return Blend(np.arange(len(starts)), starts, cells[: starts[-1]], chances[: starts[-1]])


def _ranks(game: StochasticGame, player: int, width: int) -> np.ndarray:
    return np.arange(width) < game.action_counts[:, player, None]


@compiled
def _multiply(
    cell_start: Ints,
    action_counts: IntMatrix,
    strategies: Cube,
    starts: Ints,
    cells: Ints,
    chances: Floats,
) -> None:
    """Extend each state's list of partial joint actions by one player at a time, from its end."""
    for state in range(len(action_counts)):
        first, size = starts[state], 1
        cells[first], chances[first] = 0, 1.0
        for player in range(action_counts.shape[1]):
            count, support = action_counts[state, player], 0
            for action in range(count):
                support += strategies[state, player, action] > 0
            for partial in range(size - 1, -1, -1):
                cell, chance = cells[first + partial], chances[first + partial]
                place = first + partial * support
                for action in range(count):
                    own = strategies[state, player, action]
                    if own > 0:
                        cells[place], chances[place] = cell * count + action, chance * own
                        place += 1
            size *= support
        for place in range(first, first + size):
            cells[place] += cell_start[state]
        starts[state + 1] = first + size
