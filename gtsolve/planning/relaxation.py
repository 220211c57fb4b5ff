"""A search for a stationary equilibrium by damped value iteration.

A stage's equilibrium can vanish as the values after it move. Its own values then jump, which upsets
the stages before it, and in a game with few successors such avalanches never end. So each stage
keeps its equilibrium while it can, and otherwise takes the one that jumps least. Random rates keep
states from swinging in step, and a search that gets no closer is shaken.

A round costs one backup. But nothing is guaranteed: some games have no equilibrium that attracts.
"""

import numpy as np

from gtsolve.errors import SolverError
from gtsolve.games import Policy
from gtsolve.planning.chains import ROUNDING
from gtsolve.planning.nearest import Nearest
from gtsolve.planning.problem import Problem
from gtsolve.planning.stages import Stages
from gtsolve.progress import Progress
from gtsolve.solving import lookup

_RATES = 0.25, 0.9
_PATIENCE = 300  # rounds in which values must get calmer than they have been since the last shake
_WORK = 1e10  # in squared cells of stages: about 20 seconds' worth
_BLIND_SHARE = 0.05  # of that for logit, which is slower, and seldom settles unless it does soon
_FEWEST_ROUNDS = 1000


def relax(
    problem: Problem, tolerance: float, limit: int | None, progress: Progress
) -> tuple[Policy, int]:
    """An equilibrium and the rounds that it took, of which there may be `limit`."""
    game, rewards = problem.game, problem.unit_rewards()
    chooses = Nearest.suits(game.shape)
    stages = Stages(problem, Nearest() if chooses else lookup.solvers["gtsolve/logit"])
    values, later = np.zeros((2, game.n_players, game.n_states + 1))
    live, rng = values[:, :-1], np.random.default_rng(0)
    limit, calmest, calmest_at = limit or _affordable_rounds(problem), np.inf, 0
    # A penalty that nobody incurs widens the range, so changes are measured against earlier ones.
    scales = np.zeros(game.n_players)
    for iteration in range(1, limit + 1):
        stages.back_up(rewards, values, later)
        changes = later - values
        spreads = problem.spreads(changes)
        scales = np.minimum(np.maximum(scales, spreads), 1)
        if (spreads <= tolerance / 100 * scales + ROUNDING * np.abs(values).max(axis=1)).all():
            return stages.policy(), iteration
        shared = changes[:, :-1].mean(axis=1, keepdims=True)
        live += shared + rng.uniform(*_RATES, game.n_states) * (changes[:, :-1] - shared)
        if (unrest := spreads.max()) < calmest:
            calmest, calmest_at = unrest, iteration
        elif iteration - calmest_at > _PATIENCE:
            live += scales[:, None] * rng.standard_normal(live.shape)
            calmest = np.inf
        if chooses:
            stages.memory[:] = (live + shared).T
        progress.advance(note=f"change {unrest:.1e}")
    raise SolverError(
        f"Relaxation has not settled in {limit:,} rounds. Raise max_iterations, or try homotopy."
    )


def _affordable_rounds(problem: Problem) -> int:
    """Few in a small game, where the homotopy is quick, and else what `_WORK` pays for."""
    game = problem.game
    work = np.square(np.diff(game.cell_start) + 4.0).sum() + len(problem.process.next_state) / 4
    affordable = _WORK / work * (1 if Nearest.suits(game.shape) else _BLIND_SHARE)
    return int(max(min(game.n_states**2, affordable), _FEWEST_ROUNDS))
