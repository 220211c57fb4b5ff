"""Where experience comes from: a known game, a simulator, or a stored batch."""

from collections.abc import Callable, Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import (
    END,
    Simulator,
    StageGame,
    StochasticGame,
    Transitions,
    as_stochastic,
    inputs,
)
from gtsolve.learning.world import World
from gtsolve.solving.table import grown

Legal = tuple[tuple[int, ...], ...]

_CELLS_IN_CACHE = 100_000


class States(NamedTuple):
    """States that the learners must now know, from index `first` on."""

    first: int
    labels: Sequence[Hashable]
    legal: Sequence[NDArray[np.bool_]]
    """For each player, booleans by state and action."""
    terminal: NDArray[np.bool_]


class Source:
    """What the learner needs to know of any environment."""

    title: str
    players: tuple[str, ...]
    actions: tuple[inputs.Labels, ...]
    discounts: NDArray[np.float64]
    states: Sequence[Hashable]
    """The labels of the states that are known so far."""
    world: World
    zero_sum = False
    game: StochasticGame | None = None
    """The model, if there is one."""
    end_chance = 0.0
    """How likely a step is to end the game, on average over the model's cells."""

    def connect(self, meet: Callable[[States], None], remember: bool) -> None:
        """Call `meet` with each state that is discovered from now on.

        Unless `remember`, a simulator keeps only the current and the next one.
        """
        self._meet, self._remember = meet, remember

    def _world(self, **fields: Any) -> World:
        players = len(self.players)
        return World(state=END, played=np.zeros(players, int), paid=np.zeros(players), **fields)


def source_for(
    environment: Any, discount: Any, random_starts: float, rng: np.random.Generator
) -> Source:
    if not (isinstance(random_starts, Real) and 0 <= random_starts <= 1):
        raise InputError(f"random_starts must be a chance from 0 to 1, not {random_starts!r}.")
    if isinstance(environment, StageGame | StochasticGame):
        return ModelSource(as_stochastic(environment, discount), float(random_starts))
    if isinstance(environment, str):
        raise InputError(f"Build the game first, as in gtsolve.make({environment!r}).")
    if random_starts:
        raise InputError("random_starts needs a game with a known model.")
    if isinstance(environment, Transitions):
        return BatchSource(environment, discount)
    return SimulatorSource(Simulator(environment), discount, rng)


class ModelSource(Source):
    game: StochasticGame

    def __init__(self, game: StochasticGame, random_starts: float) -> None:
        if game.horizon is not None:
            raise InputError(
                "In a game with a horizon the best play depends on the time, so learn "
                "gtsolve.unrolled(game), whose states include it."
            )
        self.game, self.title, self.states = game, game.title, game.states
        self.players, self.actions, self.discounts = game.players, game.actions, game.discounts
        self.zero_sum = game.is_zero_sum
        live, dynamics = ~game.terminal, game.dynamics
        if game.terminal.any():
            after = dynamics.next_state
            dynamics = dynamics._replace(next_state=np.where(game.terminal[after], END, after))
        if game.discounts.max() > 0.9:  # below that, no default rate depends on it
            ends = dynamics.probability[dynamics.next_state == END].sum()
            self.end_chance = (ends - game.terminal.sum()) / (game.n_cells - game.terminal.sum())
        start = (1 - random_starts) * game.start * live + random_starts * live / live.sum()
        if not start.any():
            raise InputError("The game starts in terminal states only, so nothing is played.")
        first = dynamics.outcome_start[game.cell_start]
        self.world = self._world(
            actions=game.action_counts,
            start_states=np.flatnonzero(start),
            start_cumulative=np.cumsum(start[start > 0]) / start.sum(),
            is_large=game.n_cells > _CELLS_IN_CACHE,
            cell_start=game.cell_start,
            first_outcome=first,
            pays=np.logical_or.reduceat(dynamics.rewards.ravel() != 0, first[:-1] * game.n_players),
            **dynamics._asdict(),
        )


class DiscoveredSource(Source):
    """Numbers its states as they appear."""

    states: list[Hashable]

    def __init__(self, discount: Any) -> None:
        if discount is None:
            raise InputError(f"{self.title} has no discount, so pass one, such as discount=0.9.")
        self.discounts = inputs.discounts(discount, len(self.players))
        self.states = []
        self._indices: dict[Hashable, int] = {}
        self.legal: dict[int, Legal] = {}
        self._masks: dict[Legal, list[NDArray[np.bool_]]] = {}
        counts = np.zeros((0, len(self.players)), int)
        self.world = self._world(actions=counts, simulated=True, reset=self._reset, step=self._step)

    def index(self, state: Hashable) -> int:
        """The number of a state, which is introduced to the learners if it is new."""
        if (index := self._indices.get(state)) is not None:
            return index
        legal = self._legal_in(state)
        index = self.admit(state, legal)
        if legal not in self._masks:
            pairs = zip(self.actions, legal)
            self._masks[legal] = [np.isin([range(len(known))], each) for known, each in pairs]
        self._meet(States(index, [state], self._masks[legal], _LIVE))
        return index

    def admit(self, state: Hashable, legal: Legal) -> int:
        """Number a new state."""
        index = len(self.states) if self._remember else int(self.world.state == 0)
        if legal != self.legal.get(index):
            if index >= len(self.world.actions):
                self.world.actions = grown(self.world.actions, index + 1)
            self.legal[index], self.world.actions[index] = legal, [len(each) for each in legal]
        if self._remember:
            self._indices[state] = index
            self.states.append(state)
        return index

    def _legal_in(self, state: Hashable) -> Legal:
        return tuple(tuple(range(len(labels))) for labels in self.actions)

    def _reset(self, unused: int) -> None:
        raise NotImplementedError

    def _step(self, state: int) -> None:
        raise NotImplementedError


_LIVE = np.zeros(1, bool)


class SimulatorSource(DiscoveredSource):
    def __init__(self, simulator: Simulator, discount: Any, rng: np.random.Generator) -> None:
        self.simulator, self.rng, self.title = simulator, rng, simulator.title
        self.players, self.actions = simulator.players, simulator.actions
        self.zero_sum = simulator.n_players == 2 and simulator.is_zero_sum
        super().__init__(simulator.discount if discount is None else discount)

    def _legal_in(self, state: Hashable) -> Legal:
        return self.simulator.legal(state)

    def _reset(self, unused: int) -> None:
        self.world.state = self.index(self.simulator.reset(self.rng))

    def _step(self, state: int) -> None:
        world = self.world
        choices = zip(self.actions, self.legal[state], world.played.tolist())
        played = tuple([labels[legal[action]] for labels, legal, action in choices])
        after, world.paid[:], terminated, world.truncated = self.simulator.step(played)
        world.next = END if terminated else self.index(after)


class BatchSource(DiscoveredSource):
    """Replays the batch in order, again and again. Its actions replace those that are chosen."""

    def __init__(self, batch: Transitions, discount: Any) -> None:
        self.batch, self.title = batch, "The batch of transitions"
        self.players, self.actions = batch.players, batch.actions
        self.zero_sum = batch.n_players == 2 and not any(sum(step.rewards) for step in batch)
        self.position = 0
        super().__init__(discount)

    def _reset(self, unused: int) -> None:
        self.world.state = self.index(self.batch.steps[self.position].state)

    def _step(self, state: int) -> None:
        world, steps = self.world, self.batch.steps
        _, actions, world.paid[:], after = steps[self.position]
        self.position = (self.position + 1) % len(steps)
        world.played[:] = [known.index(label) for known, label in zip(self.actions, actions)]
        world.next = END if after is None else self.index(after)
        world.truncated = steps[self.position].state != after
