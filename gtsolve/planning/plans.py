"""Solving a stochastic game: the choice of method, and the check of its answer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError, SolverError
from gtsolve.games import Policy, StochasticGame
from gtsolve.limits import require_memory
from gtsolve.native import Matrix
from gtsolve.planning import methods
from gtsolve.planning.general_sum import LONGEST
from gtsolve.planning.grading import Report, grade
from gtsolve.planning.problem import Problem
from gtsolve.progress import Progress
from gtsolve.registry.options import checked
from gtsolve.solving import SolverLike

_SHOWN = 20
_HEADLINES = {
    "optimal": "Optimal policy",
    "nash": "Nash equilibrium",
    "security": "Security strategies (not an equilibrium)",
    "correlated": "Correlated equilibrium (marginals shown)",
    "coarse": "Coarse correlated equilibrium (marginals shown)",
    None: "Policy (no equilibrium is claimed)",
}


@dataclass(eq=False, repr=False)
class Plan(text.Printable):
    """The solution of a stochastic game, checked by exact best response in every state."""

    policy: Policy
    report: Report
    """The check: values and gains, from the start distribution and by state."""
    concept: str | None
    """What was checked: "optimal", "nash", "correlated", "coarse"; or "security", or None."""
    method: str
    """With the stage solver, if one was used, and any that had to answer in its place."""
    iterations: int
    """Rounds of the method, or steps of the homotopy."""
    error_bound: float | None
    """How far `values` can be from the game's own: it has them with one player, or zero sums."""

    @property
    def values(self) -> Matrix:
        """What the policy earns, by state and player; with a horizon, from the first step."""
        return self.report.state_values

    @property
    def exploitability(self) -> float:
        return self.report.exploitability

    def _headline(self) -> str:
        facts = [
            f"{_HEADLINES[self.concept]} by {self.method}",
            text.count(self.iterations, "iteration"),
            f"exploitability {self.exploitability:.3g}",
        ]
        if self.error_bound is not None:
            facts.append(f"values within {self.error_bound:.2g}")
        return ", ".join(facts)

    def _rows(self) -> list[Sequence[Any]]:
        policy, blanks = self.policy, [""] * len(self.policy.players)
        now = [each[0] if policy.horizon else each for each in policy.strategies]
        largest = 100 * np.abs(self.values).max()  # a value sums the rounding of many steps
        first = "state, at the first step" if policy.horizon else "state"
        rows: list[Sequence[Any]] = [
            [first, *(f"value to {name}" for name in policy.players), *policy.players],
            ["at the start", *text.denoised(self.report.values, largest), *blanks],
        ]
        for index, state in enumerate(policy.states[:_SHOWN]):
            mixtures = map(text.mixture, policy.actions, (each[index] for each in now))
            rows.append([state, *text.denoised(self.values[index], largest), *mixtures])
        if (hidden := len(policy.states) - _SHOWN) > 0:
            rows.append([f"and {hidden:,} more", *blanks, *blanks])
        return rows


class _Options(NamedTuple):
    horizon: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None
    progress: bool | None = None


def solve_stochastic(
    game: StochasticGame, solver: SolverLike | None = None, **options: Any
) -> Plan:
    """Solve a game with a known model, and check the answer in every state.

    Parameters
    ----------
    solver: "value-iteration", "policy-iteration", "rcpi", "relaxation", "homotopy", or a stage
        solver for value iteration to use. By default it is the method that suits the game.
    horizon: end the game after so many steps, and solve it by backward induction.
    tolerance: the gain allowed, as a share of the reward range times the expected duration.
    max_iterations: the most rounds: by default 100,000 of value iteration or RCPI, and as many of
        relaxation or the homotopy as take up to about a minute.
    progress: whether to show a bar; by default, in a terminal or a notebook.
    options: any others are the stage solver's.
    """
    mine = {name: options.pop(name) for name in _Options._fields if name in options}
    horizon, tolerance, limit, show = _Options(**checked(_Options, mine, "solve"))
    if (limit is not None and limit < 1) or not (tolerance is None or 0 < tolerance < 1):
        raise InputError("max_iterations must be at least 1, and tolerance between 0 and 1.")
    if horizon is not None:
        game = game.replace(horizon=horizon)
    size = 8 * (2 * game.n_players + 4) * game.n_cells + 12 * len(game.dynamics.next_state)
    require_memory(size, f"Solving {game.n_states:,} states with {game.n_cells:,} joint actions")

    problem = Problem(game)
    method = methods.choose(problem, solver, tolerance, options)._replace(rounds=limit)
    if solver is None:
        *earlier, method = methods.attempts(problem, method)
        for each in earlier:
            with suppress(SolverError):
                return _plan(problem, each, show)
    return _plan(problem, method, show)


def _plan(problem: Problem, method: methods.Method, show: bool | None) -> Plan:
    game = problem.game
    with Progress(method.name, game.horizon, unit="round", show=show, on_interrupt=_stop) as bar:
        answer = methods.run(problem, method, bar)
        report = grade(problem, answer.policy)
    rounding = problem.rounding(report.state_values.T) * problem.duration
    if answer.concept not in (None, "security"):
        _check(problem, method, report, rounding)
    bound = None
    if answer.concept == "optimal" or (answer.concept == "nash" and problem.is_zero_sum):
        # The game's value lies between what each side can ensure against a best response.
        bound = float(report.state_gains.max() + rounding.max())
    return Plan(answer.policy, report, answer.concept, answer.method, answer.iterations, bound)


def _stop() -> NoReturn:
    """Half a solution is of no use, so the first Ctrl-C ends the job."""
    raise KeyboardInterrupt


def _check(problem: Problem, method: methods.Method, report: Report, rounding: np.ndarray) -> None:
    ranges = problem.ranges
    if method.name == methods.VALUE_ITERATION or problem.game.horizon:
        # A stage solver's tolerance is a share of the stage's payoffs, which include values.
        ranges = ranges + np.ptp(report.state_values, axis=0)
    # Between players who are patient beyond measure, range x duration would excuse any policy.
    largest = np.maximum(ranges * LONGEST, np.abs(report.state_values).max(axis=0))
    allowed = method.tolerance * np.minimum(ranges * problem.duration, largest) + rounding
    if not (within := report.state_gains <= allowed).all():
        state, player = np.argwhere(~within)[0]
        raise SolverError(
            f"The answer of {method.name} failed the check: {report.players[player]} gains "
            f"{report.state_gains[state, player]:.3g} by deviating in state "
            f"{problem.game.states[state]!r}, where {allowed[player]:.3g} is allowed."
        )
