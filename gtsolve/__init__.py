"""Solve and learn matrix and stochastic games: every answer checked, every policy graded exactly."""

from gtsolve.errors import GtsolveError, InputError, PluginError, SolverError
from gtsolve.games import Environment, Policy, StageGame, StochasticGame, Transitions
from gtsolve.native import compiled, helper
from gtsolve.registry import Recipe, hookimpl, make, register, unregister
from gtsolve.solving import (
    Concept,
    Schedule,
    Solution,
    Solver,
    Stage,
    View,
    as_solver,
    solve_batch,
    solver,
)
from gtsolve.api import solve

_LATER = {
    "analysis": "equilibria analyse",
    "formats": "read write",
    "planning": "evaluate Plan Report repeated teams hold estimate",
    "learning": "learn Agent Run play episode tournament success_rate",
    "experiments": "compare save load Study",
    "bridges": "from_openspiel from_pettingzoo to_pettingzoo from_gymnasium",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for package, names in _LATER.items():
        if name in names.split():
            return getattr(import_module(f"gtsolve.{package}"), name)
    raise AttributeError(name)
