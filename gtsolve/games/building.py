"""Flattening dense arrays into sparse dynamics."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.dynamics import END, Dynamics, offsets
from gtsolve.limits import require_memory

Mask = NDArray[np.bool_]

_MOST_PLAYERS = 62  # NumPy takes 64 axes


def state_mask(given: Any, states: int) -> Mask:
    """A boolean for each state, from booleans or from a list of indices."""
    mask = np.zeros(states, bool)
    chosen = np.array(list(given) if isinstance(given, set) else [] if given is None else given)
    # As indices, a 0 or 1 for every state would repeat themselves or name all the states.
    if chosen.shape == mask.shape and np.isin(chosen, (0, 1)).all():
        return chosen.astype(bool)
    if chosen.size:
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= states:
            raise InputError(
                f"terminal must give states by index, from 0 to {states - 1}: {given!r}."
            )
        mask[chosen] = True
    return mask


def legal_cells(legal: Sequence[Mask]) -> Mask:
    """Which entries of `[state, a1, ..., an]` are cells. C order over them is the cells' order."""
    if len(legal) > _MOST_PLAYERS:
        raise InputError(f"This takes at most {_MOST_PLAYERS} players, not {len(legal)}.")
    entries = len(legal[0]) * prod(mask.shape[1] for mask in legal)
    require_memory(20 * entries, f"A table of {entries:,} joint actions, legal or not,")
    cells = legal[0]
    for mask in legal[1:]:
        cells = cells[..., None] & mask.reshape(len(mask), *[1] * (cells.ndim - 1), -1)
    return cells


def from_arrays(
    rewards: Any, transitions: Any, legal: Sequence[Any] | None, terminal: Any
) -> tuple[Dynamics, list[Mask], Mask]:
    """The dynamics, the legal actions and the terminal states of a game in dense arrays."""
    rewards = inputs.numbers(rewards, "rewards")
    transitions = inputs.numbers(transitions, "transitions")
    states, shape = _sizes(rewards.shape, transitions.shape)
    ends = state_mask(terminal, states)
    expected = [(states, size) for size in shape]
    masks = [np.ones(size, bool) for size in expected]
    if legal is not None:
        given = legal if isinstance(legal, Iterable) else []
        masks = [inputs.numbers(mask, "legal") != 0 for mask in given]
        if [mask.shape for mask in masks] != expected:
            raise InputError(f"legal needs booleans for each player, of shapes {expected}.")
    for mask in masks:
        mask[ends] = np.arange(mask.shape[1]) == 0

    cells, outcomes = legal_cells(masks), np.count_nonzero(transitions)
    size = 9 * transitions.size + outcomes * (32 + 8 * len(shape)) + rewards.nbytes
    require_memory(size, f"A game of {outcomes:,} transitions")
    is_terminal = ends[np.nonzero(cells)[0]]
    chances = transitions[cells]
    chances[is_terminal] = 0
    kept = chances != 0
    kept[~kept.any(axis=1), 0] = True  # so that an empty row is reported by its sum
    cell, after = np.nonzero(kept)
    payoffs = np.moveaxis(rewards, 1, -1)[cells]
    payoffs = payoffs[cell] if payoffs.ndim == 2 else payoffs[cell, after]
    probability, over = chances[kept], is_terminal[cell]
    after[over], probability[over], payoffs[over] = END, 1, 0
    return (
        Dynamics(offsets(kept.sum(axis=1)), after.astype(np.int32), probability, payoffs),
        masks,
        ends,
    )


def _sizes(rewards: tuple[int, ...], transitions: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    if len(transitions) < 3 or transitions[0] != transitions[-1]:
        raise InputError(
            f"transitions has shape {transitions}, but needs (states, a1, ..., an, states)."
        )
    states, shape = transitions[0], transitions[1:-1]
    expected = (states, len(shape), *shape)
    if rewards not in (expected, (*expected, states)):
        raise InputError(
            f"rewards has shape {rewards}, but transitions of shape {transitions} "
            f"need (states, players, a1, ..., an) = {expected}."
        )
    return states, shape
