"""All extreme equilibria, exactly, beside `lrsnash`; and `gtsolve analyse` beside a nashpy script.

Each line is the mean over a few seeded games. Our time runs from the arrays of payoffs to the
solutions in fractions. That of `lrsnash` is its whole process, on a file written beforehand. The
two sets of equilibria must be equal. `gtsolve analyse` is a whole process with a warm cache. The
jobs after it have no peer, and are checked against what is known of their games.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import gtsolve as gt
from benchmarks.harness import Comparison, seconds
from gtsolve.analysis import equilibria, iterated_dominance, pareto_optimal

GAMES = 4
Family = Callable[[np.random.Generator, tuple[int, ...]], Any]


def floats(random: np.random.Generator, shape: tuple[int, ...]) -> Any:
    """None is tiny, as `lrsnash` misreads a denominator that does not fit in 64 bits."""
    return random.uniform(0.1, 1, shape)


FAMILIES: dict[str, Family] = {
    "floats of 17 digits": floats,
    "integers below 1,000": lambda random, shape: random.integers(1000, size=shape),
    "payoffs 0, 1, 2": lambda random, shape: random.integers(3, size=shape),
}
OTHER_FAMILIES: dict[str, Family] = {
    "zero-sum": lambda random, shape: np.multiply.outer([1, -1], floats(random, shape[1:])),
    "sparse": lambda random, shape: random.integers(100, size=shape) * (random.random(shape) < 0.3),
    "sparse floats": lambda random, shape: floats(random, shape) * (random.random(shape) < 0.3),
    "rank 3": lambda random, shape: (
        random.integers(10, size=(*shape[:2], 3)) @ random.integers(10, size=(2, 3, shape[2]))
    ),
}
NASHPY_SCRIPT = """
import nashpy
found = list(nashpy.Game([[0, 7], [2, 6]], [[0, 2], [7, 6]]).support_enumeration())
print(len(found), "Nash equilibria")
"""


def comparisons() -> Iterator[Comparison]:
    equilibria(gt.StageGame(np.random.default_rng(0).random((2, 8, 8))))
    with TemporaryDirectory() as name:
        folder = Path(name)
        for family, draw in FAMILIES.items():
            for size in (8, 10, 12, 14):
                yield enumeration(family, draw, (size, size), folder, target=2)
            yield enumeration(family, draw, (2, 200), folder)
        yield enumeration("floats of 17 digits", floats, (200, 3), folder)
        for family, draw in OTHER_FAMILIES.items():
            yield enumeration(family, draw, (10, 10), folder, target=2)
        yield whole_process(folder)
    yield from other_analyses()


def enumeration(
    family: str, draw: Family, shape: tuple[int, int], folder: Path, target: float | None = None
) -> Comparison:
    random = np.random.default_rng(shape)
    ours, theirs = [], []
    for _ in range(GAMES):
        payoffs = draw(random, (2, *shape))
        taken, found = seconds(partial(solve, payoffs), budget=0.2)
        assert found.complete
        ours.append(taken)
        if shutil.which("lrsnash"):
            taken, listed = lrsnash(found.game, folder / "game")
            assert listed == {tuple(map(tuple, each.strategies)) for each in found}
            theirs.append(taken)
    job = f"{shape[0]}x{shape[1]}, {family}"
    return Comparison(job, sum(ours) / GAMES, "lrsnash", sum(theirs) / GAMES or None, target)


def solve(payoffs: Any) -> Any:
    return equilibria(gt.StageGame(payoffs))


def lrsnash(game: gt.StageGame, path: Path) -> tuple[float, set[Any]]:
    """It too is quickest when the first player has fewer actions, so it is given that order."""
    step = 1 if game.shape[0] <= game.shape[1] else -1
    tables = game.exact if step == 1 else game.exact[::-1].transpose(0, 2, 1)
    rows = [" ".join(map(str, row)) for table in tables for row in table]
    path.write_text("\n".join([" ".join(map(str, tables.shape[1:])), *rows, ""]))
    taken, output = seconds(partial(run, "lrsnash", str(path)), budget=0.2)
    listed, partners = set(), []
    for words in map(str.split, output.splitlines()):
        if words and words[0] in ("1", "2"):
            strategy = tuple(map(Fraction, words[1:-1]))
            if words[0] == "2":
                partners.append(strategy)
            else:
                listed |= {(strategy, partner)[::step] for partner in partners}
                partners = []
    return taken, listed


def whole_process(folder: Path) -> Comparison:
    path = folder / "chicken.csv"
    path.write_text(',Dare,Yield\nDare,"0,0","7,2"\nYield,"2,7","6,6"\n')
    ours, report = seconds(partial(run, sys.executable, "-m", "gtsolve", "analyse", str(path)))
    theirs, answer = seconds(partial(run, sys.executable, "-c", NASHPY_SCRIPT))
    assert "3 Nash equilibria" in report
    assert "3 Nash equilibria" in answer
    return Comparison("`gtsolve analyse`, 2x2", ours, "a nashpy script", theirs, 1)


def other_analyses() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    shares = random.integers(10**6, size=(3, 30, 30, 30))
    shares[-1] = -shares[:-1].sum(axis=0)
    taken, optimal = seconds(partial(pareto_optimal, gt.StageGame(shares)))
    assert len(optimal) == shares[0].size
    yield Comparison("Pareto-optimal outcomes, 30x30x30, zero-sum", taken)

    claims = np.arange(40)
    paid = np.minimum.outer(claims, claims) + 2 * np.sign(claims - claims[:, None])
    taken, dominance = seconds(partial(iterated_dominance, gt.StageGame([paid, paid.T])), budget=30)
    assert dominance.remaining == [(0,), (0,)]
    yield Comparison("Strict dominance, traveller's dilemma with 40 claims", taken)

    for shape in (10, 10), (5, 50):
        games = [gt.StageGame(each) for each in random.random((GAMES, 2, *shape))]
        taken, chosen = seconds(partial(best_equilibria, games), budget=30)
        for game, solution in zip(games, chosen):
            best = max(sum(each.values) for each in equilibria(game))
            assert abs(solution.values.sum() - best) < 1e-9
        yield Comparison(f"`nash`, {shape[0]}x{shape[1]}", taken / GAMES)


def best_equilibria(games: list[gt.StageGame]) -> list[gt.Solution]:
    return [gt.solve(game, "nash") for game in games]


def run(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
