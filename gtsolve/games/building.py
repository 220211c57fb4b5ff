"""Flattening dense arrays, or a game's rules, into sparse dynamics."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.dynamics import END, Dynamics, offsets
from gtsolve.games.states import require_state
from gtsolve.limits import require_memory

Step = Callable[[Any, tuple[Any, ...]], Iterable[tuple[Any, Any, Any]]]
Mask = NDArray[np.bool_]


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

    cells = legal_cells(masks)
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


def explore(
    start: Any, actions: Any, step: Step, terminal: Callable[[Any], bool] | None, max_states: int
) -> dict[str, Any]:
    """The arguments of a `StochasticGame`, found breadth-first from the start states."""
    if not isinstance(start, Mapping):
        given = start if isinstance(start, list | set | range) else [start]
        starts = inputs.labels(given, None, "start states")
        start = dict.fromkeys(starts, 1 / len(starts))
    weights = inputs.distributions(list(start.values()), "start")
    if not callable(step) or not (terminal is None or callable(terminal)):
        raise InputError("step, and terminal if it is given, must be functions.")
    search = _Search(step, inputs.whole_number(max_states, "max_states"))
    for state in start:
        require_state(state)
        search.index(state)
    for state in search.states:  # the list grows as states are found
        if terminal is not None and terminal(state):
            search.choices.append(None)
        else:
            search.expand(state, actions(state) if callable(actions) else actions)
    return search.result() | {"start": np.pad(weights, (0, len(search.states) - len(weights)))}


class _Search:
    """The states found so far, and the outcomes of those that are expanded."""

    def __init__(self, step: Step, max_states: int) -> None:
        self.step, self.max_states = step, max_states
        self.states: list[Hashable] = []
        self.indices: dict[Hashable, int] = {}
        self.labels: list[dict[Hashable, int]] = []
        self.choices: list[list[list[int]] | None] = []
        self.sizes, self.after = array("q"), array("i")
        self.chances, self.rewards = array("d"), array("d")

    def index(self, state: Hashable) -> int:
        if state not in self.indices:
            if len(self.states) >= self.max_states:
                raise InputError(
                    f"The game has more than {self.max_states:,} states; the last found is "
                    f"{state!r}. If it is finite, raise max_states."
                )
            self.indices[state] = len(self.states)
            self.states.append(state)
        return self.indices[state]

    def expand(self, state: Hashable, actions: Any) -> None:
        if not isinstance(actions, Sequence) or not actions:
            raise InputError(f"State {state!r} needs a list of actions for each player.")
        self.labels = self.labels or [{} for _ in actions]
        if len(actions) != len(self.labels):
            raise InputError(f"State {state!r} has {len(actions)} players, not {len(self.labels)}.")
        choices, ordered = [], []
        for known, given in zip(self.labels, actions):
            legal = inputs.labels(given, None, f"actions in state {state!r}")
            numbered = {known.setdefault(label, len(known)): label for label in legal}
            choices.append(sorted(numbered))
            ordered.append([numbered[number] for number in choices[-1]])
        self.choices.append(choices)
        cells = prod(map(len, choices))
        require_memory(
            (20 + 8 * len(choices)) * (len(self.after) + cells),
            f"A game with over {len(self.sizes) + cells:,} joint actions",
        )
        for joint in product(*ordered):
            self._add_cell(state, joint)

    def _add_cell(self, state: Hashable, joint: tuple[Hashable, ...]) -> None:
        outcomes = self.step(state, joint)
        outcomes = list(outcomes) if isinstance(outcomes, Iterable) else outcomes
        merged: dict[tuple[int, tuple[float, ...]], float] = {}
        try:
            for chance, after, rewards in outcomes:
                paid = inputs.rewards(rewards, len(joint))
                if not 0 <= chance < np.inf:
                    raise ValueError("it needs no negative probability")
                if chance:
                    key = (END if after is None else self.index(after), paid)
                    merged[key] = merged.get(key, 0.0) + float(chance)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(
                f"step({state!r}, {joint}) gave {outcomes!r}, not a list of "
                f"(probability, next_state, rewards): {error}."
            ) from None
        self.sizes.append(len(merged))
        for (after, paid), chance in merged.items():
            self.after.append(after)
            self.chances.append(chance)
            self.rewards.extend(paid)

    def result(self) -> dict[str, Any]:
        if not self.labels:
            raise InputError("Every state is terminal, so there is nothing to play.")
        legal = [np.zeros((len(self.states), len(known)), bool) for known in self.labels]
        for state, choices in enumerate(self.choices):
            for mask, chosen in zip(legal, choices or [[0]] * len(legal)):
                mask[state, chosen] = True
        terminal = np.array([choices is None for choices in self.choices])
        # Each terminal state's one cell goes between the cells of the states around it.
        cells = np.prod([mask.sum(axis=1) for mask in legal], axis=0)
        at_cell = offsets(cells * ~terminal)[:-1][terminal]
        at = offsets(self.sizes)[at_cell]
        dynamics = Dynamics(
            offsets(np.insert(self.sizes, at_cell, 1)),
            np.insert(self.after, at, END),
            np.insert(self.chances, at, 1),
            np.insert(np.reshape(self.rewards, (-1, len(legal))), at, 0, axis=0),
        )
        labels = {"states": self.states, "actions": [list(known) for known in self.labels]}
        return {"dynamics": dynamics, "legal": legal, "terminal": terminal, **labels}
