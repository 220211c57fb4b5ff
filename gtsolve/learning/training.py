"""Putting agents and an environment together into the state that the loop works on."""

import secrets
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import StageGame, inputs
from gtsolve.learning.agent import Agent
from gtsolve.learning.learner import Learner
from gtsolve.learning.loop import Loop, play
from gtsolve.learning.sources import Source, States, source_for
from gtsolve.learning.traps import trap_lengths
from gtsolve.native import Specialised
from gtsolve.native.randomness import Stream
from gtsolve.planning.problem import Problem
from gtsolve.solving import SolverLike, View
from gtsolve.solving.lookup import require_fit
from gtsolve.solving.views import answers_for_all

Agents = Agent | SolverLike | Sequence[Agent | SolverLike]

_STILLNESS = 1e-3
_LONG_RUN = 1_000_000


class Training:
    """The source, the learners, the random stream and the loop of one run.

    Before it is played, either `begin` it or restore a checkpoint into it.
    """

    def __init__(
        self,
        environment: Any,
        agents: Agents,
        *,
        seed: int | None = None,
        discount: float | Sequence[float] | None = None,
        episode_length: int | None = None,
        random_starts: float = 0.0,
    ) -> None:
        self.seed = secrets.randbits(32) if seed is None else inputs.whole_number(seed, "seed", 0)
        self.rng, environment_rng = np.random.default_rng(self.seed).spawn(2)
        self.environment, self.random_starts = environment, random_starts
        self.failure: BaseException | None = None
        """What broke a step off half-way, after which the tables may not fit the states."""
        self.source = source_for(environment, discount, random_starts, environment_rng)
        self.chunk = 64
        """How many steps to play before returning to Python. It has no bearing on the result."""

        players = len(self.source.players)
        strictly_competitive = self.source.zero_sum or (
            isinstance(environment, StageGame) and players == 2 and environment.is_constant_sum
        )
        seating = _seating(agents, self.source)
        for agent, _ in seating:
            require_fit(agent.solver, players, strictly_competitive)
        self.learners = [Learner(agent, plays, self.source) for agent, plays in seating]
        self.loop = Loop(
            world=self.source.world,
            random=Stream(self.rng),
            seats=[learner.seat for learner in self.learners],
            discounts=self.source.discounts,
            episode_length=_count_or_zero(episode_length, "episode_length"),
            stillness=_STILLNESS,
            poll=lambda unused: None,
            **{
                name: np.zeros(players) for name in ("episode_return", "rewards", "returns", "wins")
            },
        )
        self._compiled_for: Any = self.loop
        if episode_length is None and self.source.game is not None:
            self.loop.trap_length = trap_lengths(self.source.game)
        self.source.connect(self._meet, remember=any(not agent.observe for agent, _ in seating))

    @property
    def correlates(self) -> bool:
        """Whether the players draw their actions together, from one joint distribution."""
        return self.learners[0].table.correlates and len(self.learners[0].players) > 1

    @property
    def is_compiled(self) -> bool:
        """Whether a step needs no Python."""
        solvers = [learner.agent.solver for learner in self.learners]
        return self.source.game is not None and all(each.is_compiled for each in solvers)

    @cached_property
    def problem(self) -> Problem:
        """The model, made ready once for all the gradings of this run."""
        assert self.source.game is not None
        return Problem(self.source.game)

    def begin(self) -> None:
        """Give the learners their rows for the states that are known from the start."""
        if game := self.source.game:
            self._meet(States(0, game.states, game.legal, game.terminal))

    def stop_at(self, episodes: int | None, until_stable: int | None) -> None:
        """Set the reasons to stop early. `episodes` counts from now."""
        loop, patience = self.loop, _count_or_zero(until_stable, "until_stable")
        more = _count_or_zero(episodes, "episodes")
        loop.episode_limit = more and loop.episodes + more
        if patience and not loop.patience:
            loop.last_move = loop.step
            for learner in self.learners:
                learner.watch()
        loop.patience = patience

    def prepare(self, steps: int) -> None:
        """Compile the loop, if need be. A long run gets one for its kinds of players alone."""
        if steps >= _LONG_RUN and self.is_compiled and not self.loop.episode_limit:
            self._compiled_for = Specialised(self.loop)
        self.play(0)

    def finished(self) -> str | None:
        """The reason to stop early that holds, if one does."""
        loop = self.loop
        if 0 < loop.episode_limit <= loop.episodes:
            return "episodes"
        return "stable" if 0 < loop.patience <= loop.step - loop.last_move else None

    def play(self, stop: int) -> None:
        """Run the loop up to the step `stop`, unless something stops it sooner."""
        if self.failure is not None:
            raise InputError(f"This run cannot go on, since a step failed: {self.failure!r}")
        self.loop.stop = stop
        try:
            play(self._compiled_for)
        except BaseException as error:
            self.failure = error if stop else None
            raise

    def blank(self) -> Callable[[], "Training"]:
        """A function that makes a training with the same settings, and that can be pickled."""
        agents = [learner.agent for learner in self.learners]
        return partial(
            Training,
            self.environment,
            agents if len(agents) > 1 else agents[0],
            seed=self.seed,
            discount=self.source.discounts.tolist(),
            episode_length=self.loop.episode_length or None,
            random_starts=self.random_starts,
        )

    def halt(self) -> None:
        self.loop.stop = 0

    def _meet(self, states: States) -> None:
        for learner in self.learners:
            learner.meet(states)


def _seating(agents: Agents, source: Source) -> list[tuple[Agent, range]]:
    """Each table's agent, and the players that it plays for."""
    players = len(source.players)
    if isinstance(agents, list | tuple):
        if len(agents) != players:
            raise InputError(
                f"The game has {players} players, but {len(agents)} agents were given. "
                "For self-play, give one agent that is not in a list."
            )
        separate = [Agent.of(each) for each in agents]
    else:
        agent = Agent.of(agents)  # type: ignore[arg-type]
        if _can_share(agent, source):
            return [(agent, range(players))]
        separate = [agent] * players
    return [(agent, range(player, player + 1)) for player, agent in enumerate(separate)]


def _can_share(agent: Agent, source: Source) -> bool:
    """Whether one table can serve all players in self-play."""
    if agent.observe or not answers_for_all(agent.solver, source.zero_sum):
        return False
    if agent.solver.view == View.FULL:
        return True
    # One zero-sum table stands for Q and for -Q, so both players must start from such a pair.
    equally_patient = source.discounts[0] == source.discounts[1]
    return equally_patient and not agent.initial_q.any() and agent.knowledge is None


def _count_or_zero(value: int | None, name: str) -> int:
    return 0 if value is None else inputs.whole_number(value, name)
