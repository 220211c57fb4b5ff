"""The Python side of `Rows`: their memory, and what happens when compiled code cannot answer."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError, PluginError, SolverError
from gtsolve.games import StageGame
from gtsolve.limits import require_memory
from gtsolve.native import mirror
from gtsolve.solving.lookup import solvers
from gtsolve.solving.regret import scratch_size
from gtsolve.solving.rows import MIXED, Rows, accept, answer_all, focus
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, SolverStage, Stage, View, give_up
from gtsolve.solving.views import actions_in_view

BY_ROW = ("actions", "values", "pure", "counts", "rate_factors", "strategies", "average")
BY_CELL = ("visits", "joint")
_KEPT_STAGES = 4096  # making one takes as long as the rest of a step in Python


class Table:
    """A growing set of rows that one solver answers for one player, or for all.

    `shape` has the most actions that each of the game's players can have, and `widest` the most
    that one will have in the view of any row, if that is known to be less. For messages and for
    plain functions, `place(row)` says where a row is, and `game(row, payoffs)` labels it.
    `on_fallback(name)` hears of each answer that another solver had to give.
    """

    def __init__(
        self, solver: Solver, player: int, shape: tuple[int, ...], widest: int | None = None
    ) -> None:
        self.solver, self.player, self.shape = solver, player, shape
        self.size = 0
        self.on_fallback: Callable[[str], None] = lambda name: None
        self.place: Callable[[int], str] = lambda row: ""
        self.game: Callable[[int, NDArray[np.float64]], StageGame]
        self.game = lambda row, payoffs: StageGame(payoffs)
        self._raised: list[Exception] = []
        self._stages = lru_cache(_KEPT_STAGES)(self._new_stage)

        widths = actions_in_view(solver.view, player, np.array([shape]))[0]
        seats, widest = len(widths), widest or int(widths.max())
        payees = seats if solver.view == View.FULL else 1
        self.rows = Rows(
            sees=solver.view,
            concept=solver.concept,
            tolerance=solver.tolerance,
            reusable=solver.reusable and solver.concept != Concept.NONE,
            on_error=self._raised.append,
            in_python=self._answer_in_python,
            actions=np.zeros((0, seats), int),
            cell_start=np.zeros(1, int),
            memory_start=np.zeros(1, int),
            payoffs=np.zeros(0),
            visits=np.zeros(0, int),
            joint=np.zeros(0),
            memory=np.zeros(0),
            strategies=np.zeros((0, seats, widest)),
            average=np.zeros((0, widest)),
            values=np.zeros((0, payees)),
            pure=np.zeros((0, seats), int),
            counts=np.zeros(0, int),
            rate_factors=np.zeros(0),
            stage=Stage(player=player if solver.view == View.FULL else 0),
            gains=np.zeros(seats),
            scratch=np.zeros(0),
        )
        if solver.is_compiled:
            self._compile()

    @property
    def correlates(self) -> bool:
        return self.solver.concept in (Concept.CORRELATED, Concept.COARSE)

    def extend(self, action_counts: NDArray[np.int64]) -> range:
        """Add a row of zero payoffs and uniform play for each line of counts by player."""
        rows, solver = self.rows, self.solver
        actions = actions_in_view(solver.view, self.player, action_counts)
        cells = np.ones(len(actions), int) if solver.view == View.STATE else actions.prod(axis=1)
        new = range(self.size, self.size + len(actions))
        added, ends = slice(new.start, new.stop), slice(new.start + 1, new.stop + 1)
        cell_ends = rows.cell_start[self.size] + np.cumsum(cells)
        memory_ends = rows.memory_start[self.size] + np.cumsum(self._memory_sizes(actions))
        self._reserve(new.stop, int(cell_ends[-1]), int(memory_ends[-1]), int(cells.max()))

        rows.actions[added], rows.cell_start[ends] = actions, cell_ends
        rows.memory_start[ends] = memory_ends
        legal = np.arange(rows.strategies.shape[2]) < actions[..., None]
        np.divide(legal, actions[..., None], out=rows.strategies[added])
        if self.correlates:
            rows.joint[rows.cell_start[new.start] : cell_ends[-1]] = np.repeat(1 / cells, cells)
        rows.pure[added], rows.rate_factors[added] = MIXED, 1
        self.size = new.stop
        return new

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Views of all that the rows hold, without the spare room."""
        rows, size = self.rows, self.size
        lengths = self._lengths(size, rows.cell_start[size], rows.memory_start[size])
        return {name: getattr(rows, name)[:length] for name, length in lengths.items()}

    def stage(self, row: int) -> Stage:
        """A row as plain Python sees it. Its arrays are views of the table's."""
        stage, now = self._stages(row), self.rows.stage
        vars(stage).update(
            count=int(self.rows.counts[row]),
            played=now.played,
            step=now.step,
            draw=now.draw,
            rate_factor=now.rate_factor,
        )
        return stage

    def _new_stage(self, row: int) -> Any:
        fields: Any = SimpleNamespace(player=self.rows.stage.player)
        focus(self.rows, row, fields)
        for array in (fields.payoffs, fields.actions, fields.visits):
            array.setflags(write=False)
        payoffs, shape = fields.payoffs, (-1, *fields.actions.tolist())
        stage = _PythonStage()
        vars(stage).update(vars(fields), make_game=lambda: self.game(row, payoffs.reshape(shape)))
        return stage

    def _memory_sizes(self, actions: NDArray[np.int64]) -> NDArray[np.int64]:
        if (actions == actions[0]).all():
            kinds, kind_of = actions[:1], np.zeros(len(actions), int)
        else:
            kinds, kind_of = np.unique(actions, axis=0, return_inverse=True)
        sizes = np.array([self.solver.memory_size(tuple(kind)) for kind in kinds.tolist()])
        if sizes.dtype.kind not in "iu" or sizes.ndim != 1 or sizes.min() < 0:
            raise PluginError(f"{self.solver.name}.memory_size gave {sizes[0]}, not a length.")
        return sizes[kind_of.ravel()]

    def _lengths(self, size: int, cells: int, memory: int) -> dict[str, int]:
        """How long each array is when the table has so many rows, cells and words of memory."""
        lengths = dict.fromkeys(BY_ROW, size) | dict.fromkeys(BY_CELL, cells)
        return lengths | {
            "average": size if self.solver.averaged else 0,
            "joint": cells if self.correlates else 0,
            "cell_start": size + 1,
            "payoffs": cells * self.rows.values.shape[1],
            "memory_start": size + 1,
            "memory": memory,
        }

    def _reserve(self, size: int, cells: int, memory: int, largest: int) -> None:
        rows = self.rows
        lengths = self._lengths(size, cells, memory)
        lengths["scratch"] = scratch_size(largest, rows.strategies.shape[2])
        short = {name: n for name, n in lengths.items() if n > len(getattr(rows, name))}
        words = sum(n * prod(getattr(rows, name).shape[1:]) for name, n in short.items())
        require_memory(8 * words, f"A table of {size:,} states for {self.solver.name}")
        for name, length in short.items():
            setattr(rows, name, grown(getattr(rows, name), length))
            self._stages.cache_clear()

    def _compile(self) -> None:
        solver = self.solver
        names = (name for name in dir(solver) if not name.startswith("_"))
        self._options = mirror("Options", {name: getattr(solver, name) for name in names})
        try:
            kernel: Any = type(solver).update
            self.rows.kernel = kernel.address(self._options, SolverStage())
        except Exception as error:  # numba raises more kinds than its own
            raise PluginError(
                f"The update method of {solver.name} does not compile. Any function that it calls "
                "needs @gtsolve.helper, self has only numbers and arrays, and the stage's payoffs, "
                f"actions and visits can only be read. {error}"
            ) from None
        self.rows.options = self._options.address

    def _answer_in_python(self, row: int) -> None:
        """Try in turn all that the solver has besides a kernel."""
        solver, fault = self.solver, None
        updates: list[Callable[[Stage], object]] = [] if solver.is_compiled else [solver.update]
        updates += [self._raise_again] if self._raised else []
        updates += [] if type(solver).recover is Solver.recover else [solver.recover]
        updates += [self._fall_back] if solver.fallback else []
        for update in updates:
            if not (fault := self._attempt(update, row)):
                return
        raise SolverError(f"{solver.name} failed{self.place(row)}: {fault or self._fault(row)}.")

    def _raise_again(self, stage: Stage) -> None:
        """What a kernel raised is then treated as it would be in plain Python."""
        raise self._raised.pop()

    def _attempt(self, update: Callable[[Stage], object], row: int) -> str | None:
        """Let `update` answer a row, and say what is wrong, if anything."""
        stage = self.stage(row)
        try:
            if update(stage) is not None:
                raise TypeError("update must write its answer into the stage, not return it")
        except SolverError as error:
            give_up(stage)
            return str(error).rstrip(".")
        except InputError:
            raise
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise SolverError(f"{self.solver.name} failed{self.place(row)}: {problem}") from error
        self.rows.stage.rate_factor = stage.rate_factor
        return None if accept(self.rows, row) else self._fault(row)

    def _fall_back(self, stage: Stage) -> None:
        other = solvers[str(self.solver.fallback)]
        if (other.view, other.concept) != (self.solver.view, self.solver.concept):
            raise SolverError(f"its fallback, {other.name}, has another view or concept")
        table = Table(other, stage.player, tuple(stage.actions.tolist()))
        table.extend(stage.actions[None])
        table.rows.payoffs[:] = stage.payoffs.ravel()
        answer_all(table.rows, 0, 1)
        found = table.stage(0)
        stage.strategies[:, : found.strategies.shape[1]] = found.strategies
        stage.joint[:], stage.values[:] = found.joint, found.values
        self.on_fallback(other.name)

    def _fault(self, row: int) -> str:
        """Why the check refused a row's answer."""
        stage = self.stage(row)
        strategies = [each[:size] for each, size in zip(stage.strategies, stage.actions)]
        for chances in [stage.joint] if self.correlates else strategies:
            if not (chances.min() >= 0 and abs(chances.sum() - 1) < 1e-9):
                return f"its answer {chances} is not a probability distribution"
        if self.solver.concept == Concept.NONE:
            return f"its value {stage.values[0]} or rate factor {stage.rate_factor} is not valid"
        gains = self.rows.gains[: len(stage.payoffs)]
        return (
            f"its answer has a regret of {gains.max():.3g}, where {self.solver.tolerance:g} "
            f"of the payoff range ({np.ptp(stage.payoffs[gains.argmax()]):.3g}) is allowed"
        )


class _PythonStage:
    """Has the fields of a `Stage` as ordinary attributes. Assigning to an array copies into it."""

    make_game: Callable[[], StageGame]

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(current := vars(self).get(name), np.ndarray):
            current[...] = value
        else:
            vars(self)[name] = value

    @property
    def game(self) -> StageGame:
        return self.make_game()


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """`array` with zeros added up to `length`, and room to spare so that growing stays cheap."""
    if length <= len(array):
        return array
    larger = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
