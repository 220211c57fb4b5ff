"""A short cut for solvers that select among equilibria.

In a two-player constant-sum game all equilibria, correlated and coarse ones too, pay the same.
Any saddle point is then the best for every objective.
"""

import gtsolve as gt
from gtsolve.games.stage import is_constant_sum
from gtsolve.native import helper, inlined, window
from gtsolve.numerics.saddle import find_saddle_point

_MOST_WORK = 200**3  # larger games are left to maximin, which can be interrupted


@inlined
def applies(stage: gt.Stage) -> bool:
    return len(stage.actions) == 2 and is_constant_sum(stage.payoffs)


@helper
def play_saddle_point(stage: gt.Stage) -> bool:
    """Write the first pure saddle point, or else a mixed one, or say that it failed."""
    payoffs = window(stage.payoffs, 0, (stage.actions[0], stage.actions[1]))
    return find_saddle_point(payoffs, stage.strategies, _MOST_WORK)


def recover_saddle_point(stage: gt.Stage) -> None:
    game = gt.StageGame.zero_sum(stage.payoffs[0].reshape(stage.actions))
    for player, strategy in enumerate(gt.solve(game, "gtsolve/maximin").strategies):
        stage.strategies[player, : len(strategy)] = strategy
