"""A stochastic game with a known model, held as flat sparse arrays."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import building, exploring, inputs
from gtsolve.games.board import Board
from gtsolve.games.dynamics import END, Dynamics, checked, endless_state, offsets
from gtsolve.games.stage import StageGame
from gtsolve.games.states import require_state, state_index, state_labels

_MOST_BITS = 32  # of a state's number of cells, so that no count of them can overflow


class Outcome(NamedTuple):
    probability: float
    state: Hashable | None
    """The next state's label, or None if the game ends."""
    rewards: tuple[float, ...]


class StochasticGame(inputs.Sealed):
    """A game in which each state has a stage game, and the joint action decides what comes next.

    Build one with `from_arrays` or `from_function`. The constructor is for large games that are
    built with array operations; it takes over the probabilities and rewards, uncopied.

    A **cell** is a state with one joint legal action. Cells are numbered by state, and within a
    state in C order over the players' legal actions; those of state `s` start at `cell_start[s]`.
    A terminal state has one cell, which pays nothing and ends the game.

    Parameters
    ----------
    dynamics: the outcomes of every cell.
    legal: for each player, booleans of shape (states, actions).
    discount: one for all, or one for each player.
    start: a state's index, or a probability for each state;
        by default uniform over those that are not terminal.
    terminal: a boolean for each state.
    horizon: the number of steps after which the game ends, if there is one.
    states, players, actions: labels. `states` may be a 2-D integer array, read as tuples.
    board: how to draw the game, if it is played on a grid.
    """

    def __init__(
        self,
        dynamics: Dynamics,
        legal: Sequence[NDArray[np.bool_]],
        *,
        discount: float | Sequence[float] | NDArray[np.float64],
        start: Any = None,
        terminal: Any = None,
        horizon: int | None = None,
        states: Any = None,
        players: Sequence[str] | None = None,
        actions: Sequence[Sequence[Hashable]] | None = None,
        title: str = "",
        board: Board | None = None,
    ) -> None:
        self.legal = _masks(legal)
        self.n_states, self.n_players = len(self.legal[0]), len(self.legal)
        self.shape = tuple(mask.shape[1] for mask in self.legal)
        self.states = state_labels(states, self.n_states)
        if isinstance(self.states, tuple) and None in self.states:
            require_state(None)
        self.players = inputs.player_names(players, self.n_players)
        self.actions = inputs.action_labels(actions, self.players, self.shape)
        self.title, self.board = str(title), board
        self.discounts = inputs.frozen(inputs.discounts(discount, self.n_players))
        self.horizon = None if horizon is None else inputs.whole_number(horizon, "horizon")
        self.action_counts = inputs.frozen(self._count_actions())
        self.cell_start = inputs.frozen(offsets(self.action_counts.prod(axis=1)))
        self.dynamics = checked(
            dynamics, self.n_states, self.n_cells, self.n_players, self.describe_cell
        )
        self.terminal = inputs.frozen(self._checked_terminal(terminal))
        self.start: NDArray[np.float64] = inputs.frozen(self._checked_start(start))
        if self.discounts.max() == 1 and horizon is None:
            self._require_an_end()

    @classmethod
    def from_arrays(
        cls,
        rewards: Any,
        transitions: Any,
        discount: float | Sequence[float],
        *,
        legal: Sequence[Any] | None = None,
        terminal: Any = None,
        **details: Any,
    ) -> Self:
        """A game from `rewards[s, player, a1, ..., an]` and `transitions[s, a1, ..., an, s']`.

        `rewards` may have a last axis for s' too. `legal` has booleans of shape (states, actions)
        for each player, and `terminal` lists the states, by index or as booleans, where the game
        is over; entries for either must be finite, but are ignored.
        `details` are as for the constructor.
        """
        dynamics, masks, ends = building.from_arrays(rewards, transitions, legal, terminal)
        return cls(dynamics, masks, discount=discount, terminal=ends, **details)

    @classmethod
    def from_function(
        cls,
        start: Any,
        actions: Any,
        step: exploring.Step,
        discount: float | Sequence[float],
        *,
        terminal: Callable[[Any], bool] | None = None,
        max_states: int = 1_000_000,
        **details: Any,
    ) -> Self:
        """A game from its rules, with every state that can be reached from `start`.

        Parameters
        ----------
        start: a state, a list of equally likely states, or a dict of their probabilities.
            A state is any hashable value but None.
        actions: each player's legal actions, as lists of labels or as counts; or a function that
            gives them for a state.
        step: `step(state, actions)` gives `(probability, next_state, rewards)` for each outcome.
            A `next_state` of None ends the game.
        terminal: says whether the game is over in a state.
        max_states: the search is refused once it has found more.
        details: as for the constructor.
        """
        found = exploring.explore(start, actions, step, terminal, max_states)
        return cls(**found, discount=discount, **details)

    def replace(self, **changes: Any) -> Self:
        """A copy with other constructor arguments, such as `discount`, `start` or `horizon`."""
        kept = ("dynamics", "legal", "start", "terminal", "horizon", "states", "players", "actions")
        current = {name: getattr(self, name) for name in (*kept, "discount", "title", "board")}
        return type(self)(**(current | changes))

    @property
    def discount(self) -> float | tuple[float, ...]:
        """The discount, or one for each player if they differ. `discounts` is always an array."""
        each = tuple(self.discounts.tolist())
        return each[0] if len(set(each)) == 1 else each

    @property
    def n_cells(self) -> int:
        return int(self.cell_start[-1])

    @cached_property
    def is_zero_sum(self) -> bool:
        """Whether there are two equally patient players, and one wins what the other loses."""
        if self.n_players != 2 or self.discounts[0] != self.discounts[1]:
            return False
        rewards = self.dynamics.rewards
        return bool(np.array_equal(rewards[:, 0], -rewards[:, 1]))

    def index(self, state: Hashable) -> int:
        """The position of a state's label in `states`."""
        return state_index(self._row_of, state)

    @cached_property
    def _row_of(self) -> dict[Hashable, int]:
        return {state: row for row, state in enumerate(self.states)}

    def legal_actions(self, index: int) -> tuple[inputs.Labels, ...]:
        """The labels of each player's legal actions in the state at `index`."""
        return tuple(
            tuple(labels[action] for action in np.flatnonzero(mask[index]))
            for labels, mask in zip(self.actions, self.legal)
        )

    def outcomes(self, state: Hashable, actions: Sequence[Hashable]) -> list[Outcome]:
        """What can happen when `actions` are played in `state`, all by label."""
        index = self.index(state)
        joint_actions = list(product(*self.legal_actions(index)))
        if not isinstance(actions, Sequence) or tuple(actions) not in joint_actions:
            raise InputError(f"{actions} is not a legal joint action in state {state!r}.")
        cell = self.cell_start[index] + joint_actions.index(tuple(actions))
        span = slice(*self.dynamics.outcome_start[cell : cell + 2])
        return [
            Outcome(chance, None if after == END else self.states[after], tuple(rewards))
            for after, chance, rewards in zip(*(part[span].tolist() for part in self.dynamics[1:]))
        ]

    def successors(self) -> Any:
        """A sparse matrix with an entry for each pair of states of which one can follow the other.

        The end of the game counts as one more state, numbered last.
        """
        from scipy.sparse import csr_array

        dynamics, size = self.dynamics, self.n_states + 1
        starts = np.append(dynamics.outcome_start[self.cell_start], len(dynamics.next_state))
        entries = (dynamics.probability > 0, dynamics.next_state % size, starts)
        moves = csr_array(entries, shape=(size, size))
        moves.sum_duplicates()
        moves.eliminate_zeros()
        return moves

    def describe_cell(self, cell: int) -> str:
        """A cell's state and actions by label, for messages."""
        index = int(np.searchsorted(self.cell_start, cell, side="right")) - 1
        choice = np.unravel_index(cell - self.cell_start[index], self.action_counts[index])
        actions = tuple(legal[each] for legal, each in zip(self.legal_actions(index), choice))
        return f"state {self.states[index]!r} with actions {actions}"

    def __repr__(self) -> str:
        facts = [
            text.count(self.n_players, "player") + (", zero-sum" if self.is_zero_sum else ""),
            text.count(self.n_states, "state"),
            f"{'x'.join(map(str, self.shape))} actions",
            f"discount {self.discount}" + (f", horizon {self.horizon}" if self.horizon else ""),
        ]
        return f"{text.show(self.title or 'Stochastic game')}: {', '.join(facts)}"

    def _count_actions(self) -> NDArray[np.int64]:
        counts = np.stack([mask.sum(axis=1, dtype=np.int64) for mask in self.legal], axis=1)
        if not counts.all():
            state, player = np.argwhere(counts == 0)[0]
            raise InputError(
                f"{self.players[player]} has no legal action in state {self.states[state]!r}."
            )
        if np.log2(counts).sum(axis=1).max() > _MOST_BITS:
            raise InputError(f"A state has more than {2**_MOST_BITS:,} joint actions.")
        return counts

    def _checked_terminal(self, terminal: Any) -> NDArray[np.bool_]:
        ends = building.state_mask(terminal, self.n_states)
        first = self.dynamics.outcome_start[self.cell_start[:-1][ends]]
        last = self.dynamics.outcome_start[self.cell_start[1:][ends]] - 1
        goes_on = (first != last) | (self.dynamics.next_state[first] != END)
        if goes_on.any() or self.dynamics.rewards[first].any():
            raise InputError("A terminal state needs one outcome, which pays nothing and ends.")
        if ends.all():
            raise InputError("Every state is terminal, so there is nothing to play.")
        return ends

    def _checked_start(self, start: Any) -> NDArray[np.float64]:
        if start is None:
            return ~self.terminal / np.count_nonzero(~self.terminal)
        if isinstance(start, str):
            start = self.index(start)
        if isinstance(start, Real):
            if start not in range(self.n_states):
                raise InputError(
                    f"start must give a state by index, from 0 to {self.n_states - 1}."
                )
            start = np.arange(self.n_states) == start
        if inputs.numbers(start, "start").shape != (self.n_states,):
            raise InputError(f"start needs a probability for each of the {self.n_states} states.")
        return inputs.distributions(start, "start")

    def _require_an_end(self) -> None:
        state = endless_state(self.dynamics, self.cell_start)
        if state is not None:
            raise InputError(
                "A discount of 1 needs a game that ends whatever is played, but from state "
                f"{self.states[state]!r} play can go on for ever. "
                "Lower the discount or give a horizon."
            )


def as_stochastic(game: StageGame | StochasticGame, discount: Any = None) -> StochasticGame:
    """`game` with that discount. A stage game is repeated, by default with a discount of 0."""
    if isinstance(game, StochasticGame):
        return game if discount is None else game.replace(discount=discount)
    if not isinstance(game, StageGame):
        raise InputError(
            f"This needs a game with a known model, a StageGame or a StochasticGame, "
            f"not a {type(game).__name__}."
        )
    rewards = game.payoffs.reshape(game.n_players, -1).T
    cells = len(rewards)
    return StochasticGame(
        Dynamics(np.arange(cells + 1), np.zeros(cells, np.int32), np.ones(cells), rewards),
        [np.ones((1, size), bool) for size in game.shape],
        discount=0.0 if discount is None else discount,
        players=game.players,
        actions=game.actions,
        title=game.title,
    )


def _masks(legal: Sequence[Any]) -> tuple[NDArray[np.bool_], ...]:
    try:
        masks = tuple(inputs.private(mask, bool) for mask in legal)
    except (TypeError, ValueError):
        masks = ()
    if not masks or not all(each.ndim == 2 and len(each) == len(masks[0]) > 0 for each in masks):
        raise InputError("legal needs booleans of shape (states, actions) for each player.")
    return masks
