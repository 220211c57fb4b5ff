"""`solve`, which takes either kind of game."""

from typing import Any, overload

from gtsolve.errors import InputError
from gtsolve.games import StageGame, StochasticGame
from gtsolve.planning import Plan, solve_stochastic
from gtsolve.solving import Solution, SolverLike, solve_stage


@overload
def solve(game: StageGame, solver: SolverLike | None = None, **options: Any) -> Solution: ...
@overload
def solve(game: StochasticGame, solver: SolverLike | None = None, **options: Any) -> Plan: ...
def solve(
    game: StageGame | StochasticGame, solver: SolverLike | None = None, **options: Any
) -> Solution | Plan:
    """The checked `Solution` of a stage game, or `Plan` of a stochastic game.

    `solver` is a name, a `Solver` or a plain function, and `options` are its options. By default
    it is the first-party method that suits the game.

    >>> solve(StageGame.zero_sum([[3, -1], [-2, 1]])).values.round(4)
    array([ 0.1429, -0.1429])
    """
    if isinstance(game, StageGame):
        return solve_stage(game, solver, **options)
    if isinstance(game, StochasticGame):
        return solve_stochastic(game, solver, **options)
    raise InputError(
        f"solve needs a StageGame or a StochasticGame, not a {type(game).__name__}. "
        "Wrap payoffs in StageGame, build a named game with make, and learn a simulator."
    )
