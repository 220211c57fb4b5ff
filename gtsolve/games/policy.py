"""What every player does in every state."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.building import legal_cells
from gtsolve.games.choices import require_legal
from gtsolve.games.stage import StageGame
from gtsolve.games.states import state_index, state_labels
from gtsolve.games.stochastic import StochasticGame, as_stochastic

_SHOWN = 20


class Policy(text.Printable):
    """A mixed strategy for each player in each state.

    Parameters
    ----------
    strategies: for each player, probabilities of shape (states, actions), zero on illegal actions.
        With a finite horizon the shape is (steps, states, actions).
    joint: if the players correlate, the probability of each cell of the game, in the game's order
        (with a finite horizon, for each step). `strategies` are then its marginals.
    coarse: whether a player may only deviate before it hears its recommendation.
    states, players, actions: labels.
    """

    def __init__(
        self,
        strategies: Sequence[Any],
        *,
        joint: Any = None,
        coarse: bool = False,
        states: Sequence[Hashable] | None = None,
        players: Sequence[str] | None = None,
        actions: Sequence[Sequence[Hashable]] | None = None,
    ) -> None:
        if not isinstance(strategies, Sequence | np.ndarray) or not len(strategies):
            raise InputError("A policy needs an array of probabilities for each player.")
        self.strategies: tuple[NDArray[np.float64], ...] = tuple(
            inputs.frozen(np.atleast_2d(inputs.distributions(each, f"strategies[{player}]")))
            for player, each in enumerate(strategies)
        )
        shapes = [each.shape for each in self.strategies]
        if len({shape[:-1] for shape in shapes}) > 1 or len(shapes[0]) > 3:
            raise InputError(f"Strategies need the shape (states, actions) each, not {shapes}.")
        self.joint = None if joint is None else inputs.frozen(inputs.numbers(joint, "joint"))
        self.coarse = coarse
        self.states = state_labels(states, shapes[0][-2])
        self._by_position = states is None
        self.players = inputs.player_names(players, len(shapes))
        self.actions = inputs.action_labels(actions, self.players, [shape[-1] for shape in shapes])

    @classmethod
    def of(cls, game: StageGame | StochasticGame, policy: Any, **correlation: Any) -> Self:
        """`policy`, a `Policy` or one array for each player, checked against `game` and labelled.

        A single strategy in place of a player's array is played in every state.
        """
        game = as_stochastic(game)
        if isinstance(policy, Policy):
            correlation = {"joint": policy.joint, "coarse": policy.coarse} | correlation
            policy = policy._reordered(game)
        if not isinstance(policy, Sequence | np.ndarray) or len(policy) != game.n_players:
            raise InputError(f"The policy needs strategies for each of {game.n_players} players.")
        strategies = [_fitted(game, player, each) for player, each in enumerate(policy)]
        labels: Any = {"states": game.states, "players": game.players, "actions": game.actions}
        fitted = cls(strategies, **correlation, **labels)
        if None not in (fitted.horizon, game.horizon) and fitted.horizon != game.horizon:
            raise InputError(f"The policy has {fitted.horizon} steps, but the game {game.horizon}.")
        if fitted.joint is not None:
            fitted._check_joint(fitted.joint, game)
        return fitted

    @classmethod
    def uniform(cls, game: StageGame | StochasticGame) -> Self:
        """Everyone picks a legal action at random."""
        game = as_stochastic(game)
        return cls.of(game, [mask / mask.sum(axis=1, keepdims=True) for mask in game.legal])

    @property
    def horizon(self) -> int | None:
        """The number of steps, if the policy depends on time."""
        return len(self.strategies[0]) if self.strategies[0].ndim == 3 else None

    def at(self, state: Hashable, step: int = 0) -> tuple[dict[Hashable, float], ...]:
        """Each player's probabilities in a state, by label."""
        index = state_index(self._row_of, state)
        if self.horizon and step not in range(self.horizon):
            raise InputError(f"step must be from 0 to {self.horizon - 1}, not {step!r}.")
        return tuple(
            dict(zip(labels, (each[step] if self.horizon else each)[index].tolist()))
            for labels, each in zip(self.actions, self.strategies)
        )

    @cached_property
    def _row_of(self) -> dict[Hashable, int]:
        return {state: row for row, state in enumerate(self.states)}

    def _reordered(self, game: StochasticGame) -> Sequence[NDArray[np.float64]]:
        """The strategies in the game's order of states and actions, matched by label."""
        if len(self.strategies) != game.n_players:
            return self.strategies
        rows = self._row_order(game)
        columns = list(map(_action_order, self.actions, game.actions, game.players))
        if self.joint is not None and any(order is not None for order in (rows, *columns)):
            raise InputError("A correlated policy needs its game's order of states and actions.")
        strategies = [each if rows is None else each[..., rows, :] for each in self.strategies]
        return [each if order is None else each @ order for each, order in zip(strategies, columns)]

    def _row_order(self, game: StochasticGame) -> list[int] | None:
        if self._by_position or self.states is game.states or [*self.states] == [*game.states]:
            return None
        rows = self._row_of
        live = compress(game.states, ~game.terminal)
        if missing := [state for state in live if state not in rows]:
            if self.states == range(game.n_states):
                return None
            raise InputError(f"The policy says nothing about the state {missing[0]!r}.")
        return [rows.get(state, 0) for state in game.states]

    def _check_joint(self, joint: NDArray[np.float64], game: StochasticGame) -> None:
        if joint.shape != (*self.strategies[0].shape[:-2], game.n_cells):
            raise InputError(f"joint needs a probability for each of {game.n_cells:,} cells.")
        totals = np.add.reduceat(joint, game.cell_start[:-1], axis=-1)
        if joint.min() < 0 or np.abs(totals - 1).max() > inputs.SLACK:
            raise InputError("joint must be a probability distribution in every state.")
        cells = np.nonzero(legal_cells(game.legal))
        for strategy, actions in zip(self.strategies, cells[1:]):
            entry = cells[0] * strategy.shape[-1] + actions
            size = game.n_states * strategy.shape[-1]
            marginals = [np.bincount(entry, step, size) for step in np.atleast_2d(joint)]
            if np.abs(np.ravel(marginals) - strategy.ravel()).max() > 2 * inputs.SLACK:
                raise InputError("The strategies must be the marginals of joint.")

    def _headline(self) -> str:
        kind = "Policy" if self.joint is None else "Correlated policy (marginals shown)"
        steps = f", at the first of {self.horizon} steps" if self.horizon else ""
        cut = f" (the first {_SHOWN} shown)" if len(self.states) > _SHOWN else ""
        return f"{kind} for {text.count(len(self.states), 'state')}{cut}{steps}"

    def _rows(self) -> list[Sequence[Any]]:
        now = [each[0] if self.horizon else each for each in self.strategies]
        body = [
            [state, *(text.mixture(labels, each[row]) for labels, each in zip(self.actions, now))]
            for row, state in enumerate(self.states[:_SHOWN])
        ]
        return [["state", *self.players], *body]


def _action_order(
    given: inputs.Labels, wanted: inputs.Labels, player: str
) -> NDArray[np.float64] | None:
    """The matrix that moves probabilities from one order of labels to another, if they differ."""
    numbered = tuple(range(len(given)))
    if given == wanted or (numbered in (given, wanted) and set(given) != set(wanted)):
        return None
    if strays := [label for label in given if label not in wanted]:
        raise InputError(f"The policy has the action {strays[0]!r}, which {player} lacks.")
    return np.array([[one == other for other in wanted] for one in given], float)


def _fitted(game: StochasticGame, player: int, given: Any) -> NDArray[np.float64]:
    name, legal = f"The strategy of {game.players[player]}", game.legal[player]
    strategy = inputs.numbers(given, name)
    if strategy.shape == legal.shape[1:]:
        strategy = np.tile(strategy, (game.n_states, 1))
    if strategy.shape[-2:] != legal.shape:
        raise InputError(f"{name} has shape {strategy.shape}, but the game needs {legal.shape}.")
    strategy[..., game.terminal, :] = legal[game.terminal]
    require_legal(strategy, legal, name, game.states, game.actions[player])
    return strategy
