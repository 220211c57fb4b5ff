"""Solving one matrix game."""

from functools import cache
from typing import Any

from gtsolve.games import StageGame
from gtsolve.solving import lookup
from gtsolve.solving.panel import Panel
from gtsolve.solving.solution import Solution
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept

_KEPT, _SMALL = 16, 250_000  # panels, and payoffs in the games that they are kept for
_idle: dict[tuple[int, tuple[int, ...]], Panel] = {}
"""Setting a panel up takes far longer than a small game does. A thread takes one out to use it."""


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
    panel = _idle.pop(key, None)
    if panel is None or chosen.zero_sum_only:
        lookup.require_fit(chosen, players, zero_sum)
    panel = panel or Panel(chosen, game.shape)

    panel.game, answers = game, panel.allocate(1)
    panel.solve(game.payoffs.reshape(1, players, -1), answers)
    strategies = answers.strategies[0]
    solution = Solution(
        game,
        tuple([strategies[player, :size] for player, size in enumerate(game.shape)]),
        answers.values[0],
        answers.regret.item(),
        panel.fallbacks.pop(0, chosen.name),
        concept_name(panel.concept, zero_sum),
        answers.joint.reshape(game.shape) if answers.joint.size else None,
    )
    if game.payoffs.size <= _SMALL and _cannot_change(chosen):
        if len(_idle) >= _KEPT:
            _idle.clear()
        _idle[key] = panel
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
