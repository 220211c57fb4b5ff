"""Reading a file into a checked game with exact payoffs, and writing it.

The peer for .nfg is OpenSpiel's C++ parser. No peer reads a game from a table, so pandas stands in:
it only parses the cells into floats, and builds and checks no game.
"""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds


def comparisons() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (5, 100, 1000):
            game = gt.StageGame(random.uniform(-100, 100, (2, size, size)).round(3))
            yield from _round_trip(game, folder / "game.nfg", f"{size}x{size} .nfg")
            yield from _round_trip(game, folder / "pairs.csv", f"{size}x{size} grid of pairs")
            yield _numbers(game.payoffs[0], folder / "numbers.csv")
        game = gt.StageGame(random.uniform(-100, 100, (2, 100, 100)).round(3))
        yield from _round_trip(game, folder / "pairs.xlsx", "100x100 xlsx grid of pairs")
        game = gt.StageGame(random.integers(-99, 100, (3, 100, 100, 100)))
        yield from _round_trip(game, folder / "long.csv", "long table of a million rows")
        yield from _soccer(folder / "soccer.csv")


def _round_trip(game: gt.StageGame, path: Path, job: str) -> Iterator[Comparison]:
    yield Comparison(f"write a {job}", seconds(lambda: gt.write(game, path))[0])
    ours, found = seconds(lambda: gt.read(path))
    assert np.array_equal(found.payoffs, game.payoffs)
    if path.suffix == ".nfg":
        yield Comparison(f"read a {job}", ours, "OpenSpiel", _openspiel(game, path))
    else:
        yield Comparison(f"read a {job}", ours)


def _openspiel(game: gt.StageGame, path: Path) -> float | None:
    if not find_spec("pyspiel"):
        return None
    import pyspiel

    theirs, found = seconds(lambda: pyspiel.load_nfg_game(path.read_text()))
    assert np.array_equal([found.row_utilities(), found.col_utilities()], game.payoffs)
    return theirs


def _numbers(matrix: np.ndarray, path: Path) -> Comparison:
    import pandas as pd

    pd.DataFrame(matrix).to_csv(path)
    ours, game = seconds(lambda: gt.read(path))
    theirs, frame = seconds(lambda: pd.read_csv(path, index_col=0, float_precision="round_trip"))
    assert np.array_equal(game.payoffs[0], matrix)
    assert np.array_equal(frame.to_numpy(), matrix)
    return Comparison(f"read a {len(matrix)}x{len(matrix)} zero-sum grid", ours, "pandas", theirs)


def _soccer(path: Path) -> Iterator[Comparison]:
    game = gt.make("soccer", rows=10, columns=14)
    job = f"soccer 10x14, {game.n_cells:,} rows"
    yield Comparison(f"write {job}", seconds(lambda: gt.write(game, path))[0])
    ours, found = seconds(lambda: gt.read(path))
    assert found.n_cells == game.n_cells
    assert np.allclose(_mean_rewards(found), _mean_rewards(game))
    yield Comparison(f"read {job}", ours)


def _mean_rewards(game: gt.StochasticGame) -> np.ndarray:
    starts, _, chances, rewards = game.dynamics
    return np.add.reduceat(chances[:, None] * rewards, starts[:-1])
