"""One agent in one run: its table, and which row stands for which state."""

from collections.abc import Hashable, Sequence
from copy import deepcopy
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels
from gtsolve.learning import initial
from gtsolve.learning.agent import Agent
from gtsolve.learning.knowledge import Key, Knowledge, arrays_in_use
from gtsolve.learning.layout import Layout
from gtsolve.learning.loop import Seat, first_answers
from gtsolve.learning.sources import Source, States
from gtsolve.solving import Concept, Schedule, View
from gtsolve.solving.table import Table, grown
from gtsolve.solving.views import actions_in_view


class Learner:
    """Plays for `players`: one of them, or all in self-play with a solver that answers for all."""

    def __init__(self, agent: Agent, players: range, source: Source) -> None:
        agent = agent.suited_to(source.discounts[players].max() * (1 - source.end_chance))
        self.agent, self.players, self.source = agent, players, source
        if agent.knowledge and agent.knowledge.player not in (None, players[0]):
            raise InputError(
                f"An agent that learned as player {agent.knowledge.player} cannot play as player "
                f"{players[0]}, unless it was trained with an observe function that suits both."
            )
        widest = None
        if source.game is not None:
            widest = actions_in_view(agent.solver.view, players[0], source.game.action_counts).max()
        self.table = Table(agent.solver, players[0], tuple(map(len, source.actions)), widest)
        self.layout = Layout(self.table)
        self.observations: Sequence[Hashable] = [] if agent.observe else source.states
        """What each row stands for."""
        self.fallbacks = 0
        self._rows: dict[tuple[Hashable, bytes], int] = {}
        self._games: dict[bytes, StageGame] = {}
        self.table.place = lambda row: f" in state {self.observations[row]!r}"
        self.table.game = self._stage_game
        self.table.on_fallback = self._count_fallback
        self.seat = Seat(
            rows=self.table.rows,
            row_of=np.zeros(0, int),
            player=players[0],
            players=len(players),
            learns=not agent.frozen,
            learning_rate=agent.learning_rate,
            exploration=Schedule.constant(0)
            if agent.frozen or agent.is_fixed
            else agent.exploration,
            steps=agent.knowledge.steps if agent.knowledge else 0,
            settled=np.zeros((0, len(players), self.table.rows.strategies.shape[2])),
        )

    def meet(self, states: States) -> None:
        """Give each state a row: a new one, unless it looks like an earlier state."""
        first, stop = states.first, states.first + len(states.labels)
        if stop > len(self.seat.row_of):
            self.seat.row_of = grown(self.seat.row_of, stop)
        if self.agent.observe is None:
            self.seat.row_of[first:stop] = range(first, stop)
            self._add_rows(states)
        elif new := self._observe(states):
            self._add_rows(new)

    def reopen(self, observations: Sequence[Hashable], legal: Sequence[NDArray[np.bool_]]) -> None:
        """Add the rows of a stored run, blank, without asking the agent's functions anything."""
        if len(legal[0]):
            self.layout.extend(legal)
        if self.agent.observe:
            self.observations = list(observations)
            for row, seen in enumerate(observations):
                self._rows[seen, self._signature(legal, row)] = row

    def watch(self) -> None:
        """Make room for the strategies that stability is measured from."""
        self.seat.settled = grown(self.seat.settled, max(self.table.size, 1))

    def knowledge(self, player: int) -> Knowledge:
        keys = [self._key(row) for row in range(self.table.size)]
        arrays = deepcopy(arrays_in_use(self.table.rows, self.table.size))
        solver = self.agent.solver
        seat = None if self.agent.observe or solver.view == View.FULL else player
        known = Knowledge(solver.name, solver.view, self.seat.steps, keys, arrays, seat)
        if self.layout.is_foe(player):
            return known.for_opponent()
        return known.including(self.agent.knowledge)

    def _observe(self, states: States) -> States | None:
        """Look up the row of each state's observation. Return the observations that are new."""
        observe: Any = self.agent.observe
        new: dict[int, Hashable] = {}
        for offset, state in enumerate(states.labels):
            seen = None if states.terminal[offset] else observe(state, self.players[0])
            legal = b"" if states.terminal[offset] else self._signature(states.legal, offset)
            try:
                row = self._rows.setdefault((seen, legal), len(self._rows))
            except TypeError:
                raise InputError(f"observe gave {seen!r}, which is not hashable.") from None
            self.seat.row_of[states.first + offset] = row
            if row == self.table.size + len(new):
                new[offset] = seen
        if not new:
            return None
        self.observations.extend(new.values())  # type: ignore[attr-defined]
        masks = [mask[list(new)] for mask in states.legal]
        return States(self.table.size, list(new.values()), masks, states.terminal[list(new)])

    def _signature(self, legal: Sequence[NDArray[np.bool_]], row: int) -> bytes:
        """States with one observation but other legal actions need rows of their own."""
        return b"".join([legal[player][row].tobytes() for player in self.layout.shown])

    def _add_rows(self, new: States) -> None:
        added = self.layout.extend(new.legal)
        if len(self.seat.settled):
            self.watch()
        initial.write_q(self.agent, self.layout, added)
        if self.agent.policy is not None:
            initial.write_policy(self.agent, self.layout, self.players, self.source, new)
        fresh = np.flatnonzero(~new.terminal) + added.start
        if self.agent.knowledge is not None:
            fresh = self._recall(self.agent.knowledge, fresh)
        if not (self.agent.frozen and self.agent.policy is not None):
            # With equal payoffs throughout, uniform play is as good as any that a rule selects,
            # and does not herd the players into one corner of a game that they do not know yet.
            is_flat = self.agent.initial_q.ndim == 0 and self.agent.solver.concept != Concept.NONE
            first_answers(self.table.rows, fresh, is_flat)

    def _recall(self, knowledge: Knowledge, fresh: NDArray[np.int64]) -> NDArray[np.int64]:
        """Fill the rows that the agent already knows, and return the others."""
        sources = np.array([knowledge.row_of.get(self._key(row), -1) for row in fresh], int)
        known, rows = sources >= 0, self.table.rows
        may_all_be_new = self.source.game is None or (self.agent.observe and not self.agent.frozen)
        if not (known.any() or may_all_be_new):
            raise InputError(
                f"The trained {knowledge.solver} agent recognises no state of this game. "
                "To carry it to another game, train it with an observe function that suits both."
            )
        knowledge.teach(rows, fresh[known], sources[known])
        if self.agent.frozen and len(rows.average):
            self.layout.play_average(fresh[known])
        return fresh[~known]

    def _key(self, row: int) -> Key:
        return self.observations[row], self._legal_labels(row)

    def _legal_labels(self, row: int) -> tuple[Labels, ...]:
        actions, legal = self.source.actions, self.layout.legal
        return tuple(tuple(compress(actions[each], legal[each][row])) for each in self.layout.shown)

    def _stage_game(self, row: int, payoffs: NDArray[np.float64]) -> StageGame:
        if like := self._games.get(signature := self._signature(self.layout.legal, row)):
            return like.with_payoffs(payoffs)
        game = StageGame(payoffs, players=self.source.players, actions=self._legal_labels(row))
        return self._games.setdefault(signature, game)

    def _count_fallback(self, name: str) -> None:
        self.fallbacks += 1
