"""Every state's stage game, answered by one solver through the checked path."""

from collections import Counter
from itertools import pairwise

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import Policy, StageGame
from gtsolve.native import Cube, Floats, IntMatrix, Matrix, compiled, window
from gtsolve.planning.policies import unpacked
from gtsolve.planning.problem import Problem
from gtsolve.planning.process import Process, expectation
from gtsolve.solving import Concept, Solver, View
from gtsolve.solving.lookup import require_fit
from gtsolve.solving.rows import Rows, answer, payoffs_of, still_holds
from gtsolve.solving.table import Table
from gtsolve.solving.views import answers_for_all, write_joint_view

_KEEP_WITHIN = 2e-15  # an old answer's regret is paid at every step, so it must be next to none
_CHUNK = 2**18  # cells between returns to Python, where Ctrl-C is heard


class Stages:
    """One table if an answer holds every player's strategy, and otherwise one for each player."""

    def __init__(self, problem: Problem, solver: Solver) -> None:
        game = self.game = problem.game
        require_fit(solver, game.n_players, problem.is_zero_sum)
        blind = solver.view == View.STATE or (solver.view == View.OWN and game.n_players > 1)
        if blind or solver.approaches:
            raise InputError(
                f"{solver.name} is for the learner: it does not answer a whole stage game at once. "
                "Learn the game with it, or solve with another solver or with none."
            )
        self.solver, self._process = solver, problem.process
        self.slack = 0.0
        """The regret, as a share of a stage's range, that new answers may have for now."""
        self.fallbacks: Counter[str] = Counter()
        shared = answers_for_all(solver, problem.is_zero_sum)
        self._tables = [self._table(player) for player in range(1 if shared else game.n_players)]
        self.payees = game.n_players if solver.view == View.FULL else len(self._tables)
        """How many players' payoffs `back_up` needs: in a zero-sum game, one."""
        cuts = game.cell_start.searchsorted(np.arange(0, game.n_cells, _CHUNK))
        self._chunks = list(pairwise([*cuts.tolist(), game.n_states]))

    def back_up(
        self, rewards: Matrix, values: Matrix, out: Matrix, backwards: bool = False
    ) -> None:
        """Answer the games of `rewards[player, cell]` followed by `values[player, state]`.

        Their values go to `out`. If that is `values`, each state sees those before it updated.
        """
        game = self.game
        # Where nothing follows, a discount of 0 spares a pass over the transitions.
        discounts = game.discounts * (values is out or values.any())
        model = self._process, game.action_counts, discounts, rewards
        for player, table in enumerate(self._tables):
            alone = len(self._tables) > 1
            table.rows.tolerance = max(self.solver.tolerance, self.slack)
            for start, stop in self._chunks[::-1] if backwards else self._chunks:
                order = (stop - 1, start - 1, -1) if backwards else (start, stop, 1)
                _back_up(table.rows, player, alone, *model, values, out, *order)

    @property
    def packed(self) -> Cube:
        """The first table's strategies, by state, player and rank among the legal actions."""
        return self._tables[0].rows.strategies

    @property
    def memory(self) -> Matrix:
        """The first table's `stage.memory`, by state, for a solver that keeps as much in each."""
        return self._tables[0].rows.memory.reshape(self.game.n_states, -1)

    @property
    def joint(self) -> Floats | None:
        """The probability of each cell, if the players correlate."""
        first = self._tables[0]
        return first.rows.joint.copy() if first.correlates and not self.solver.selfish else None

    def strategies(self) -> list[Matrix]:
        """For each player, by state and action."""
        if len(self._tables) == 1:
            return unpacked(self.game, self.packed.swapaxes(0, 1))
        parts = (table.rows.strategies[:, table.rows.stage.player] for table in self._tables)
        return unpacked(self.game, parts)

    def policy(self) -> Policy:
        coarse = self.solver.concept == Concept.COARSE
        return Policy.of(self.game, self.strategies(), joint=self.joint, coarse=coarse)

    def _table(self, player: int) -> Table:
        game, fallbacks = self.game, self.fallbacks
        table = Table(self.solver, player, game.shape)
        table.extend(game.action_counts)
        table.rows.stage.played = -1
        table.place = lambda row: f" in state {game.states[row]!r}"
        table.game = lambda row, payoffs: StageGame(
            payoffs, players=game.players, actions=game.legal_actions(row)
        )
        table.on_fallback = lambda name: fallbacks.update([name])
        return table


@compiled
def _back_up(
    rows: Rows,
    player: int,
    alone: bool,
    process: Process,
    action_counts: IntMatrix,
    discounts: Floats,
    rewards: Matrix,
    values: Matrix,
    out: Matrix,
    start: int,
    stop: int,
    step: int,
) -> None:
    # Windows spare each state the counting of references to these.
    rewards, values = window(rewards, 0, rewards.shape), window(values, 0, values.shape)
    action_counts = window(action_counts, 0, action_counts.shape)
    tolerance, reorders = rows.tolerance, rows.sees == View.JOINT and player > 0
    for state in range(start, stop, step):
        seen, first = payoffs_of(rows, state), process.option_start[state]
        for payee in range(len(seen)):
            whose = payee if rows.sees == View.FULL else player
            payoffs = window(rows.scratch if reorders else seen[payee], 0, seen[payee].shape)
            paid, discount = window(rewards[whose], first, payoffs.shape), discounts[whose]
            for cell in range(len(payoffs)):
                later = expectation(process, first + cell, values[whose]) if discount else 0.0
                payoffs[cell] = paid[cell] + discount * later
            if reorders:
                write_joint_view(payoffs, action_counts[state], player, seen[0])
        rows.tolerance = min(tolerance, _KEEP_WITHIN)
        holds = still_holds(rows, state)
        rows.tolerance = tolerance
        if not holds:
            answer(rows, state)
        if alone:
            out[player, state] = rows.values[state, rows.stage.player]
        else:
            for payee in range(len(seen)):
                out[payee, state] = rows.values[state, payee]
