"""Solving zero-sum stochastic games, beside Shapley's iteration around QuantEcon's `minmax`.

The peer is a numba loop over the same sparse arrays, or over dense ones with one BLAS product a
sweep. It stops once no value changes by 1e-9, and checks nothing. Our time includes the check by
exact best response, and both sides' values must agree. The peer's expected rewards and matrix are
built before its clock starts, while we start from the game. The lines with no peer are there to
show a cliff, should one appear.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds
from gtsolve.games import Dynamics

_PEER = "Shapley iteration, QuantEcon"
_CHANGE = 1e-9


def shapley(game: gt.StochasticGame, dense: bool) -> Callable[[], np.ndarray]:
    """The peer's solver for a game in which all actions are always legal, compiled."""
    from numba import njit
    from quantecon.optimize import minmax
    from scipy.sparse import csr_array

    @njit
    def stage_values(payoffs, values):
        for state in range(len(payoffs)):
            values[state] = minmax(payoffs[state])[0]

    starts, after, chances, paid = game.dynamics
    states = game.n_states
    rewards = np.add.reduceat(chances * paid[:, 0], starts[:-1])
    moves = csr_array((chances, after % (states + 1), starts), (game.n_cells, states + 1))
    moves = game.discount * (moves.toarray() if dense else moves)
    stage_values(np.zeros((1, *game.shape)), np.zeros(1))

    def solve() -> np.ndarray:
        values, change = np.zeros(states + 1), np.inf
        while change > _CHANGE:
            before = values.copy()
            stage_values((rewards + moves @ values).reshape(states, *game.shape), values)
            change = np.abs(values - before).max()
        return values[:-1]

    return solve


def _solving(
    job: str, game: gt.StochasticGame, dense: bool = False, target: float | None = 10
) -> Comparison:
    ours, plan = seconds(lambda: gt.solve(game), repeats=20)
    theirs = None
    if find_spec("quantecon"):
        theirs, values = seconds(shapley(game, dense), repeats=20)
        assert np.abs(values - plan.values[:, 0]).max() < 1e-5
    return Comparison(job, ours, _PEER, theirs, target)


def _alone(job: str, game: gt.StochasticGame) -> Comparison:
    ours, plan = seconds(lambda: gt.solve(game))
    assert plan.error_bound < 1e-5
    return Comparison(job, ours)


def _grading(job: str, game: gt.StochasticGame) -> Comparison:
    policy = gt.Policy.uniform(game)
    ours, report = seconds(lambda: gt.evaluate(game, policy), repeats=50, budget=1)
    assert report.gains.min() > 0
    return Comparison(f"grade random play, {job}", ours)


def _random(states: int, actions: Any, branching: int, discount: float) -> gt.StochasticGame:
    options = {"states": states, "actions": actions, "branching": branching, "discount": discount}
    return gt.make("random-game", zero_sum=True, **options)


def _dense(states: int, actions: int, discount: float) -> gt.StochasticGame:
    rng = np.random.default_rng(0)
    rewards = rng.random((states, actions, actions))
    transitions = rng.dirichlet(np.ones(states), rewards.shape)
    return gt.StochasticGame.from_arrays(np.stack([rewards, -rewards], 1), transitions, discount)


def _corridor(states: int, drifts: bool) -> gt.StochasticGame:
    """One player moves along shuffled states: surely, to a prize at one end, or with random drifts
    and rewards."""
    rng, cells = np.random.default_rng(0), 2 * states
    place = rng.permutation(states)
    after = place.argsort().astype(np.int32)[
        np.clip(place[:, None] + [-1, 1, 1, -1], 0, states - 1)
    ]
    meant = rng.random(cells) if drifts else np.ones(cells)
    rewards = rng.random(cells) if drifts else (place == 0).repeat(2)
    chances = np.stack([meant, 1 - meant], axis=1).ravel()
    dynamics = Dynamics(
        2 * np.arange(cells + 1), after.ravel(), chances, rewards.repeat(2)[:, None]
    )
    return gt.StochasticGame(dynamics, [np.ones((states, 2), bool)], discount=0.9999)


def comparisons() -> Iterator[Comparison]:
    soccer = gt.make("soccer")
    gt.solve(soccer)
    large = gt.make("soccer", rows=10, columns=14, discount=0.99)
    yield _solving("soccer 10x14, discount 0.99", large)
    for states, actions, discount in (200, 5, 0.99), (100, 10, 0.99), (200, 5, 0.9):
        job = f"dense, {states} states, {actions}x{actions} actions, discount {discount}"
        yield _solving(job, _dense(states, actions, discount), dense=True)
    shuffled = _random(200, 5, 200, 0.9)
    yield _solving("the last, with successors out of order", shuffled, dense=True)
    yield _solving("sparse, 2,000 states, 5x5 actions, discount 0.99", _random(2000, 5, 5, 0.99))
    job = "dense, 200 states, 5x5 actions, discount 0.5"
    yield _solving(job, _dense(200, 5, 0.5), dense=True, target=None)
    job = "sparse, 1,000 states, 2x40 actions, discount 0.95"
    yield _solving(job, _random(1000, [2, 40], 5, 0.95))
    yield _alone("sparse, 200 states, horizon 200", _random(200, 5, 5, 0.95).replace(horizon=200))
    yield _alone("one player, a shuffled corridor of 20,000 states", _corridor(20_000, False))
    yield _alone("the last, with random drifts", _corridor(20_000, True))
    yield _grading("soccer 4x5", soccer)
    yield _grading("500 states, 4x4x4x4", gt.make("random-game", players=4, states=500, actions=4))
