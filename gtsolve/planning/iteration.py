"""Value iteration with any stage solver, and backward induction."""

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.games import Policy
from gtsolve.limits import require_memory
from gtsolve.native import Matrix
from gtsolve.planning.chains import ROUNDING
from gtsolve.planning.problem import Problem
from gtsolve.planning.stages import Stages
from gtsolve.progress import Progress
from gtsolve.solving import Concept

_ADVICE = "Solve with no solver named, to find a stationary equilibrium by homotopy."


def value_iteration(
    problem: Problem, stages: Stages, tolerance: float, limit: int, progress: Progress
) -> tuple[Policy, int]:
    """Shapley's method. Outside zero-sum games it need not converge, and then it raises."""
    payees, name = stages.payees, f"Value iteration with {stages.solver.name}"
    values = np.zeros((payees, problem.game.n_states + 1))
    contracts = stages.solver.concept in (Concept.SECURITY, Concept.BEST_ACTION)
    watch = _Watch(values, problem.duration, name)
    largest, previous = np.zeros(payees), np.inf
    for iteration in range(1, limit + 1):
        before, values = values, _back_up(problem, stages, values)
        changes = np.abs(values - before).max(axis=1)
        largest = np.maximum(largest, changes)
        ranges, spreads = problem.ranges[:payees], np.ptp(values[:, :-1], axis=1)
        noise = ROUNDING * np.abs(values).max(axis=1)
        # A penalty that nobody incurs widens the range, so go further for as long as that helps.
        scales = ranges + spreads if changes.max() >= previous else np.minimum(ranges, largest)
        if (changes <= tolerance * scales / 4 + noise).all():
            return stages.policy(), iteration
        previous = changes.max()
        if not contracts:
            watch.check(values, previous, iteration)
        progress.advance(note=f"change {previous:.1e}")
    raise SolverError(
        f"{name} has not converged in {limit:,} iterations: values still change by {previous:.3g}. "
        "Raise max_iterations, or solve with no solver named."
    )


def backward_induction(
    problem: Problem, stages: Stages, horizon: int, progress: Progress
) -> Policy:
    """A policy by step, whose every stage is answered in the light of the steps after it."""
    game = problem.game
    cells = 0 if stages.joint is None else game.n_cells
    copies = 5  # the policy is copied as it is checked, and best responses are as large
    size = copies * 8 * horizon * (game.n_states * sum(game.shape) + cells)
    require_memory(size, f"A policy for {game.n_states:,} states and {horizon:,} steps")
    strategies = [np.empty((horizon, *legal.shape)) for legal in game.legal]
    joint = np.empty((horizon, cells))
    values = np.zeros((stages.payees, game.n_states + 1))
    for step in reversed(range(horizon)):
        values = _back_up(problem, stages, values)
        for strategy, now in zip(strategies, stages.strategies()):
            strategy[step] = now
        if cells:
            joint[step] = stages.joint
        progress.advance()
    coarse = stages.solver.concept == Concept.COARSE
    return Policy.of(game, strategies, joint=joint if cells else None, coarse=coarse)


def _back_up(problem: Problem, stages: Stages, values: Matrix) -> Matrix:
    earlier = np.zeros_like(values)
    stages.back_up(problem.rewards, values, earlier)
    return earlier


class _Watch:
    """Raises when values come round again (Brent's method), or wander without coming closer."""

    def __init__(self, values: Matrix, duration: float, name: str) -> None:
        self.duration, self.name = duration, name
        self.saved, self.saved_at = values, 0
        self.least, self.least_at = np.inf, 0

    def check(self, values: Matrix, change: float, iteration: int) -> None:
        # Values that converge while they swing still drift by about change / duration a step.
        if np.abs(values - self.saved).max() <= 1e-6 * change / self.duration:
            raise SolverError(
                f"{self.name} cycles: its values repeat every {iteration - self.saved_at} "
                f"iterations, and change by {change:.3g} in one. {_ADVICE}"
            )
        if iteration >= 2 * self.saved_at:
            self.saved, self.saved_at = values, iteration
        if change < 0.9 * self.least:
            self.least, self.least_at = change, iteration
        elif iteration - self.least_at > 500 + 50 * self.duration:
            raise SolverError(
                f"{self.name} cycles, with no short period: after {iteration:,} iterations its "
                f"values still change by {change:.3g}. {_ADVICE}"
            )
