"""Solving one matrix game."""

from functools import cache
from math import prod
from typing import Any

import numpy as np

from gtsolve.games import StageGame
from gtsolve.solving import lookup
from gtsolve.solving.panel import Panel
from gtsolve.solving.solution import Solution
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept

_KEPT, _SMALL = 16, 250_000  # desks, and payoffs in the games that they are kept for


class _Desk:
    """A panel with room for one answer. Setting it up takes far longer than a small game does."""

    def __init__(self, solver: Solver, shape: tuple[int, ...]) -> None:
        self.panel = Panel(solver, shape)
        self.answers = strategies, joint, values, _ = self.panel.allocate(1)
        self.strategies = [strategies[0, player, :size] for player, size in enumerate(shape)]
        self.values, self.joint = values[0], joint.reshape(shape) if joint.size else None
        self.is_kept = len(shape) * prod(shape) <= _SMALL and _cannot_change(solver)

    def solve(self, game: StageGame, zero_sum: bool) -> Solution:
        panel = self.panel
        panel.game = game
        panel.solve(game.payoffs.reshape(1, len(game.shape), -1), self.answers)
        return Solution(
            game,
            tuple(map(np.ndarray.copy, self.strategies)),
            self.values.copy(),
            self.answers.regret.item(),
            panel.fallbacks.pop(0, panel.solver.name),
            concept_name(panel.concept, zero_sum),
            None if self.joint is None else self.joint.copy(),
        )


_idle: dict[tuple[int, tuple[int, ...]], _Desk] = {}
"""By solver and shape. A thread takes one out to use it."""


def solve_stage(
    game: StageGame, solver: lookup.SolverLike | None = None, **options: Any
) -> Solution:
    """The checked answer of `solver`, by default the first-party one that suits the game."""
    players = len(game.shape)
    zero_sum = players == 2 and game.is_constant_sum
    if solver is None:
        solver = lookup.default_solver(players, zero_sum)
    chosen = lookup.solver(solver, **options)
    key = (id(chosen), game.shape)
    desk = _idle.pop(key, None)
    if desk is None or chosen.zero_sum_only:
        lookup.require_fit(chosen, players, zero_sum)
    desk = desk or _Desk(chosen, game.shape)
    solution = desk.solve(game, zero_sum)
    if desk.is_kept:
        if len(_idle) >= _KEPT:
            _idle.clear()
        _idle[key] = desk
    return solution


@cache
def concept_name(concept: Concept, zero_sum: bool) -> str | None:
    if concept == Concept.SECURITY and zero_sum:
        return "nash"
    return concept.name.lower() if concept else None


def _cannot_change(solver: Solver) -> bool:
    """Whether it is a frozen dataclass. A panel holds a copy of the solver's options."""
    parameters = getattr(solver, "__dataclass_params__", None)
    return parameters is not None and parameters.frozen
