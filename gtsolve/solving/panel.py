"""One solver, set up for matrix games of one shape."""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import SolverError
from gtsolve.games import StageGame
from gtsolve.solving.regret import scratch_size
from gtsolve.solving.rounds import Seats, play_games, solve_games
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, Stage
from gtsolve.solving.table import Table
from gtsolve.solving.views import answers_for_all


class Answers(NamedTuple):
    """Arrays with the games first. `strategies` is padded, and `joint` is empty if not needed."""

    strategies: NDArray[np.float64]
    joint: NDArray[np.float64]
    values: NDArray[np.float64]
    regret: NDArray[np.float64]


class Panel:
    """The tables of all players, for one thread. One game leaves no trace in the next."""

    def __init__(self, solver: Solver, shape: tuple[int, ...]) -> None:
        self.solver, self.shape = solver, shape
        self.game: StageGame | None = None
        """The game with its labels, when only one is solved."""
        self.first_game = 0
        """Where in a batch the games that are being solved begin."""
        self.fallbacks: dict[int, str] = {}
        """By game of the batch, the solver that answered in place of `solver`."""

        players, cells = len(shape), prod(shape)
        shared = answers_for_all(solver, zero_sum=False)
        self._tables = [self._table(player) for player in range(1 if shared else players)]
        self.concept = solver.approaches or solver.concept
        if solver.selfish or solver.concept == Concept.BEST_ACTION:
            self.concept = Concept.NONE  # each part is checked, but the whole claims nothing
        self._run = solve_games if self.concept and not solver.approaches else play_games
        self._cells = cells if self.concept in (Concept.CORRELATED, Concept.COARSE) else 0
        self._seats = Seats(
            tables=[table.rows for table in self._tables],
            result=Stage(actions=np.array(shape)),
            gains=np.zeros(players),
            scratch=np.zeros(scratch_size(cells, max(shape))),
            played=np.zeros(players, int),
            playing=np.zeros((players, max(shape))),
            approaches=solver.approaches,
            iterations=max(solver.iterations, 1) if solver.approaches else 0,
            tolerance=solver.tolerance,
            poll=self._poll,
        )

    def allocate(self, games: int) -> Answers:
        players = len(self.shape)
        return Answers(
            np.zeros((games, players, max(self.shape))),
            np.zeros((games, self._cells)),
            np.empty((games, players)),
            np.empty(games),
        )

    def solve(self, payoffs: NDArray[np.float64], answers: Answers) -> None:
        """Fill `answers` for read-only `payoffs[game, player, cell]`."""
        self._run(self._seats, payoffs, *answers)

    def _table(self, player: int) -> Table:
        table = Table(self.solver, player, self.shape)
        table.extend(np.array([self.shape]))
        table.place = lambda row: self._place()
        table.game = lambda row, payoffs: self.game or StageGame(payoffs)
        table.on_fallback = self._note_fallback
        return table

    def _note_fallback(self, name: str) -> None:
        self.fallbacks[self.first_game + self._seats.game] = name

    def _place(self) -> str:
        return "" if self.game else f" on game {self.first_game + self._seats.game}"

    def _poll(self, rounds: int) -> None:
        if rounds == self._seats.iterations:
            raise SolverError(
                f"{self.solver.name} failed{self._place()}: after {rounds:,} iterations its regret "
                f"is {self._seats.gains.max():.3g}, more than {self.solver.tolerance:g} of the "
                "payoff range. Raise iterations or tolerance, or use an exact solver."
            )
