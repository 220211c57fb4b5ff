"""Each verb as a whole process with warm caches, on a small and a large input, beside a short
script that does the same with a peer. Of several such scripts, the fastest is shown.

The scripts for `solve` read the same CSV file, and must find the same value. The one for `learn`
and `compare` is the numba loop of the `minimax_q` benchmark, cached on disk. It loads soccer from
arrays and grades nothing; our command builds the game and grades the policy.
"""

import inspect
import json
import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import gtsolve as gt
from benchmarks import minimax_q
from benchmarks.harness import Comparison, seconds

SMALL, LARGE = {"rows": 4, "columns": 5}, {"rows": 10, "columns": 14}
MATRIX_SCRIPTS = {
    "nashpy": """
import nashpy, numpy
matrix = numpy.loadtxt("matrix.csv", delimiter=",")
row, column = nashpy.Game(matrix).linear_program()
print(row @ matrix @ column)
""",
    "quantecon": """
import numpy, quantecon
print(quantecon.optimize.minmax(numpy.loadtxt("matrix.csv", delimiter=","))[0])
""",
}
LOOP_SCRIPT = """
import functools, sys, numba, numpy as np
from quantecon.optimize import minmax
numba.njit = functools.partial(numba.njit, cache=True)
EXPLORATION, SCALE = {settings}
{functions}
model = list(np.load("soccer.npz").values())
for _ in range(int(sys.argv[2])):
    strategies = learn(*model, {discount}, int(sys.argv[1]))
np.save("policy.npy", strategies)
"""


class Shell:
    """Times Python processes in a folder, each after a first run that fills the caches."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.variables = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")} | dict(os.environ)
        self.variables.pop("PYTHONDONTWRITEBYTECODE", None)

    def python(self, *words: str) -> tuple[float, str]:
        def run() -> str:
            command = [sys.executable, *words]
            return subprocess.check_output(command, cwd=self.folder, env=self.variables, text=True)

        run()
        return seconds(run, repeats=3)

    def gtsolve(self, command: str) -> tuple[float, Any]:
        taken, output = self.python("-m", "gtsolve", *command.split(), "--json")
        return taken, json.loads(output)

    def alone(self, command: str, is_right: Callable[[Any], bool]) -> Comparison:
        taken, document = self.gtsolve(command)
        assert is_right(document), command
        return Comparison(f"`{command}`", taken)


def comparisons() -> Iterator[Comparison]:
    with TemporaryDirectory() as name:
        shell = Shell(Path(name))
        yield shell.alone("list", lambda found: found["solvers"] and not found["broken"])
        yield shell.alone("check maximin --examples 20", lambda found: not found["failure"])
        gt.write(gt.StageGame(np.random.default_rng(0).random((2, 10, 10))), f"{name}/10x10.csv")
        yield shell.alone("analyse 10x10.csv", lambda found: len(found["equilibria"]) % 2 == 1)
        for size in (5, 300):
            yield solving(shell, size)
        for board, steps in (SMALL, 1_000_000), (LARGE, 10_000_000):
            yield shell.alone(f"solve {soccer(board)}", lambda plan: plan["exploitability"] < 1e-6)
            yield grading(shell, board)
            yield learning(shell, board, steps)
        for seeds, steps in (2, 10_000), (10, 1_000_000):
            yield comparing(shell, seeds, steps)


def soccer(board: dict[str, int]) -> str:
    return "soccer:rows={rows},columns={columns}".format(**board)


def solving(shell: Shell, size: int) -> Comparison:
    matrix = np.random.default_rng(size).random((size, size))
    np.savetxt(shell.folder / "matrix.csv", matrix, "%.6f", ",")
    ours, solution = shell.gtsolve("solve matrix.csv")
    times = {}
    for peer in filter(find_spec, MATRIX_SCRIPTS):
        times[peer], value = shell.python("-c", MATRIX_SCRIPTS[peer])
        assert abs(float(value) - solution["values"][0]) < 1e-6
    fastest = min(times, key=times.__getitem__)
    job = f"`solve` of a {size}x{size} zero-sum CSV file"
    return Comparison(job, ours, f"a {fastest} script", times[fastest], 1)


def grading(shell: Shell, board: dict[str, int]) -> Comparison:
    run = gt.learn(gt.make("soccer", **board), "minimax-q", 100_000, seed=0)
    file, expected = "soccer-{rows}x{columns}.gts".format(**board), gt.evaluate(run.game, run)
    gt.save(run, shell.folder / file)
    return shell.alone(
        f"evaluate {file}", lambda found: np.allclose(found["gains"], expected.gains)
    )


def learning(shell: Shell, board: dict[str, int], steps: int) -> Comparison:
    command = f"learn {soccer(board)} minimax-q --steps {steps}"
    ours, run = shell.gtsolve(f"{command} --seed 0")
    theirs = loop_seconds(shell, board, steps, 1, run["exploitability"])
    return Comparison(f"`{command}`", ours, "a QuantEcon loop", theirs, 1)


def comparing(shell: Shell, seeds: int, steps: int) -> Comparison:
    command = f"compare soccer minimax-q --seeds {seeds} --steps {steps}"
    ours, study = shell.gtsolve(f"{command} --records 1 --workers 1")
    theirs = loop_seconds(shell, SMALL, steps, seeds, study["summary"][0]["mean"])
    return Comparison(f"`{command}`", ours, "a QuantEcon loop", theirs, 1)


def loop_seconds(
    shell: Shell, board: dict[str, int], steps: int, runs: int, our_grade: float
) -> float | None:
    """numba caches no closure over a compiled function, so the loop moves to the top level."""
    if not find_spec("quantecon"):
        return None
    game, script = gt.make("soccer", **board), shell.folder / "loop.py"
    np.savez(shell.folder / "soccer.npz", *game.dynamics, np.flatnonzero(game.start))
    if not script.exists():
        _, *body, _ = inspect.getsourcelines(minimax_q.peer_loop)[0]
        settings = minimax_q.EXPLORATION, minimax_q.SCALE
        functions = textwrap.dedent("".join(body))
        script.write_text(
            LOOP_SCRIPT.format(settings=settings, functions=functions, discount=game.discount)
        )
    taken, _ = shell.python(script.name, str(steps), str(runs))
    policy = np.maximum(np.load(shell.folder / "policy.npy"), 0)
    their_grade = gt.evaluate(game, list(policy / policy.sum(2, keepdims=True))).exploitability
    assert our_grade <= 3 * their_grade, (our_grade, their_grade)
    return taken
