"""Nash equilibria of stochastic games and of three-player matrix games.

The dense games are drawn as sGameSolver draws them: uniform rewards, random transitions and a
discount of 0.95. That of 64 states is the example in its README, as on other seeds it can take many
minutes. It follows its QRE homotopy with default settings, and ours is `gt.solve` with its check by
best response. The matrix games have uniform payoffs, and `logit_solve` of pygambit 17 has default
settings. Each figure is the mean over the same seeded games, built before the clock starts. Every
answer is graded by `gt.evaluate`: ours to 1e-8 and 1e-9, and the peers' to 1e-3 and 1e-6.
"""

import contextlib
import io
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

DISCOUNT = 0.95


def comparisons() -> Iterator[Comparison]:
    yield _matrix_games((4, 4, 4), count=20)
    yield _matrix_games((8, 8, 8), count=10)
    yield _dense_games(states=16, seeds=range(5), target=None)
    yield _dense_games(states=64, seeds=[42], target=10)
    sparse = gt.make("random-game", states=64, actions=4, branching=2, discount=DISCOUNT)
    yield Comparison("General-sum, 64 states, 4x4, 2 successors", _solve(sparse))
    for states, actions, branching in (300, 3, 3), (300, 4, 2), (1000, 4, 5):
        options = {"states": states, "actions": actions, "branching": branching}
        games = (gt.make("random-game", discount=DISCOUNT, seed=n, **options) for n in range(3))
        job = f"General-sum, {states:,} states, {actions}x{actions}, {branching} successors"
        yield Comparison(job, sum(map(_solve, games)) / 3)
    yield Comparison("Grid game 2", _solve(gt.make("grid-game-2")))


def _matrix_games(shape: tuple[int, ...], count: int) -> Comparison:
    ours, theirs = [], []
    for payoffs in np.random.default_rng(0).random((count, len(shape), *shape)):
        game = gt.StageGame(payoffs)
        gt.solve(game, "logit")
        time, solution = seconds(partial(gt.solve, game, "logit"))
        assert gt.evaluate(game, solution).gains.max() <= 1e-9
        ours.append(time)
        if find_spec("pygambit"):
            time, strategies = _gambit(payoffs)
            assert gt.evaluate(game, strategies).gains.max() <= 1e-6
            theirs.append(time)
    job = f"One equilibrium, {'x'.join(map(str, shape))}"
    return Comparison(job, sum(ours) / count, "Gambit's logit", sum(theirs) / count or None, 2)


def _gambit(payoffs: Any) -> tuple[float, list[list[float]]]:
    import pygambit

    game = pygambit.StrategicGame.from_arrays(*payoffs)
    time, result = seconds(partial(pygambit.nash.logit_solve, game), repeats=3)
    return time, [[chance for _, chance in strategy] for strategy in result.equilibrium]


def _dense_games(states: int, seeds: Sequence[int], target: float | None) -> Comparison:
    ours, theirs, count = [], [], len(seeds)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        rewards = rng.random((states, 2, 4, 4))
        transitions = rng.exponential(size=(states, 4, 4, states))
        transitions /= transitions.sum(axis=-1, keepdims=True)
        game = gt.StochasticGame.from_arrays(rewards, transitions, DISCOUNT)
        ours.append(_solve(game))
        if find_spec("sgamesolver"):
            time, strategies = _sgamesolver(rewards, transitions)
            assert gt.evaluate(game, strategies).state_gains.max() <= 1e-3
            theirs.append(time)
    job = f"General-sum, {states} states, 4x4, dense"
    return Comparison(job, sum(ours) / count, "sGameSolver", sum(theirs) / count or None, target)


def _solve(game: gt.StochasticGame) -> float:
    gt.solve(game)
    time, plan = seconds(partial(gt.solve, game), repeats=3)
    assert plan.report.state_gains.max() <= 1e-8
    return time


def _sgamesolver(rewards: Any, transitions: Any) -> tuple[float, list[Any]]:
    vars(np)["NaN"] = np.nan  # it uses a name that NumPy 2 has dropped
    import sgamesolver

    game = sgamesolver.SGame(list(rewards), list(transitions), DISCOUNT)

    def solve() -> Any:
        homotopy = sgamesolver.homotopy.QRE(game)
        homotopy.solver_setup()
        homotopy.solver.verbose = 0
        homotopy.solve()
        return homotopy.equilibrium.strategies

    with contextlib.redirect_stdout(io.StringIO()):
        time, strategies = seconds(solve, repeats=1)
    strategies /= strategies.sum(axis=2, keepdims=True)
    return time, list(strategies.swapaxes(0, 1))
