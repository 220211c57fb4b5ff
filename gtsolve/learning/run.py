"""A run of the learner: what it has learned so far, and the means to go on."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import Policy, StochasticGame, inputs
from gtsolve.learning.agent import Agent
from gtsolve.learning.history import BYTES_PER_RECORD, History, Metrics
from gtsolve.learning.learner import Learner
from gtsolve.learning.training import Training
from gtsolve.limits import require_memory
from gtsolve.progress import Progress
from gtsolve.solving import Concept

_CHUNK_SECONDS = 0.02


class Run(text.Printable):
    """The result of `learn`. Its arrays are copies, made when they are asked for."""

    def __init__(self, training: Training, metrics: Metrics) -> None:
        self.training = training
        self.recorder = History(metrics, training)
        self.stopped = "steps"
        """Why it stopped: "steps", "episodes", "stable" or "interrupted"."""
        self.seconds = 0.0
        """The time spent in the loop, without compiling or measuring."""

    def resume(
        self,
        steps: int,
        *,
        episodes: int | None = None,
        until_stable: int | None = None,
        records: int = 20,
        progress: bool | None = None,
    ) -> Self:
        """Learn for `steps` more, exactly as if the run had never stopped. See `learn`."""
        steps = inputs.whole_number(steps, "steps", least=0)
        records = min(inputs.whole_number(records, "records"), max(steps, 1))
        require_memory(BYTES_PER_RECORD * records, f"A history of {records:,} records")
        first = self.steps
        self.training.stop_at(episodes, until_stable)
        self.training.prepare(steps)  # before Ctrl-C is put off
        bar = Progress("Learning", steps, show=progress, on_interrupt=self.training.halt)
        with bar:
            for record in range(1, records + 1):
                self.stopped = self._play_until(first + steps * record // records, bar)
                self.recorder.record(self, measure=not self.interrupted)
                if self.stopped != "steps":
                    break
        return self

    def _play_until(self, step: int, bar: Progress) -> str:
        """Play in chunks that grow until they take long enough, so that Python gets its turn."""
        training, loop = self.training, self.training.loop
        while loop.step < step and not (bar.interrupted or training.finished()):
            before, began = loop.step, time.perf_counter()
            training.play(min(step, before + training.chunk))
            elapsed, played = time.perf_counter() - began, loop.step - before
            self.seconds += elapsed
            bar.advance(played)
            if played == training.chunk or elapsed > _CHUNK_SECONDS:
                training.chunk = int(played * min(8, _CHUNK_SECONDS / max(elapsed, 1e-9))) + 1
        return "interrupted" if bar.interrupted else training.finished() or "steps"

    def __reduce__(self) -> tuple[Any, ...]:
        from gtsolve.learning import checkpoint

        return checkpoint.reopen, (
            self.training.blank(),
            self.recorder.metrics,
            checkpoint.capture(self),
        )

    @property
    def steps(self) -> int:
        return self.training.loop.step

    @property
    def episodes(self) -> int:
        return self.training.loop.episodes

    @property
    def interrupted(self) -> bool:
        return self.stopped == "interrupted"

    @property
    def seed(self) -> int:
        """The seed that was given, or else the one that was drawn."""
        return self.training.seed

    @property
    def game(self) -> StochasticGame | None:
        """The game that was learned, with the discount that was used; None for a simulator."""
        return self.training.source.game

    @property
    def title(self) -> str:
        return self.training.source.title

    @property
    def players(self) -> tuple[str, ...]:
        return self.training.source.players

    @property
    def solvers(self) -> tuple[str, ...]:
        """The name of each player's solver."""
        return tuple(learner.agent.solver.name for learner, _ in self._seats())

    @property
    def states(self) -> Sequence[Hashable]:
        """The states' labels: the game's, or those that were met, in order."""
        return self.training.source.states[:]

    @property
    def history(self) -> dict[str, NDArray[Any]]:
        """Arrays with a line for each record: "step", "episodes", any metrics, and since the
        record before, each player's mean "reward", mean episode "return" and share of "wins",
        and the mean episode "length".
        """
        return self.recorder.arrays()

    @property
    def fallbacks(self) -> int:
        """How many answers came from a fallback because the solver asked for failed."""
        return sum(learner.fallbacks for learner in self.training.learners)

    @property
    def policy(self) -> Policy:
        """What the agents would play in each state, without exploring."""
        source, first = self.training.source, self.training.learners[0]
        strategies = self._by_state(lambda learner, player: learner.layout.strategies(player))
        joint = None
        if self.training.correlates:
            joint = first.table.rows.joint[: first.table.rows.cell_start[first.table.size]]
        return Policy(
            strategies,
            joint=joint,
            coarse=first.agent.solver.concept == Concept.COARSE,
            states=source.states if source.game else self.states,
            players=source.players,
            actions=source.actions,
        )

    @property
    def values(self) -> NDArray[np.float64]:
        """What each agent believes each state is worth to it, by state and player."""
        return np.stack(self._by_state(lambda learner, player: learner.layout.values(player)), 1)

    @property
    def q(self) -> tuple[NDArray[np.float64], ...]:
        """Each player's own Q, with NaN for illegal actions.

        Its shape follows the solver's view: (states,), (states, own actions) or
        (states, a1, ..., an). An agent that observes has a row for each of its `observations`.
        """
        return tuple(learner.layout.q(player) for learner, player in self._seats())

    @property
    def visits(self) -> tuple[NDArray[np.int64], ...]:
        """How often each entry of `q` was updated."""
        return tuple(learner.layout.visits() for learner, _ in self._seats())

    @property
    def observations(self) -> tuple[Sequence[Hashable], ...]:
        """For each player, what the rows of its `q` stand for."""
        return tuple(learner.observations[:] for learner, _ in self._seats())

    def agent(self, player: int = 0, **changes: Any) -> Agent:
        """A player's agent with all that it has learned, to learn on or to play `frozen`."""
        seats = list(self._seats())
        if player not in range(len(seats)):
            raise InputError(f"player must be from 0 to {len(seats) - 1}, not {player!r}.")
        learner = seats[player][0]
        return learner.agent.replace(knowledge=learner.knowledge(player), **changes)

    def _seats(self) -> Iterable[tuple[Learner, int]]:
        return ((each, player) for each in self.training.learners for player in each.players)

    def _by_state(self, by_row: Callable[[Learner, int], NDArray[Any]]) -> list[NDArray[Any]]:
        states = len(self.training.source.states)
        if not states:
            raise InputError(
                "This run has no list of states: it has not begun, or its agents keep only their "
                "observations of the simulator. Use run.q, run.observations or run.agent(player)."
            )
        return [by_row(each, player)[each.seat.row_of[:states]] for each, player in self._seats()]

    def _headline(self) -> str:
        title = f" of {self.title}" if self.title else ""
        reasons: Mapping[str, str] = {"stable": ", until stable", "interrupted": ", interrupted"}
        fallbacks = f", {self.fallbacks:,} answers by a fallback" if self.fallbacks else ""
        return (
            f"{text.count(self.steps, 'step')} and {text.count(self.episodes, 'episode')}{title}, "
            f"seed {self.seed}{reasons.get(self.stopped, '')}{fallbacks}"
        )

    def _rows(self) -> list[Sequence[Any]]:
        rewards = self.training.loop.rewards / max(self.steps, 1)
        return [("player", "solver", "mean reward"), *zip(self.players, self.solvers, rewards)]
