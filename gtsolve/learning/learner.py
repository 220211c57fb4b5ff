"""One agent in one run: its table, and which row stands for which state."""

from collections.abc import Hashable, Sequence
from copy import deepcopy
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.games import StageGame
from gtsolve.games.inputs import Labels
from gtsolve.learning import initial
from gtsolve.learning.agent import Agent
from gtsolve.learning.knowledge import Key, Knowledge
from gtsolve.learning.layout import Layout
from gtsolve.learning.loop import Seat, first_answers
from gtsolve.learning.observer import Observer
from gtsolve.learning.sources import Source, States
from gtsolve.solving import Concept, Schedule, View
from gtsolve.solving.table import Table, grown
from gtsolve.solving.views import actions_in_view


class Learner:
    """Plays for `players`: one of them, or all in self-play with a solver that answers for all."""

    def __init__(self, agent: Agent, players: range, source: Source) -> None:
        agent = agent.suited_to(source.discounts[players].max() * (1 - source.end_chance))
        self.agent, self.players, self.source = agent, players, source
        if agent.knowledge:
            agent.knowledge.require_seat(players[0])
        self.table = self._table()
        self.layout = Layout(self.table)
        self.seat = self._seat()
        self.observer = Observer(agent.observe, self.layout) if agent.observe else None
        self.fallbacks = 0
        self._games: dict[bytes, StageGame] = {}

    @property
    def observations(self) -> Sequence[Hashable]:
        """What each row stands for."""
        return self.observer.observations if self.observer else self.source.states

    def meet(self, states: States) -> None:
        """Give each state a row: a new one, unless it looks like an earlier state."""
        first, stop = states.first, states.first + len(states.labels)
        if stop > len(self.seat.row_of):
            self.seat.row_of = grown(self.seat.row_of, stop)
        rows, new = self.observer.look_at(states) if self.observer else (range(first, stop), states)
        self.seat.row_of[first:stop] = rows
        if new:
            self._add_rows(new)

    def reopen(self, observations: Sequence[Hashable], legal: Sequence[NDArray[np.bool_]]) -> None:
        """Add the rows of a stored run, blank, without asking the agent's functions anything."""
        if len(legal[0]):
            self.layout.extend(legal)
        if self.observer:
            self.observer.reopen(observations, legal)

    def watch(self) -> None:
        """Make room for the strategies that stability is measured from."""
        self.seat.settled = grown(self.seat.settled, max(self.table.size, 1))

    def knowledge(self, player: int) -> Knowledge:
        keys = [self._key(row) for row in range(self.table.size)]
        arrays = deepcopy(self.table.arrays())
        solver = self.agent.solver
        seat = None if self.agent.observe or solver.view == View.FULL else player
        known = Knowledge(solver.name, solver.view, self.seat.steps, keys, arrays, seat)
        if self.layout.is_foe(player):
            return known.for_opponent()
        return known.including(self.agent.knowledge)

    def _table(self) -> Table:
        solver, player, game = self.agent.solver, self.players[0], self.source.game
        widest = actions_in_view(solver.view, player, game.action_counts).max() if game else None
        table = Table(solver, player, tuple(map(len, self.source.actions)), widest)
        table.place = lambda row: f" in state {self.observations[row]!r}"
        table.game, table.on_fallback = self._stage_game, self._count_fallback
        return table

    def _seat(self) -> Seat:
        agent, rows = self.agent, self.table.rows
        explores = not (agent.frozen or agent.is_fixed)
        return Seat(
            rows=rows,
            row_of=np.zeros(0, int),
            observes=agent.observe is not None,
            player=self.players[0],
            players=len(self.players),
            learns=not agent.frozen,
            learning_rate=agent.learning_rate,
            exploration=agent.exploration if explores else Schedule.constant(0),
            most_exploration=1,
            steps=agent.knowledge.steps if agent.knowledge else 0,
            settled=np.zeros((0, len(self.players), rows.strategies.shape[2])),
        )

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
        if like := self._games.get(signature := self.layout.signature(self.layout.legal, row)):
            return like.with_payoffs(payoffs)
        game = StageGame(payoffs, players=self.source.players, actions=self._legal_labels(row))
        return self._games.setdefault(signature, game)

    def _count_fallback(self, name: str) -> None:
        self.fallbacks += 1
