"""Solve and learn matrix and stochastic games: every answer checked, every policy graded."""

from gtsolve import plots
from gtsolve.analysis import analyse, equilibria
from gtsolve.api import solve
from gtsolve.bridges import from_gymnasium, from_openspiel, from_pettingzoo, to_pettingzoo
from gtsolve.errors import GtsolveError, InputError, PluginError, SolverError
from gtsolve.experiments import Study, compare, load, save
from gtsolve.formats import read, write
from gtsolve.games import Environment, Policy, StageGame, StochasticGame, Transitions
from gtsolve.learning import Agent, Run, episode, learn, play, success_rate, tournament
from gtsolve.native import compiled, helper
from gtsolve.planning import Plan, Report, estimate, evaluate, hold, repeated, teams, unrolled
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

__all__ = [
    "Agent",
    "Concept",
    "Environment",
    "GtsolveError",
    "InputError",
    "Plan",
    "PluginError",
    "Policy",
    "Recipe",
    "Report",
    "Run",
    "Schedule",
    "Solution",
    "Solver",
    "SolverError",
    "Stage",
    "StageGame",
    "StochasticGame",
    "Study",
    "Transitions",
    "View",
    "analyse",
    "as_solver",
    "compare",
    "compiled",
    "episode",
    "equilibria",
    "estimate",
    "evaluate",
    "from_gymnasium",
    "from_openspiel",
    "from_pettingzoo",
    "helper",
    "hold",
    "hookimpl",
    "learn",
    "load",
    "make",
    "play",
    "plots",
    "read",
    "register",
    "repeated",
    "save",
    "solve",
    "solve_batch",
    "solver",
    "success_rate",
    "teams",
    "to_pettingzoo",
    "tournament",
    "unregister",
    "unrolled",
    "write",
]
