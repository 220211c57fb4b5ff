"""The stage solver that relaxation uses between two players."""

import numpy as np

from gtsolve.native import Floats, compiled, helper, inlined
from gtsolve.numerics.double_description import CUT, Side, side_of
from gtsolve.numerics.objectives import TIE
from gtsolve.solving import Concept, Solver, Stage, give_up

_MOST_CELLS = 50  # beyond, listing all equilibria costs more than the choice among them saves
_LOYALTY = 1e6  # how much nearer an equilibrium counts if it uses the last answer's actions


class Nearest(Solver):
    """The extreme equilibrium whose values are nearest to the two in `stage.memory`."""

    name = "nearest"
    concept = Concept.NASH
    reusable = True
    fallback = "gtsolve/logit"

    @staticmethod
    def suits(shape: tuple[int, ...]) -> bool:
        return len(shape) == 2 and shape[0] * shape[1] <= _MOST_CELLS

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return 2

    @compiled
    def update(self, stage: Stage) -> None:
        if not _choose(stage):
            give_up(stage)


@helper
def _choose(stage: Stage) -> bool:
    """An equilibrium is a vertex for each player, such that neither uses a worse reply."""
    rows, columns = stage.actions[0], stage.actions[1]
    every_row, every_column = np.arange(rows), np.arange(columns)
    first = side_of(stage.payoffs[1], every_row, columns, every_column, 1, CUT)
    second = side_of(stage.payoffs[0], every_column, 1, every_row, columns, CUT)
    last = _positive(stage.strategies[0], 0, rows), _positive(stage.strategies[1], 0, columns)
    used_columns, worse_rows = np.empty_like(second.kept), np.empty_like(second.kept)
    for index, y in enumerate(second.kept):
        used_columns[index] = _positive(second.points[y], 0, columns)
        worse_rows[index] = _positive(second.points[y], columns, rows)
    least, best = np.inf, (0, 0)
    for x in first.kept:
        used_rows = _positive(first.points[x], 0, rows)
        worse_columns = _positive(first.points[x], rows, columns)
        for index, y in enumerate(second.kept):
            if used_rows & worse_rows[index] or used_columns[index] & worse_columns:
                continue
            gap = _miss(second, y, stage.memory[0]) + _miss(first, x, stage.memory[1])
            if (used_rows, used_columns[index]) == last:
                gap /= _LOYALTY
            if gap < least:
                least, best = gap, (x, y)
    for action in range(rows):
        stage.strategies[0, action] = first.points[best[0], action]
    for action in range(columns):
        stage.strategies[1, action] = second.points[best[1], action]
    return least < np.inf


@inlined
def _miss(side: Side, point: int, wanted: float) -> float:
    """The square of how far the other player's earnings at a vertex are from `wanted`."""
    return (side.low + side.scale * side.points[point, -1] - wanted) ** 2


@inlined
def _positive(numbers: Floats, start: int, count: int) -> int:
    """A bit for each of `count` numbers from `start` that is above zero."""
    bits = 0
    for index in range(count):
        bits |= int(numbers[start + index] > TIE) << index
    return bits
