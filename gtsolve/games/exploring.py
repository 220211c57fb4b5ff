"""Finding a game's states and sparse dynamics from its rules."""

import sys
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, islice, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.dynamics import END, Dynamics, offsets
from gtsolve.games.states import require_state
from gtsolve.limits import require_memory

Step = Callable[[Any, tuple[Any, ...]], Iterable[tuple[Any, Any, Any]]]

_MOST_OUTCOMES = 10**6  # of one joint action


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
    menu = None
    for state in search.states:  # the list grows as states are found
        if terminal is not None and terminal(state):
            search.choices.append(None)
            continue
        if menu is None or callable(actions):
            menu = search.menu(state, actions(state) if callable(actions) else actions)
        search.expand(state, menu)
    return search.result() | {"start": np.pad(weights, (0, len(search.states) - len(weights)))}


class _Menu(NamedTuple):
    """Each player's legal actions in a state, in the game's order."""

    numbers: list[list[int]]
    labels: list[list[Hashable]]
    cells: int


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
        self.state_bytes, self.allowed_bytes = 0, 0.0

    def index(self, state: Hashable) -> int:
        index = self.indices.setdefault(state, len(self.states))
        if index == len(self.states):
            if index >= self.max_states:
                raise InputError(
                    f"The game has more than {self.max_states:,} states; the last found is "
                    f"{state!r:.200}. If it is finite, raise max_states."
                )
            self.states.append(state)
            self.state_bytes += sys.getsizeof(state)
        return index

    def menu(self, state: Hashable, actions: Any) -> _Menu:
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
        return _Menu(choices, ordered, prod(map(len, choices)))

    def expand(self, state: Hashable, menu: _Menu) -> None:
        self.choices.append(menu.numbers)
        self._require_room(menu.cells)
        for joint in product(*menu.labels):
            self._add_cell(state, joint)

    def _require_room(self, cells: int) -> None:
        """Ask for as much memory again, which `result` needs, whenever the search has grown."""
        outcomes = (20 + 8 * len(self.labels)) * (len(self.after) + cells)
        size = outcomes + self.state_bytes + len(self.states) * sum(map(len, self.labels))
        if size > self.allowed_bytes:
            found = f"{text.count(len(self.states), 'state')} and {len(self.sizes) + cells:,} cells"
            self.allowed_bytes = 1.1 * size
            require_memory(self.allowed_bytes, f"A game that has reached {found}")

    def _add_cell(self, state: Hashable, joint: tuple[Hashable, ...]) -> None:
        outcomes = self.step(state, joint)
        if not isinstance(outcomes, list) and isinstance(outcomes, Iterable):
            outcomes = list(islice(outcomes, _MOST_OUTCOMES + 1))
            if len(outcomes) > _MOST_OUTCOMES:
                raise InputError(f"step({state!r}, {joint}) has over {_MOST_OUTCOMES:,} outcomes.")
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
        for player, mask in enumerate(legal):
            chosen = [choices[player] if choices else [0] for choices in self.choices]
            rows = np.repeat(np.arange(len(chosen)), list(map(len, chosen)))
            mask[rows, list(chain.from_iterable(chosen))] = True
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
