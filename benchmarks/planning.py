"""Solving zero-sum stochastic games, beside Shapley's iteration around QuantEcon's `minmax`.

The peer is a numba loop over the same sparse arrays, or over dense ones with one BLAS product a
sweep. It stops once no value changes by 1e-9, and checks nothing. Our time includes the check by
exact best response, and both sides' values must agree. Grading has no peer.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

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


def _solving(job: str, game: gt.StochasticGame, dense: bool = False) -> Comparison:
    ours, plan = seconds(lambda: gt.solve(game), budget=3)
    theirs = None
    if find_spec("quantecon"):
        theirs, values = seconds(shapley(game, dense), repeats=3)
        assert np.abs(values - plan.values[:, 0]).max() < 1e-5
    return Comparison(job, ours, _PEER, theirs, 10)


def _random(states: int, actions: int, branching: int, discount: float) -> gt.StochasticGame:
    options = {"states": states, "actions": actions, "branching": branching, "discount": discount}
    return gt.make("random-game", zero_sum=True, **options)


def _dense(states: int, actions: int, discount: float) -> gt.StochasticGame:
    rng = np.random.default_rng(0)
    rewards = rng.random((states, actions, actions))
    transitions = rng.dirichlet(np.ones(states), rewards.shape)
    return gt.StochasticGame.from_arrays(np.stack([rewards, -rewards], 1), transitions, discount)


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
    policy = gt.Policy.uniform(soccer)
    grading, report = seconds(lambda: gt.evaluate(soccer, policy), repeats=50)
    assert abs(report.values[0]) < 1e-12 < report.gains[0]
    yield Comparison("grade random play in soccer 4x5", grading)
