"""A short cut for solvers that select among equilibria.

In a two-player constant-sum game all equilibria, correlated and coarse ones too, pay the same.
Any saddle point is then the best for every objective.
"""

import gtsolve as gt
from gtsolve.games.stage import is_constant_sum
from gtsolve.native import inlined, window
from gtsolve.numerics.objectives import extent
from gtsolve.numerics.steepest_edge import solve_program

_MOST_CELLS = 40_000  # larger games are left to maximin, which can be interrupted


@inlined
def applies(stage: gt.Stage) -> bool:
    return len(stage.actions) == 2 and is_constant_sum(stage.payoffs)


@inlined
def play_saddle_point(stage: gt.Stage) -> bool:
    """Write both strategies of a game that is not constant, or say that it failed."""
    payoffs = window(stage.payoffs, 0, (stage.actions[0], stage.actions[1]))
    low, high = extent(stage.payoffs[0])
    return payoffs.size <= _MOST_CELLS and solve_program(payoffs, low, high, stage.strategies)


def recover_saddle_point(stage: gt.Stage) -> None:
    game = gt.StageGame.zero_sum(stage.payoffs[0].reshape(stage.actions))
    for player, strategy in enumerate(gt.solve(game, "gtsolve/maximin").strategies):
        stage.strategies[player, : len(strategy)] = strategy
