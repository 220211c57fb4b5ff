"""Solving many matrix games of one shape, on all cores."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.games.stage import is_constant_sum
from gtsolve.limits import cores
from gtsolve.native import Cube, compiled
from gtsolve.solving import lookup
from gtsolve.solving.panel import Answers, Panel
from gtsolve.solving.single import concept_name
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept


@dataclass(frozen=True, eq=False)
class BatchSolution:
    """The checked answers to a batch of games, as arrays with the games first."""

    strategies: tuple[NDArray[np.float64], ...]
    values: NDArray[np.float64]
    regret: NDArray[np.float64]
    solver: str
    concept: str | None
    joint: NDArray[np.float64] | None
    """The distributions over joint actions, if the solver correlates."""
    fallbacks: dict[int, str]
    """By game, the solver that answered where the one asked for failed."""

    def __len__(self) -> int:
        return len(self.regret)

    def __repr__(self) -> str:
        others = f" ({len(self.fallbacks):,} by a fallback)" if self.fallbacks else ""
        return (
            f"{text.count(len(self), 'game')} solved by {self.solver}{others}, "
            f"concept {self.concept}, largest regret {self.regret.max():.3g}"
        )


def solve_batch(
    payoffs: Any,
    solver: lookup.SolverLike | None = None,
    *,
    workers: int | None = None,
    **options: Any,
) -> BatchSolution:
    """Solve `payoffs[game, player, a1, ..., an]`, or zero-sum `payoffs[game, row, column]`.

    Every answer is checked as `solve` checks it, and does not depend on the other games or on
    `workers`, the most threads to use. There is at most one for each core.
    """
    games, shape = _flattened(payoffs)
    zero_sum = len(shape) == 2 and (games.shape[1] == 1 or _all_constant_sum(games))
    if solver is None:
        solver = lookup.default_solver(len(shape), zero_sum)
    chosen = lookup.solver(solver, **options)
    lookup.require_fit(chosen, len(shape), zero_sum)
    panel = Panel(chosen, shape)
    answers = panel.allocate(len(games))
    fallbacks = _solve_in_threads(panel, games, answers, _workers(workers, chosen))
    return BatchSolution(
        tuple(answers.strategies[:, player, :size] for player, size in enumerate(shape)),
        answers.values,
        answers.regret,
        chosen.name,
        concept_name(panel.concept, zero_sum),
        answers.joint.reshape(-1, *shape) if answers.joint.size else None,
        fallbacks,
    )


def _flattened(payoffs: Any) -> tuple[NDArray[np.float64], tuple[int, ...]]:
    """Read-only payoffs by game, player and cell, and the games' shape."""
    if isinstance(payoffs, np.ndarray) and payoffs.dtype == np.float64 and payoffs.size:
        games = np.ascontiguousarray(payoffs)
        inputs.require_finite(games, "payoffs")
    else:
        games = inputs.numbers(payoffs, "payoffs")
    if games.ndim == 3:
        return inputs.frozen(games.reshape(len(games), 1, -1)), games.shape[1:]
    if games.ndim < 3 or games.shape[1] != games.ndim - 2:
        raise InputError(
            f"payoffs has shape {games.shape}, but a batch needs (games, players, a1, ..., an), "
            "or (games, rows, columns) if it is zero-sum."
        )
    return inputs.frozen(games.reshape(*games.shape[:2], -1)), games.shape[2:]


@compiled
def _all_constant_sum(games: Cube) -> bool:
    for game in games:
        if not is_constant_sum(game):
            return False
    return True


def _workers(workers: int | None, solver: Solver) -> int:
    if workers is None:
        return cores() if solver.is_compiled else 1
    wanted = inputs.whole_number(workers, "workers")
    return min(wanted, cores()) if wanted > 1 else 1  # counting the cores costs an import


def _solve_in_threads(
    panel: Panel, games: NDArray[np.float64], answers: Answers, workers: int
) -> dict[int, str]:
    """Each worker takes an equal share. The caller's thread is one of them."""
    workers = min(workers, len(games))
    shares = [
        range(len(games) * k // workers, len(games) * (k + 1) // workers) for k in range(workers)
    ]
    panels = [panel, *(Panel(panel.solver, panel.shape) for _ in shares[1:])]
    stop: list[bool] = []
    solve = partial(_solve_share, games, answers, stop)
    with ThreadPoolExecutor(workers) as pool:
        try:
            others = pool.map(solve, panels[1:], shares[1:])
            solve(panel, shares[0])
            list(others)
        finally:
            stop.append(True)
    return {game: name for each in panels for game, name in each.fallbacks.items()}


def _solve_share(
    games: NDArray[np.float64], answers: Answers, stop: list[bool], panel: Panel, share: range
) -> None:
    """Solve in chunks that grow to a few hundredths of a second, so that Ctrl-C gets through."""
    needs_both = games.shape[1] < len(panel.shape) and panel.solver.concept != Concept.SECURITY
    start, size = share.start, 1
    while start < share.stop and not stop:
        chunk, began = slice(start, min(start + size, share.stop)), time.perf_counter()
        payoffs = games[chunk]
        if needs_both:
            payoffs = inputs.frozen(np.concatenate([payoffs, -payoffs], axis=1))
        panel.first_game = start
        panel.solve(payoffs, Answers(*(array[chunk] for array in answers)))
        start = chunk.stop
        size *= 4 if time.perf_counter() - began < 0.01 else 1
