from . import analysis, plots
from .analysis import analyse, equilibria
from .api import solve
from .bridges import from_gymnasium, from_openspiel, from_pettingzoo, to_pettingzoo
from .errors import GtsolveError, InputError, PluginError, SolverError
from .experiments import Study, compare, load, save
from .formats import read, write
from .games import Environment, Policy, StageGame, StochasticGame, Transitions
from .learning import Agent, Run, episode, learn, play, success_rate, tournament
from .native import compiled, helper
from .planning import Plan, Report, estimate, evaluate, hold, repeated, teams, unrolled
from .registry import Recipe, hookimpl, make, register, unregister
from .solving import (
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
    "analysis",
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
