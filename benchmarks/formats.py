"""Reading a file into a checked game with exact payoffs, and writing it.

For .nfg the peer is the faster of OpenSpiel, which gives floats and takes only the payoff variant,
and pygambit. For a stochastic game it is sGameSolver. No peer reads a stage game from a table, so
pandas stands in: it only parses the cells, with `float_precision="round_trip"`, and builds and
checks no game. numba is loaded beforehand, as it is once a process has solved a game.
"""

import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import gtsolve as gt
from benchmarks.harness import Comparison, seconds

TARGET = 2
timed = partial(seconds, budget=0.5)


def comparisons() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    gt.solve(gt.StageGame.zero_sum([[1, -1], [-1, 1]]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _nfg_files(random, folder / "game.nfg")
        yield from _grids(random, folder / "grid.csv")
        yield from _long_tables(random, folder / "long.csv")
        yield from _stochastic_games(random, folder / "dynamic.csv")


def _read(path: Path) -> tuple[float, Any]:
    gt.read(path)  # to compile
    return timed(partial(gt.read, path))


def _nfg_files(random: np.random.Generator, path: Path) -> Iterator[Comparison]:
    thirds = random.integers(-999, 1000, (2, 100, 100)) * Fraction(1, 3)
    games = {f"{n}x{n}": random.uniform(-100, 100, (2, n, n)).round(3) for n in (5, 100, 1000)}
    games["300x300, 17 digits"] = random.normal(size=(2, 300, 300))
    games["20x20x20x20, integers"] = random.integers(-99, 100, (4, 20, 20, 20, 20))
    games["100x100, fractions"] = thirds
    for name, payoffs in games.items():
        game = gt.StageGame(payoffs)
        gt.write(game, path)
        yield _read_nfg(game, path, f".nfg, {name}", _openspiel, _gambit)
    game = gt.StageGame(games["100x100"])
    ours = timed(partial(gt.write, game, path))[0]
    if not find_spec("pygambit"):
        yield Comparison("write .nfg, 100x100", ours, "pygambit")
        return
    import pygambit

    theirs = timed(partial(pygambit.read_nfg(str(path)).to_nfg, str(path)))[0]
    yield _read_nfg(game, path, ".nfg with outcomes, 100x100", _gambit)
    yield Comparison("write .nfg, 100x100", ours, "pygambit", theirs, TARGET)


def _read_nfg(game: gt.StageGame, path: Path, job: str, *peers: Callable[..., Any]) -> Comparison:
    ours, found = _read(path)
    assert np.array_equal(found.given, game.given)
    times = [time for peer in peers if (time := peer(game, path))]
    theirs, name = min(times, default=(None, "OpenSpiel"))
    return Comparison(f"read {job}", ours, name, theirs, TARGET)


def _openspiel(game: gt.StageGame, path: Path) -> tuple[float, str] | None:
    if not find_spec("pyspiel"):
        return None
    import pyspiel

    theirs, found = timed(lambda: pyspiel.load_nfg_game(path.read_text()))
    if game.n_players == 2:
        payoffs = [found.row_utilities(), found.col_utilities()]
    else:
        payoffs = [found.player_utilities(player) for player in range(game.n_players)]
    assert np.allclose(payoffs, game.payoffs)
    return theirs, "OpenSpiel"


def _gambit(game: gt.StageGame, path: Path) -> tuple[float, str] | None:
    """Only on small games, as it is by far the slower peer."""
    if not find_spec("pygambit") or game.payoffs.size > 20_000:
        return None
    import pygambit

    theirs, found = timed(lambda: pygambit.read_nfg(str(path)))
    assert np.allclose(np.array(found.to_arrays(), float), game.payoffs)
    return theirs, "pygambit"


def _grids(random: np.random.Generator, path: Path) -> Iterator[Comparison]:
    for size in (5, 100, 1000):
        matrix = random.uniform(-100, 100, (size, size)).round(3)
        yield _zero_sum(matrix, path, f"{size}x{size}")
    yield _zero_sum(matrix, path, "1000x1000, decimal commas", sep=";", decimal=",")
    yield _zero_sum(random.normal(size=(1000, 1000)), path, "1000x1000, 17 digits")
    yield _zero_sum(matrix.reshape(-1, 10), path, "100000x10")

    matrix, book = matrix[:100, :100], path.with_suffix(".xlsx")
    pd.DataFrame(matrix).to_excel(book)
    theirs, frame = timed(lambda: pd.read_excel(book, index_col=0))
    ours, game = _read(book)
    assert np.array_equal(game.payoffs[0], matrix)
    assert np.array_equal(frame, matrix)
    yield Comparison("read a zero-sum grid, 100x100, xlsx", ours, "pandas", theirs, TARGET)

    game = gt.StageGame(random.uniform(-100, 100, (2, 1000, 1000)).round(3))
    yield from _round_trip(game, path, "a grid of pairs, 1000x1000")


def _zero_sum(matrix: np.ndarray, path: Path, job: str, **dialect: str) -> Comparison:
    pd.DataFrame(matrix).to_csv(path, **dialect)
    ours, game = _read(path)
    theirs, frame = timed(
        lambda: pd.read_csv(path, index_col=0, float_precision="round_trip", **dialect)
    )
    assert np.array_equal(game.payoffs[0], matrix)
    assert np.array_equal(frame, matrix)
    return Comparison(f"read a zero-sum grid, {job}", ours, "pandas", theirs, TARGET)


def _long_tables(random: np.random.Generator, path: Path) -> Iterator[Comparison]:
    for shape in ((100, 100, 100), (4, 10, 50, 100)):
        actions = [[f"move {number}" for number in range(size)] for size in shape]
        game = gt.StageGame(random.integers(-99, 100, (len(shape), *shape)), actions=actions)
        yield from _round_trip(game, path, f"a long table, {'x'.join(map(str, shape))}")


def _round_trip(game: gt.StageGame, path: Path, job: str) -> Iterator[Comparison]:
    """pandas reads and writes the same cells. It leaves a pair as text."""
    writing = timed(partial(gt.write, game, path))[0]
    reading, found = _read(path)
    assert np.array_equal(found.payoffs, game.payoffs)
    theirs, frame = timed(lambda: pd.read_csv(path, float_precision="round_trip"))
    assert len(frame) in (game.shape[0], game.payoffs[0].size)
    yield Comparison(f"read {job}", reading, "pandas", theirs, TARGET)
    theirs = timed(lambda: frame.to_csv(path, index=False))[0]
    yield Comparison(f"write {job}", writing, "pandas", theirs, TARGET)


def _stochastic_games(random: np.random.Generator, path: Path) -> Iterator[Comparison]:
    counts = random.integers(1, 6, (2, 100, 1))
    ragged = gt.StochasticGame.from_arrays(
        random.normal(size=(100, 2, 5, 5)),
        random.dirichlet(np.ones(100), (100, 5, 5)),
        0.9,
        legal=list(np.arange(5) < counts),
    )
    games = {
        "100 states, dense, ragged actions": ragged,
        "soccer 3x3": gt.make("soccer", rows=3, columns=3),
        "soccer 10x14": gt.make("soccer", rows=10, columns=14),
    }
    for name, game in games.items():
        job = f"{name}, {game.n_cells:,} rows"
        yield Comparison(f"write {job}", timed(partial(gt.write, game, path))[0])
        ours, found = _read(path)
        assert np.allclose(_mean_rewards(found), _mean_rewards(game))
        if game.n_states > 1000:  # sGameSolver's dense transitions would not fit in memory
            yield Comparison(f"read {job}", ours)
        else:
            yield Comparison(f"read {job}", ours, "sGameSolver", _sgamesolver(game, path), TARGET)


def _sgamesolver(game: gt.StochasticGame, path: Path) -> float | None:
    if not find_spec("sgamesolver"):
        return None
    from sgamesolver import SGame

    with patch.object(np, "NaN", np.nan, create=True):  # a name that NumPy 2 dropped
        theirs, found = timed(lambda: SGame.from_table(str(path)))
    rewards = [
        paid[mask != 0].reshape(game.n_players, -1).T for paid, mask in zip(found.u, found.u_mask)
    ]
    assert np.allclose(np.concatenate(rewards), _mean_rewards(game))
    return theirs


def _mean_rewards(game: gt.StochasticGame) -> np.ndarray:
    starts, _, chances, rewards = game.dynamics
    return np.add.reduceat(chances[:, None] * rewards, starts[:-1])
