"""The methods for stochastic games by name: which suits a game, and running it."""

from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError, unknown
from gtsolve.games import Policy
from gtsolve.planning.general_sum import FEW_STATES, LONGEST, stationary_equilibrium
from gtsolve.planning.iteration import backward_induction, value_iteration
from gtsolve.planning.newton import rcpi
from gtsolve.planning.problem import Problem
from gtsolve.planning.relaxation import relax
from gtsolve.planning.responses import Deviations
from gtsolve.planning.stages import Stages
from gtsolve.progress import Progress
from gtsolve.solving import Concept, Solver, SolverLike, lookup
from gtsolve.solving.single import concept_name

VALUE_ITERATION, POLICY_ITERATION, RCPI, RELAXATION, HOMOTOPY = NAMES = (
    "value-iteration",
    "policy-iteration",
    "rcpi",
    "relaxation",
    "homotopy",
)
BACKWARD_INDUCTION = "backward-induction"
_ROUNDS = 100_000
_SLOW_ROUNDS = 2000  # RCPI seldom takes more than 100
_HOMOTOPY_STATES = 1000


class Method(NamedTuple):
    name: str
    tolerance: float
    solver: Solver | None = None
    """The stage solver, if the method has one."""
    rounds: int | None = None
    """The most that it may take, if that is not left to the method."""


class Answer(NamedTuple):
    policy: Policy
    concept: str | None
    method: str
    iterations: int


def choose(
    problem: Problem, given: SolverLike | None, tolerance: float | None, options: dict[str, Any]
) -> Method:
    """The method that `given` stands for. `options` are for its stage solver."""
    game = problem.game
    name = _default(problem) if given is None else _method_called(given)
    if name is not None and (reason := _misfit(problem, name)):
        raise InputError(f"{name} does not fit: {reason}. Leave the choice of method to solve.")
    if name in (POLICY_ITERATION, RCPI, RELAXATION, HOMOTOPY):
        if options:
            raise InputError(f"{name} has no option {next(iter(options))!r}.")
        maximin = lookup.default_solver(2, zero_sum=True) if name == RCPI else None
        return Method(
            name, tolerance or (1e-8 if name in (RELAXATION, HOMOTOPY) else 1e-9), maximin
        )
    if name is not None or given is None:
        given = lookup.default_solver(game.n_players, problem.is_zero_sum)
    solver = lookup.solver(given, **options)
    if tolerance and "tolerance" in solver.options:
        solver = solver.with_options(tolerance=tolerance)
    name = BACKWARD_INDUCTION if game.horizon else VALUE_ITERATION
    return Method(name, tolerance or solver.tolerance, solver)


def attempts(problem: Problem, default: Method) -> list[Method]:
    """What to try in turn when the user has named no method.

    Relaxation is far quicker than the homotopy in a large game, but may never settle. Between very
    patient players, a rare zero-sum game has RCPI crawl or lose to rounding, and the homotopy is
    not troubled by the same games.
    """
    states = problem.game.n_states
    if default.name == HOMOTOPY and states > FEW_STATES and problem.duration <= LONGEST:
        return [default._replace(name=RELAXATION), default]
    is_open = default.name == RCPI and default.rounds is None
    if is_open and states <= _HOMOTOPY_STATES and problem.duration <= LONGEST:
        return [default._replace(rounds=_SLOW_ROUNDS), Method(HOMOTOPY, default.tolerance), default]
    return [default]


def run(problem: Problem, method: Method, progress: Progress) -> Answer:
    game = problem.game
    if method.name == POLICY_ITERATION:
        return _policy_iteration(problem)
    if method.solver is None:
        search = relax if method.name == RELAXATION else stationary_equilibrium
        policy, rounds = search(problem, method.tolerance, method.rounds, progress)
        return Answer(policy, "optimal" if game.n_players == 1 else "nash", method.name, rounds)
    stages = Stages(problem, method.solver)
    if game.horizon:
        policy, rounds = backward_induction(problem, stages, game.horizon, progress), game.horizon
    else:
        iterate = rcpi if method.name == RCPI else value_iteration
        limit = method.rounds or _ROUNDS
        policy, rounds = iterate(problem, stages, method.tolerance, limit, progress)
    name = f"{method.name} with {method.solver.name}"
    for other, times in stages.fallbacks.items():
        name += f" ({other} answered {text.count(times, 'stage')} in its place)"
    return Answer(policy, _claim(problem, method.solver), name, rounds)


def _default(problem: Problem) -> str:
    if problem.game.horizon:
        return VALUE_ITERATION
    if problem.game.n_players == 1:
        return POLICY_ITERATION
    return RCPI if problem.is_zero_sum else HOMOTOPY


def _method_called(given: SolverLike) -> str | None:
    """None if `given` is a stage solver."""
    if not isinstance(given, str):
        return None
    name = given.lower().replace("_", "-")
    if name in (*NAMES, BACKWARD_INDUCTION):
        return name
    if name not in lookup.solvers and get_close_matches(name, NAMES):
        raise unknown("method", given, NAMES)
    return None


def _misfit(problem: Problem, name: str) -> str | None:
    if problem.game.horizon and name not in (VALUE_ITERATION, BACKWARD_INDUCTION):
        return "it finds a stationary policy, and the game has a horizon"
    if name == BACKWARD_INDUCTION and not problem.game.horizon:
        return "it needs a horizon"
    if name == POLICY_ITERATION and problem.game.n_players != 1:
        return f"it needs one player, and the game has {problem.game.n_players}"
    if name == RCPI and not problem.is_zero_sum:
        return "it needs two equally patient players with opposite rewards"
    return None


def _claim(problem: Problem, solver: Solver) -> str | None:
    if solver.concept and problem.game.n_players == 1:
        return "optimal"
    return None if solver.selfish else concept_name(solver.concept, problem.is_zero_sum)


def _policy_iteration(problem: Problem) -> Answer:
    game = problem.game
    choices = Deviations.among(problem.process, problem.rewards[0].copy(), game.discounts[0])
    choices.best_gains(np.zeros(game.n_states + 1), 0.0)
    strategy = choices.strategy(game.legal[0], np.zeros(game.legal[0].shape), Concept.NASH)
    return Answer(Policy.of(game, [strategy]), "optimal", POLICY_ITERATION, choices.rounds)
