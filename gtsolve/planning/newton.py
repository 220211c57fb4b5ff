"""Newton's method on Shapley's equation, made to converge.

Pollatschek and Avi-Itzhak fix both players' strategies and solve for their values, which can
cycle. Residual-conditioned policy iteration (RCPI; Badger, Huang and Petrik, arXiv 2508.06661)
trusts such steps only while the residual falls. Here it must halve within a spell of them. If it
does not, spells of Hoffman and Karp's steps alternate with Newton's and grow until it does. They
converge at least as fast as the backups that RCPI has in their place.
"""

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.games import Policy
from gtsolve.native import Floats
from gtsolve.planning.chains import ROUNDING, TINY, approximate_values
from gtsolve.planning.policies import independent_play
from gtsolve.planning.problem import Problem
from gtsolve.planning.process import blended, rebase
from gtsolve.planning.responses import Deviations
from gtsolve.planning.stages import Stages
from gtsolve.progress import Progress
from gtsolve.solving import Concept

_SLACK = 0.1  # the regret that a stage may have while far off, as a share of the residual
_FAR = 1e-4  # a residual, as a share of the range of rewards and values
_ACCURACY = 20  # a Newton step leaves at most one part in so many of its residual
_MIXING = 16  # outcomes of a cell, from which news crosses the game in one plain backup
_PATIENCE = 48  # rounds in which Newton's steps alone may halve the residual
_SECURE_SHARE = 0.25  # the length of a spell of secure steps, beside the rounds that failed before
_REBASE_BELOW = 1e-6  # a residual this small beside the values is near their rounding errors


def rcpi(
    problem: Problem, stages: Stages, tolerance: float, limit: int, progress: Progress
) -> tuple[Policy, int]:
    """Solve a zero-sum game. Unless it mixes fast, backups are Gauss-Seidel sweeps."""
    discount, reach = problem.game.discounts[0], _Reach(problem.duration)
    rewards = problem.rewards[:1].copy()
    if not problem.can_end:  # then an offset changes no strategy, and only costs precision
        rewards -= np.clip(0, rewards.min(), rewards.max())
    base, values = np.zeros((2, 1, problem.game.n_states + 1))
    mixes = len(problem.process.next_state) >= _MIXING * problem.game.n_cells
    lowest, failures, scale, is_close = np.inf, 0, 0.0, mixes
    for iteration in range(1, limit + 1):
        if not is_close:
            stages.back_up(rewards, values, values)
        before = values.copy()
        stages.back_up(rewards, before if mixes else values, values, backwards=True)
        changes, size = np.abs(values - before), np.abs(values).max()
        residual = changes.max()
        is_close = (mixes or iteration > 1) and residual < lowest / 10
        lowest, failures = (residual, 0) if residual < lowest / 2 else (lowest, failures + 1)
        # A penalty that nobody incurs widens the range, but shows in no value.
        scale = min(max(scale, residual, size), problem.ranges[0] or np.inf)
        enough = tolerance * scale / (2 * problem.duration)
        if failures > _PATIENCE / 2:  # rounding may be in the way, so settle for passing the check
            enough = (tolerance * scale + problem.rounding((base + values)[:, :-1])[0]) / 4
        if residual + ROUNDING * size <= enough and not stages.slack:
            return stages.policy(), iteration
        # While values are far off, a stage that rounding spoils is not worth a precise answer.
        share = residual / (problem.ranges[0] + np.ptp(base + values) + TINY)
        stages.slack = _SLACK * share if share > _FAR and failures < _PATIENCE / 4 else 0.0

        if residual < _REBASE_BELOW * size:
            rebase(problem.process, discount, values[0], rewards[0])
            base, values = base + values, np.zeros_like(values)
        doublings = (failures // _PATIENCE).bit_length()
        if not doublings or failures >= (1 + _SECURE_SHARE) * _PATIENCE * 2 ** (doublings - 1):
            steps = reach.after(changes.sum())
            values += _newton_step(problem, stages, rewards[0], values[0], steps, share)
        else:
            values += _secure_step(problem, stages, rewards[0], values[0], foe=doublings % 2)
        progress.advance(note=f"residual {residual:.1e}")
    raise SolverError(
        f"RCPI has not converged in {limit:,} iterations: the residual is {residual:.3g}. "
        "Raise max_iterations or tolerance."
    )


def _newton_step(
    problem: Problem, stages: Stages, rewards: Floats, values: Floats, steps: float, share: float
) -> Floats:
    """What the current strategies add to `values` within about so many steps.

    The residual is that `share` of the range. A step can square it, if it is solved as accurately.
    """
    game, discount = problem.game, problem.game.discounts[0]
    chain, paid = blended(problem.process, rewards, independent_play(game, stages.packed))
    rebase(chain, discount, values, paid)
    accuracy = max(min(1 / (_ACCURACY + min(steps, problem.duration)), share), 1e-9)
    return approximate_values(chain, min(discount, 1 - 1 / steps), paid, accuracy)


def _secure_step(
    problem: Problem, stages: Stages, rewards: Floats, values: Floats, foe: int
) -> Floats:
    """What the other player's strategy adds to `values` against a best response of `foe`."""
    game, sign = problem.game, -1 if foe else 1
    joint = independent_play(game, stages.packed).chances(game.n_cells)
    replies = Deviations.of(game, problem.process, foe, sign * rewards, joint, Concept.NASH)
    return sign * replies.best_gains(sign * values, 0.0)


class _Reach:
    """How many steps ahead the current strategies are trusted.

    Far from the solution a full Newton step overshoots, for strategies that stall are valued as
    if they would be kept for ever. A shorter reach damps the step, and a reach of 1 is a backup.
    """

    def __init__(self, duration: float) -> None:
        self.duration, self.steps, self.residual = duration, np.inf, np.inf

    def after(self, residual: float) -> float:
        """Reach further if the residual has fallen, and less far if it has risen."""
        shorter = max(min(self.steps, self.duration) / 9, 2)
        self.steps = 3 * self.steps if residual < self.residual else shorter
        self.residual = residual
        return self.steps
