"""Zero-sum games, by `maximin` with its checks, against peers without any.

Batches go through `gt.solve_batch(workers=1)`, and QuantEcon's `minmax` runs in a numba loop.
Single games go through `gt.solve`. Payoffs are uniform unless a family is named. Both sides'
strategies must leave a gap of at most 1e-6 of the payoff range. HiGHS's interior-point method is
the peer where it is faster than QuantEcon, or where QuantEcon does not reach such an answer.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

Array = NDArray[np.float64]
Strategies = tuple[Array, Array]

BATCHES = {2: 200_000, 3: 100_000, 5: 50_000, 10: 10_000, 20: 2_000, 30: 1_000}
FAMILIES = ("low-rank", "antisymmetric", "sparse", "tied")
PIVOTS = 10  # for each action; without a limit QuantEcon can stall for minutes
HIGHS_AT_BEST = 0.05  # seconds; it is not timed where QuantEcon takes less


class WrongAnswer(Exception):
    pass


def random_payoffs(family: str, games: int, rows: int, columns: int, seed: int = 0) -> Array:
    """`payoffs[game, row, column]`."""
    random, shape = np.random.default_rng(seed), (games, rows, columns)
    uniform = random.random(shape)
    match family:
        case "low-rank":
            rank = max(2, min(rows, columns) // 10)
            left = random.normal(size=(games, rows, rank))
            return left @ random.normal(size=(games, rank, columns))
        case "antisymmetric":
            return uniform - uniform.swapaxes(1, 2)
        case "sparse":
            return (uniform - 0.5) * (random.random(shape) < 0.2)
        case "near-copies":
            return uniform[:, random.integers(rows, size=rows)] + 1e-10 * random.random(shape)
        case "tied":
            return np.floor(3 * uniform)
    return uniform


def comparisons() -> Iterator[Comparison]:
    for size, games in BATCHES.items():
        yield _batch("uniform", games, size, size)
    yield _batch("uniform", 5_000, 5, 40)
    yield _batch("uniform", 5_000, 40, 5)
    for family in FAMILIES:
        yield _batch(family, 2_000, 20, 20)
    yield _batch("near-copies", 20_000, 5, 5)
    for rows, columns in (100, 100), (300, 300), (50, 2000), (2000, 50):
        yield _single("uniform", rows, columns)
    for family in FAMILIES:
        yield _single(family, 300, 300)
    yield _single("uniform", 1000, 1000, games=1, target=5)
    yield from _one_call()


def _batch(family: str, games: int, rows: int, columns: int) -> Comparison:
    payoffs = random_payoffs(family, games, rows, columns)
    ours = _checked(lambda: gt.solve_batch(payoffs, "maximin", workers=1).strategies, payoffs)
    theirs = _quantecon_seconds(payoffs)
    job = f"batch, {rows}x{columns}, {family}"
    return Comparison(job, ours / games, "QuantEcon", theirs and theirs / games, 2)


def _single(family: str, rows: int, columns: int, games: int = 3, target: float = 2) -> Comparison:
    payoffs = random_payoffs(family, games, rows, columns)
    peers = {}
    with suppress(WrongAnswer):
        peers["QuantEcon"] = _quantecon_seconds(payoffs) or np.inf
    if min(peers.values(), default=np.inf) > games * HIGHS_AT_BEST:
        peers["HiGHS"] = _checked(lambda: zip(*map(_highs, payoffs)), payoffs)
    peer = min(peers, key=peers.__getitem__)
    job = f"one game, {rows}x{columns}, {family}"
    return Comparison(job, _solve_seconds(payoffs) / games, peer, peers[peer] / games, target)


def _one_call(games: int = 100) -> Iterator[Comparison]:
    import nashpy

    payoffs, job = random_payoffs("uniform", games, 5, 5), "one call, 5x5"
    ours, theirs = _solve_seconds(payoffs) / games, [nashpy.Game(matrix) for matrix in payoffs]
    taken = _checked(lambda: zip(*[game.linear_program() for game in theirs]), payoffs)
    yield Comparison(job, ours, "Nashpy", taken / games, 100)
    if find_spec("quantecon"):
        from quantecon.optimize import minmax

        taken = _checked(lambda: zip(*[minmax(matrix)[1:] for matrix in payoffs]), payoffs)
        yield Comparison(job, ours, "QuantEcon", taken / games)


def _solve_seconds(payoffs: Array) -> float:
    games = [gt.StageGame.zero_sum(matrix) for matrix in payoffs]
    return _checked(lambda: zip(*[gt.solve(game).strategies for game in games]), payoffs)


def _checked(job: Callable[[], Any], payoffs: Array) -> float:
    """The seconds that `job` takes to give both players' strategies for all the games."""
    taken, (mine, theirs) = seconds(job, repeats=7)
    upper = np.einsum("gij,gj->gi", payoffs, np.array(theirs)).max(axis=1)
    lower = np.einsum("gi,gij->gj", np.array(mine), payoffs).min(axis=1)
    if not (np.abs(upper - lower) <= 1e-6 * np.ptp(payoffs, axis=(1, 2))).all():
        raise WrongAnswer(f"A gap of {np.max(upper - lower)} is left.")
    return taken


def _quantecon_seconds(payoffs: Array) -> float | None:
    return _checked(partial(_minmax_loop(), payoffs), payoffs) if find_spec("quantecon") else None


@cache
def _minmax_loop() -> Callable[[Array], Strategies]:
    import numba
    from quantecon.optimize import minmax

    @numba.njit
    def loop(payoffs: Array) -> Strategies:
        games, rows, columns = payoffs.shape
        mine, theirs = np.empty((games, rows)), np.empty((games, columns))
        for game in range(games):
            _, mine[game], theirs[game] = minmax(payoffs[game], PIVOTS * (rows + columns))
        return mine, theirs

    for solve in loop, gt.solve_batch:  # compile both sides before any timing
        solve(np.eye(2)[None])
    return loop


def _highs(payoffs: Array) -> Strategies:
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    positive = 1 + payoffs - payoffs.min()
    result = linprog(-np.ones(columns), positive, np.ones(rows), method="highs-ipm")
    return result.ineqlin.marginals / result.fun, result.x / -result.fun
