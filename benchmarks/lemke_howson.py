"""One Nash equilibrium of a two-player game, by `lemke-howson`, against QuantEcon's with capping.

Times are means over a sample of games, since a few long paths take most of the time. Payoffs are
uniform unless a family is named. "No pure" keeps only the games that have no pure equilibrium.
Ours go through `gt.solve` with its check, and QuantEcon gets `capping=10`. Both sides' games are
built beforehand, and their regret must be at most 1e-6 of the payoff range.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds
from benchmarks.zero_sum import Array, random_payoffs


def comparisons() -> Iterator[Comparison]:
    for rows, columns, games in (10, 10, 500), (30, 30, 300), (100, 100, 60), (20, 200, 60):
        payoffs = _games("uniform", games, rows, columns)
        yield _compare(f"{rows}x{columns}", payoffs)
        yield _compare(f"{rows}x{columns}, no pure", payoffs[~_has_pure_equilibrium(payoffs)])
    for family in "low-rank", "sparse", "tied":
        yield _compare(f"30x30, {family}", _games(family, 300, 30, 30))
    yield _compare("100x100, low-rank", _games("low-rank", 60, 100, 100))
    for size, games in (30, 50), (100, 4):
        skew = random_payoffs("antisymmetric", games, size, size)
        yield _compare(f"{size}x{size}, antisymmetric zero-sum", np.stack([skew, -skew], axis=1))
    for size, games, correlation in (30, 100, -0.5), (60, 10, -0.9):
        yield _compare(
            f"{size}x{size}, covariant {correlation}", _covariant(games, size, correlation)
        )


def _games(family: str, games: int, rows: int, columns: int) -> Array:
    return random_payoffs(family, 2 * games, rows, columns).reshape(games, 2, rows, columns)


def _covariant(games: int, size: int, correlation: float) -> Array:
    """The two payoffs of each cell are jointly normal. Opposed interests make paths long."""
    first, noise = np.random.default_rng(0).normal(size=(2, games, size, size))
    return np.stack([first, correlation * first + (1 - correlation**2) ** 0.5 * noise], axis=1)


def _has_pure_equilibrium(payoffs: Array) -> Any:
    first, second = payoffs[:, 0], payoffs[:, 1]
    best = (first == first.max(1, keepdims=True)) & (second == second.max(2, keepdims=True))
    return best.any(axis=(1, 2))


def _compare(job: str, payoffs: Array) -> Comparison:
    games = [gt.StageGame(each) for each in payoffs]
    ours = _mean_seconds(lambda game: gt.solve(game, "lemke-howson").strategies, games, payoffs)
    theirs = None
    if find_spec("quantecon"):
        from quantecon.game_theory import NormalFormGame, Player, lemke_howson

        built = [NormalFormGame([Player(a), Player(b.T.copy())]) for a, b in payoffs]
        theirs = _mean_seconds(lambda game: lemke_howson(game, capping=10), built, payoffs)
    return Comparison(job, ours, "QuantEcon", theirs, 2 if max(games[0].shape) >= 30 else None)


def _mean_seconds(solve: Callable[[Any], Any], games: list[Any], payoffs: Array) -> float:
    solve(games[0])  # compiles
    taken, profiles = seconds(lambda: [solve(game) for game in games])
    for (first, second), (x, y) in zip(payoffs, profiles):
        assert (first @ y).max() - x @ first @ y <= 1e-6 * np.ptp(first)
        assert (x @ second).max() - x @ second @ y <= 1e-6 * np.ptp(second)
    return taken / len(games)
