"""The stage solver that relaxation uses between two players."""

import numpy as np

from gtsolve.native import Floats, Ints, Matrix, compiled, helper, inlined
from gtsolve.numerics.double_description import vertices
from gtsolve.numerics.objectives import TIE, extent
from gtsolve.solving import Concept, Solver, Stage, give_up

_MOST_CELLS = 50  # beyond, listing all equilibria costs more than the choice among them saves
_CUT = 1e-15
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
    first, first_kept = _vertices(stage.payoffs[1], rows, columns, columns, 1)
    second, second_kept = _vertices(stage.payoffs[0], columns, 1, rows, columns)
    last = _positive(stage.strategies[0], 0, rows), _positive(stage.strategies[1], 0, columns)
    used_columns, worse_rows = np.empty_like(second_kept), np.empty_like(second_kept)
    for index, y in enumerate(second_kept):
        used_columns[index] = _positive(second[y], 0, columns)
        worse_rows[index] = _positive(second[y], columns, rows)
    least, best = np.inf, (0, 0)
    for x in first_kept:
        used_rows, worse_columns = _positive(first[x], 0, rows), _positive(first[x], rows, columns)
        for index, y in enumerate(second_kept):
            if used_rows & worse_rows[index] or used_columns[index] & worse_columns:
                continue
            gap = (second[y, -1] - stage.memory[0]) ** 2 + (first[x, -1] - stage.memory[1]) ** 2
            if (used_rows, used_columns[index]) == last:
                gap /= _LOYALTY
            if gap < least:
                least, best = gap, (x, y)
    for action in range(rows):
        stage.strategies[0, action] = first[best[0], action]
    for action in range(columns):
        stage.strategies[1, action] = second[best[1], action]
    return least < np.inf


@helper
def _vertices(
    theirs: Floats, actions: int, step: int, replies: int, reply_step: int
) -> tuple[Matrix, Ints]:
    """One player's vertices, each ending with what the other earns. Steps are between cells."""
    low, high = extent(theirs)
    scaled, unit = np.empty((actions, replies)), high - low or 1.0
    for action in range(actions):
        for reply in range(replies):
            scaled[action, reply] = (theirs[action * step + reply * reply_step] - low) / unit
    points, kept = vertices(scaled, _CUT)
    for point in kept:
        points[point, -1] = low + unit * points[point, -1]
    return points, kept


@inlined
def _positive(numbers: Floats, start: int, count: int) -> int:
    """A bit for each of `count` numbers from `start` that is above zero."""
    bits = 0
    for index in range(count):
        bits |= int(numbers[start + index] > TIE) << index
    return bits
