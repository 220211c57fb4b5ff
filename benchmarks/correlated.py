"""The utilitarian correlated equilibrium, beside QuantEcon's simplex method and SciPy's HiGHS.

We are timed from the payoffs, checks included, in a batch on one thread. The peers get their
constraints prebuilt, and QuantEcon runs in a numba loop. Our welfare must match that of HiGHS.
The peer shown is the faster of those that match it on every game. Payoffs are uniform on
[0, 1] unless a family is named. They sum to at most 0.1 if "nearly zero-sum", and 1 if "opposed".
"""

from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec
from itertools import permutations
from typing import Any

import numba
import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

_AGREEMENT = 1e-6
_HIGHS_GAMES = 30  # HiGHS takes a millisecond or more, so it gets only the first games
_QUANTECON_CELLS = 100  # on larger games its simplex method is both wrong and slow
_NOISE = {"zero-sum": 0, "nearly zero-sum": 0.1, "opposed": 1}
_JOBS = [
    ("uniform", (2, 2), 5000),
    ("uniform", (3, 3), 2000),
    ("uniform", (4, 4), 1000),
    ("uniform", (5, 5), 300),
    ("uniform", (10, 10), 30),
    ("uniform", (20, 20), 20),
    ("uniform", (3, 12), 100),
    ("uniform", (4, 4, 4), 30),
    ("tied", (10, 10), 30),
    ("zero-sum", (20, 20), 3),
    ("nearly zero-sum", (10, 10), 10),
    ("nearly zero-sum", (20, 20), 3),
    ("nearly zero-sum", (30, 30), 1),
    ("nearly zero-sum", (12, 12, 12), 1),
    ("opposed", (20, 20), 3),
    ("low-rank", (30, 30), 5),
    ("antisymmetric", (30, 30), 5),
    ("uniform", (40, 40), 3),
    ("uniform", (5, 5, 5, 5), 10),
]


def comparisons() -> Iterator[Comparison]:
    for family, shape, count in _JOBS:
        games = _games(family, shape, count)
        gt.solve_batch(games[:1], "correlated")  # compiles
        ours, found = seconds(partial(gt.solve_batch, games, "correlated", workers=1))
        welfare = found.values.sum(axis=1)
        gains, temptations = games.sum(axis=1).reshape(count, -1), _temptations(games)

        sparse = [csc_array(each) for each in temptations[:_HIGHS_GAMES]]
        theirs, optima = seconds(partial(_highs, gains, sparse), repeats=3)
        np.testing.assert_allclose(welfare[: len(optima)], optima, atol=_AGREEMENT)
        peers = [(theirs / len(optima), "HiGHS")]
        if find_spec("quantecon") and gains.shape[1] <= _QUANTECON_CELLS:
            _quantecon()(gains[:1], temptations[:1])
            theirs, optima = seconds(partial(_quantecon(), gains, temptations), repeats=3)
            if np.allclose(optima, welfare, atol=_AGREEMENT):
                peers.append((theirs / count, "QuantEcon"))
        theirs, peer = min(peers)
        job = f"correlated, {family} {'x'.join(map(str, shape))}"
        yield Comparison(job, ours / count, peer, theirs, target=2)


def _games(family: str, shape: tuple[int, ...], count: int) -> np.ndarray:
    random = np.random.default_rng(0)
    games = random.random((count, len(shape), *shape))
    if family in _NOISE:
        games[:, -1] = _NOISE[family] * games[:, -1] - games[:, :-1].sum(axis=1)
    elif family == "low-rank":
        games = (games[..., :3] - 0.5) @ random.normal(size=(count, 2, 3, shape[1]))
    elif family == "antisymmetric":
        games = games - games.swapaxes(2, 3)
    return np.floor(3 * games) if family == "tied" else games


def _temptations(games: np.ndarray) -> np.ndarray:
    """By game, deviation and cell, what the deviation gains."""
    rows = []
    for player, count in enumerate(games.shape[2:]):
        payoffs = np.moveaxis(games[:, player], player + 1, 0)
        for told, instead in permutations(range(count), 2):
            row = np.zeros_like(payoffs)
            row[told] = payoffs[instead] - payoffs[told]
            rows.append(np.moveaxis(row, 0, player + 1).reshape(len(games), -1))
    return np.stack(rows, axis=1)


def _highs(gains: np.ndarray, temptations: list[Any]) -> list[float]:
    total = np.ones((1, gains.shape[1]))
    return [
        -linprog(-gain, rows, np.zeros(rows.shape[0]), total, [1]).fun
        for gain, rows in zip(gains, temptations)
    ]


@cache
def _quantecon() -> Any:
    from quantecon.optimize import linprog_simplex

    @numba.njit
    def solve_all(gains: np.ndarray, temptations: np.ndarray) -> np.ndarray:
        zeros, total = np.zeros(temptations.shape[1]), np.ones((1, gains.shape[1]))
        optima, one = np.empty(len(gains)), np.ones(1)
        for game in range(len(gains)):
            result = linprog_simplex(gains[game], temptations[game], zeros, total, one, 2000)
            optima[game] = result.fun
        return optima

    return solve_all
