"""From what a user calls a solver to a solver that fits the game."""

from collections.abc import Callable
from typing import Any

from gtsolve.errors import InputError, PluginError
from gtsolve.games import StageGame
from gtsolve.registry import Catalog
from gtsolve.registry.catalog import missing_modules
from gtsolve.solving.functions import as_solver
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, View

SolverLike = str | Solver | Callable[[StageGame], Any]

solvers = Catalog("solver", "gtsolve_solvers", Solver)

_VIEW_OF = {Concept.BEST_ACTION: View.OWN, Concept.SECURITY: View.JOINT}


def solver(given: SolverLike, /, **options: Any) -> Solver:
    """The solver for a name, a solver or a plain function, with these options.

    >>> solver("minimax-q").name
    'maximin'
    """
    if isinstance(given, str):
        given = solvers[given]
    elif isinstance(given, type) and issubclass(given, Solver):
        given = given()
    elif not isinstance(given, Solver):
        given = as_solver(given)
    return given.with_options(**options)


def default_solver(players: int, zero_sum: bool) -> Solver:
    """The first-party solver that finds a Nash equilibrium of such a game soonest."""
    by_players = {1: "greedy", 2: "maximin" if zero_sum else "lemke-howson"}
    return solvers[f"gtsolve/{by_players.get(players, 'logit')}"]


def require_fit(chosen: Solver, players: int, zero_sum: bool) -> None:
    """Refuse a solver that cannot run here, or cannot take such a game."""
    if reason := chosen.misfit(players, zero_sum):
        fitting = [e.record for e in solvers.entries() if not e.record.misfit(players, zero_sum)]
        fitting.sort(key=lambda each: (each.concept != chosen.concept, not each.concept))
        raise InputError(
            f"{chosen.name} does not fit: {reason}. "
            f"These do: {', '.join(each.name for each in fitting)}."
        )
    if missing := missing_modules(chosen.requires):
        raise PluginError(f"{chosen.name} needs {' and '.join(missing)}. Install it with pip.")
    if not isinstance(chosen.view, View) or not isinstance(chosen.concept, Concept):
        raise PluginError(f"{chosen.name} must declare a View and a Concept from gtsolve.")
    if chosen.concept and chosen.view != (view := _VIEW_OF.get(chosen.concept, View.FULL)):
        raise PluginError(f"{chosen.name} claims {chosen.concept.name}, which needs {view.name}.")
