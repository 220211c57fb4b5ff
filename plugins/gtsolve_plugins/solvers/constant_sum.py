"""A short cut for solvers that select among equilibria.

In a two-player constant-sum game all equilibria, correlated and coarse ones too, pay the same.
Any saddle point is then the best for every objective.
"""

import numpy as np

import gtsolve as gt
from gtsolve.games.stage import is_constant_sum
from gtsolve.native import helper, inlined, window
from gtsolve.numerics.objectives import extent
from gtsolve.numerics.steepest_edge import solve_program
from gtsolve.solving import play_pure

_MOST_CELLS = 40_000  # larger games are left to maximin, which can be interrupted


@inlined
def applies(stage: gt.Stage) -> bool:
    return len(stage.actions) == 2 and is_constant_sum(stage.payoffs)


@helper
def play_saddle_point(stage: gt.Stage) -> bool:
    """Write the first pure saddle point, or else a mixed one, or say that it failed."""
    rows, columns = stage.actions[0], stage.actions[1]
    payoffs = window(stage.payoffs, 0, (rows, columns))
    safest, ensured, low, high = 0, -np.inf, np.inf, -np.inf
    for row in range(rows):
        lowest, highest = extent(payoffs[row])
        safest = row if lowest > ensured else safest
        ensured, low, high = max(ensured, lowest), min(low, lowest), max(high, highest)
    for column in range(columns):
        if payoffs[safest, column] == ensured and extent(payoffs[:, column])[1] == ensured:
            play_pure(stage, 0, safest)
            play_pure(stage, 1, column)
            return True
    return payoffs.size <= _MOST_CELLS and solve_program(payoffs, low, high, stage.strategies)


def recover_saddle_point(stage: gt.Stage) -> None:
    game = gt.StageGame.zero_sum(stage.payoffs[0].reshape(stage.actions))
    for player, strategy in enumerate(gt.solve(game, "gtsolve/maximin").strategies):
        stage.strategies[player, : len(strategy)] = strategy
