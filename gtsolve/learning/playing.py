"""Playing policies out, in the learner's loop with every agent frozen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import END, Policy, StageGame, StochasticGame, Transition, as_stochastic, inputs
from gtsolve.learning.agent import Agent
from gtsolve.learning.learn import learn
from gtsolve.learning.run import Run
from gtsolve.learning.world import begin_episode
from gtsolve.planning import Plan
from gtsolve.planning.policies import as_policy
from gtsolve.solving import Concept, Solution, Solver

_LONGEST = 1000


class _Recommended(Solver):
    """Gives a frozen table room for a joint distribution. It is never asked for an answer."""

    name = "correlated policy"
    concept = Concept.CORRELATED


@dataclass(frozen=True, eq=False, repr=False)
class Playouts(text.Printable):
    """The mean outcome of some episodes. A win is the strictly highest undiscounted return."""

    players: tuple[str, ...]
    episodes: int
    wins: NDArray[np.float64]
    """Each player's share of the episodes."""
    returns: NDArray[np.float64]
    length: float

    @property
    def draws(self) -> float:
        return round(1 - float(self.wins.sum()), 12)

    def _headline(self) -> str:
        episodes = text.count(self.episodes, "episode")
        return f"{episodes} of {self.length:.4g} steps on average, {self.draws:.1%} drawn"

    def _rows(self) -> list[Sequence[Any]]:
        wins = (f"{share:.1%}" for share in self.wins)
        return [("player", "won", "mean return"), *zip(self.players, wins, self.returns)]


def play(
    environment: Any,
    policies: Any,
    episodes: int = 1000,
    *,
    episode_length: int | None = None,
    seed: int | None = None,
) -> Playouts:
    """Play episodes without learning or exploring.

    `policies` is a `Policy`, `Run`, `Plan` or `Solution` for all players, or a list with an entry
    for each: one of those, an `Agent`, "random", or anything that `Agent.fixed` takes. Episodes are
    cut off at `episode_length`: by default 1,000 steps, or one step of a stage game.
    """
    if episode_length is None:
        episode_length = 1 if isinstance(environment, StageGame) else _LONGEST
    episodes = inputs.whole_number(episodes, "episodes")
    steps = episodes * inputs.whole_number(episode_length, "episode_length")
    run = _frozen_run(environment, policies, seed, episode_length)
    run.resume(steps, episodes=episodes, records=1)
    if run.interrupted:
        raise KeyboardInterrupt
    last = {name: values[-1] for name, values in run.history.items()}
    return Playouts(run.players, run.episodes, last["wins"], last["return"], float(last["length"]))


def episode(
    game: StageGame | StochasticGame, policies: Any, *, steps: int = 100, seed: int | None = None
) -> list[Transition]:
    """One episode of at most `steps` moves, with `policies` as for `play`.

    Episodes that are joined make a batch for `Transitions`.
    """
    game = as_stochastic(game)
    steps = inputs.whole_number(steps, "steps")
    run = _frozen_run(game, policies, seed, steps)
    world, moves = run.training.source.world, list[Transition]()
    begin_episode(world, run.training.rng.random())
    while world.state != END:
        state = world.state
        run.resume(1, progress=False)
        actions = tuple(legal[each] for legal, each in zip(game.legal_actions(state), world.played))
        after = None if world.next == END else game.states[world.next]
        moves.append(Transition(game.states[state], actions, tuple(world.paid.tolist()), after))
    return moves


@dataclass(frozen=True, eq=False, repr=False)
class Tournament(text.Printable):
    """Every policy against every other, and itself, in both seats."""

    names: tuple[str, ...]
    matches: dict[tuple[str, str], Playouts]
    """By the names of the first and the second player."""

    @property
    def wins(self) -> NDArray[np.float64]:
        """The share of games, over both seats, that each row wins against each column."""
        return np.array([[self._share(one, other) for other in self.names] for one in self.names])

    def _share(self, one: str, other: str) -> float:
        return (self.matches[one, other].wins[0] + self.matches[other, one].wins[1]) / 2

    def _headline(self) -> str:
        return "Share of games that the row wins against the column, over both seats"

    def _rows(self) -> list[Sequence[Any]]:
        shares = ([f"{share:.1%}" for share in row] for row in self.wins)
        return [["", *self.names], *([name, *row] for name, row in zip(self.names, shares))]


def tournament(
    environment: Any, policies: Mapping[str, Any], episodes: int = 1000, **settings: Any
) -> Tournament:
    """Let named policies meet in a two-player game. The rest is as for `play`."""
    if not isinstance(policies, Mapping) or not policies:
        raise InputError("A tournament needs a dict of policies by name.")
    matches = {
        (one, other): play(environment, [policies[one], policies[other]], episodes, **settings)
        for one, other in product(policies, repeat=2)
    }
    return Tournament(tuple(policies), matches)


def _frozen_run(environment: Any, policies: Any, seed: int | None, length: int) -> Run:
    has_model = isinstance(environment, StageGame | StochasticGame)
    policies = _plain(environment, policies)
    agents: Agent | list[Agent]
    if isinstance(policies, Run) and policies.training.correlates:
        agents = policies.agent(frozen=True)
    elif isinstance(policies, Policy) and policies.joint is not None:
        if not has_model:
            raise InputError("A correlated policy can only be played in a game with a model.")
        agents = Agent(_Recommended(), policy=policies, frozen=True)
    elif isinstance(policies, list | tuple):
        agents = [
            _frozen(_plain(environment, each), player) for player, each in enumerate(policies)
        ]
    elif isinstance(policies, Run):
        agents = [_frozen(policies, player) for player in range(len(policies.players))]
    else:
        agents = _frozen(policies, 0)
    discount = None if has_model else 0
    return learn(environment, agents, 0, seed=seed, episode_length=length, discount=discount)


def _plain(environment: Any, given: Any) -> Any:
    """The policy of a `Plan` or a `Solution`; anything else as it is."""
    if isinstance(given, Solution):
        return as_policy(as_stochastic(environment), given)
    return given.policy if isinstance(given, Plan) else given


def _frozen(given: Any, player: int) -> Agent:
    if isinstance(given, Run):
        return given.agent(player, frozen=True)
    if isinstance(given, Agent):
        return given.replace(frozen=True)
    if isinstance(given, str) and given == "random":
        return Agent("gtsolve/random", frozen=True)
    return Agent.fixed(given, frozen=True)
