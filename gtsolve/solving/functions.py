"""Plain functions as solvers."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from gtsolve.errors import InputError, SolverError, unknown
from gtsolve.games import StageGame
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, Stage

_CONCEPTS = {"nash": Concept.NASH, "correlated": Concept.CORRELATED, "coarse": Concept.COARSE}


class FunctionSolver(Solver):
    """A function from a `StageGame` to one strategy for each player."""

    def __init__(self, function: Callable[[StageGame], Any], **capabilities: Any) -> None:
        self.function = function
        self.name = getattr(function, "__name__", type(function).__name__)
        vars(self).update(capabilities)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    def __call__(self, game: StageGame) -> Any:
        return self.function(game)

    def __repr__(self) -> str:
        return f"as_solver({self.name})"

    def update(self, stage: Stage) -> None:
        game = stage.game
        answer = self.function(game)
        try:
            if len(stage.joint):
                stage.joint[:] = _array(answer, game.shape).ravel()
                return
            for player, (strategy, size) in enumerate(zip(answer, game.shape, strict=True)):
                stage.strategies[player, :size] = _array(strategy, (size,))
        except (TypeError, ValueError):
            wanted = "a joint distribution" if len(stage.joint) else "one strategy for each player"
            raise SolverError(f"it returned {answer!r}, not {wanted} of {game.shape}") from None


def _array(given: Any, shape: tuple[int, ...]) -> Any:
    array = np.asarray(given, float)
    if array.shape != shape:
        raise ValueError
    return array


def as_solver(
    function: Callable[[StageGame], Any], *, concept: str | None = None, **capabilities: Any
) -> Solver:
    """Declare what a plain function handles, and what it claims of its answers.

    With `concept="nash"` every answer is held to that. With `"correlated"` or `"coarse"` the
    function returns a joint distribution. `capabilities` are attributes of `Solver`, such as
    `name`, `players` or `tolerance`.
    """
    if not callable(function):
        raise InputError(f"A solver is a name, a Solver or a function, not {function!r}.")
    allowed = [name for name in Solver.__annotations__ if name not in ("view", "concept")]
    for name in capabilities:
        if name not in allowed:
            raise unknown("capability", name, allowed)
    if concept is not None:
        if concept not in _CONCEPTS:
            raise unknown("concept", concept, _CONCEPTS)
        capabilities["concept"] = _CONCEPTS[concept]
    return FunctionSolver(function, **capabilities)
