"""Games drawn at random from a seed."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve import text
from gtsolve.games import Dynamics
from gtsolve.games.inputs import whole_number
from gtsolve.limits import require_memory

_MOST_PLAYERS = 31  # parts of NumPy take no more than 32 axes


def random_game(
    players: int = 2,
    states: int = 10,
    actions: int | Sequence[int] = 3,
    branching: int = 5,
    zero_sum: bool = False,
    ragged: bool = False,
    levels: int | None = None,
    discount: float = 0.9,
    seed: int = 0,
) -> gt.StochasticGame:
    """A stochastic game with random rewards and transitions.

    Parameters
    ----------
    actions: one number for all players, or one for each.
    branching: how many distinct states a joint action may lead to; all, if there are fewer.
    zero_sum: whether the last player pays what the others earn.
    ragged: whether a player has a random number of its actions in each state.
    levels: draw rewards from 0, ..., levels - 1, which makes ties, rather than from [0, 1).
    """
    shape, states = _shape(players, actions), whole_number(states, "states")
    branching = min(whole_number(branching, "branching"), states)
    size = states * prod(shape) * (24 + branching * (20 + 8 * players) + 8 * players)
    require_memory(size, f"A random game of {text.count(states, 'state')} and {shape} actions")
    rng = np.random.default_rng(whole_number(seed, "seed", 0))
    counts = [rng.integers(1 if ragged else most, most + 1, states) for most in shape]
    cells = int(np.prod(counts, axis=0).sum())
    rewards = _payoffs(rng, len(shape), (cells,), zero_sum, levels).T.repeat(branching, axis=0)
    chances = rng.standard_exponential((cells, branching))
    chances /= chances.sum(axis=1, keepdims=True)
    after = _distinct(rng, states, chances.shape)
    return gt.StochasticGame(
        Dynamics(np.arange(cells + 1) * branching, after.ravel(), chances.ravel(), rewards),
        [np.arange(most) < count[:, None] for most, count in zip(shape, counts)],
        discount=discount,
        title=f"Random game (seed {seed})",
    )


def random_stage_game(
    players: int = 2,
    actions: int | Sequence[int] = 3,
    zero_sum: bool = False,
    levels: int | None = None,
    seed: int = 0,
) -> gt.StageGame:
    """A game in normal form with random payoffs. The options are those of `random_game`."""
    shape = _shape(players, actions)
    require_memory(24 * players * prod(shape), f"A random game of {shape} actions")
    rng = np.random.default_rng(whole_number(seed, "seed", 0))
    payoffs = _payoffs(rng, len(shape), shape, zero_sum, levels)
    return gt.StageGame(payoffs, title=f"Random game (seed {seed})")


def _shape(players: int, actions: int | Sequence[int]) -> tuple[int, ...]:
    players = whole_number(players, "players")
    if players > _MOST_PLAYERS:
        raise gt.InputError(f"A random game has at most {_MOST_PLAYERS} players, not {players}.")
    sizes = actions if isinstance(actions, Sequence) else [actions] * players
    if len(sizes) != players:
        raise gt.InputError(f"actions needs one number, or {players} of them, not {actions!r}.")
    return tuple(whole_number(size, "actions") for size in sizes)


def _payoffs(
    rng: np.random.Generator,
    players: int,
    shape: tuple[int, ...],
    zero_sum: bool,
    levels: int | None,
) -> NDArray[np.float64]:
    payoffs = rng.random((players, *shape))
    if levels is not None:
        payoffs = np.floor(payoffs * whole_number(levels, "levels"))
    if zero_sum:
        if players == 1:
            raise gt.InputError("A zero-sum game needs at least 2 players.")
        payoffs[-1] = 0 - payoffs[:-1].sum(axis=0)
    return payoffs


def _distinct(rng: np.random.Generator, states: int, shape: tuple[int, ...]) -> NDArray[np.int32]:
    """Rows of states without repeats, in time that does not depend on the number of states."""
    rows, length = shape
    chosen = rng.integers(states - length + 1, size=shape, dtype=np.int32)
    chosen.sort(axis=1)
    chosen += np.arange(length, dtype=np.int32)
    # Turning each row by a random amount makes every state equally likely.
    chosen += rng.integers(states, size=(rows, 1), dtype=np.int32) - states
    chosen %= states
    return chosen


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [
        gt.Recipe("random-game", random_game),
        gt.Recipe("random-stage-game", random_stage_game),
    ]
