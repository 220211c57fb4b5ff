"""Many states' games in flat arrays, and the one path by which any of them gets an answer.

A matrix game is one row, and the learner and value iteration have a row for each state.
"""

import numpy as np

from gtsolve.native import (
    Callback,
    Cube,
    Floats,
    IntMatrix,
    Ints,
    Matrix,
    Struct,
    call_kernel,
    call_python,
    compiled,
    helper,
    inlined,
    window,
)
from gtsolve.solving.regret import measure, within, write_marginals
from gtsolve.solving.stage import Concept, Stage, View

MIXED = -1
_SLACK = 1e-6  # how far from 1 a strategy may sum before it counts as wrong instead of rounded


class Rows(Struct):
    """One solver's games and answers. Arrays are by row, or flat with a start for each row."""

    sees: int
    """The solver's view. numba keeps the attribute name `view` for arrays."""
    concept: int
    tolerance: float
    reusable: bool
    kernel: int
    """The address of the solver's compiled `update`, or 0 if it is plain Python."""
    options: int
    in_python: Callback
    """Answers a row when there is no kernel or its answer failed, or else raises."""

    actions: IntMatrix
    cell_start: Ints
    memory_start: Ints
    payoffs: Floats
    visits: Ints
    joint: Floats
    memory: Floats
    strategies: Cube
    average: Matrix
    """The mean of the player's strategies so far, if the solver is `averaged`."""
    values: Matrix
    pure: IntMatrix
    """By row and player, the action that is played for certain, or MIXED."""
    counts: Ints
    rate_factors: Floats

    stage: Stage
    """The row that is being answered."""
    gains: Floats
    scratch: Floats


@inlined
def payoffs_of(rows: Rows, row: int) -> Matrix:
    """A row's payoffs by player and cell."""
    payees, first = rows.values.shape[1], rows.cell_start[row]
    cells = 1 if rows.sees == View.STATE else rows.cell_start[row + 1] - first
    return window(rows.payoffs, payees * first, (payees, cells))


@inlined
def focus(rows: Rows, row: int, stage: Stage) -> None:
    """Point the arrays of `stage` at a row."""
    stage.payoffs = payoffs_of(rows, row)
    first, cells = rows.cell_start[row], stage.payoffs.shape[1]
    stage.actions = rows.actions[row]
    stage.strategies = rows.strategies[row]
    stage.strategy = window(stage.strategies[stage.player], 0, (stage.actions[stage.player],))
    stage.values = rows.values[row]
    stage.visits = window(rows.visits, first, (cells,))
    stage.joint = window(rows.joint, first, (cells,)) if len(rows.joint) else rows.joint
    start = rows.memory_start[row]
    stage.memory = window(rows.memory, start, (rows.memory_start[row + 1] - start,))
    stage.count = rows.counts[row]


@inlined
def still_holds(rows: Rows, row: int) -> bool:
    """Whether the row's answer may be kept after its payoffs changed. If so, revalue it."""
    return rows.reusable and (_is_pure_equilibrium(rows, row) or is_equilibrium(rows, row))


@helper
def answer(rows: Rows, row: int) -> None:
    """Have the solver answer a row, and check that. Set `played`, `step` and `draw` beforehand."""
    stage = rows.stage
    focus(rows, row, stage)
    stage.rate_factor = 1.0
    if rows.kernel:
        call_kernel(rows.kernel, rows.options, stage)
    if not (rows.kernel and accept(rows, row)):
        call_python(rows.in_python, row)
    rows.rate_factors[row] = stage.rate_factor
    if len(rows.average):
        average = rows.average[row]
        for action in range(len(stage.strategy)):
            average[action] += (stage.strategy[action] - average[action]) / (stage.count + 1)


@compiled
def answer_all(rows: Rows, start: int, stop: int) -> None:
    rows.stage.played = -1
    for row in range(start, stop):
        answer(rows, row)


@compiled
def accept(rows: Rows, row: int) -> bool:
    """Check the answer in the focused row, and work out its values."""
    stage = rows.stage
    if len(stage.joint):
        if not _tidy(stage.joint):
            return False
        write_marginals(stage)
    for player in range(len(stage.actions)):
        strategy = stage.strategies[player]
        if not _tidy(window(strategy, 0, (stage.actions[player],))):
            return False
        pure = MIXED
        for action in range(stage.actions[player]):
            pure = action if strategy[action] == 1 else pure
        rows.pure[row, player] = pure
    if rows.concept != Concept.NONE:
        return _is_pure_equilibrium(rows, row) or _meets_concept(rows)
    if rows.sees == View.FULL:
        measure(stage, rows.concept, rows.gains, rows.scratch)
    return abs(stage.values[0]) < np.inf and 0 <= stage.rate_factor < np.inf


@inlined
def _tidy(chances: Floats) -> bool:
    """Clear rounding errors from a distribution, or say that it is none."""
    total = lowest = 0.0
    for chance in chances:
        total, lowest = total + chance, min(lowest, chance)
    if lowest == 0 and abs(total - 1) <= 1e-15:
        return True
    if not (abs(total - 1) <= _SLACK and lowest >= -_SLACK):
        return False
    _rescale(chances)
    return True


@helper
def _rescale(chances: Floats) -> None:
    total = 0.0
    for chance in chances:
        total += max(chance, 0.0)
    for index in range(len(chances)):
        chances[index] = max(chances[index], 0.0) / total


@helper
def is_equilibrium(rows: Rows, row: int) -> bool:
    """Whether the row's answer meets the concept. Its values are worked out either way."""
    focus(rows, row, rows.stage)
    return _meets_concept(rows)


@inlined
def _meets_concept(rows: Rows) -> bool:
    measure(rows.stage, rows.concept, rows.gains, rows.scratch)
    return within(rows.stage, rows.gains, rows.tolerance)


@inlined
def _is_pure_equilibrium(rows: Rows, row: int) -> bool:
    """Whether all play one action and none has a better one, which meets every concept exactly."""
    actions, pure, payoffs = rows.actions[row], rows.pure[row], payoffs_of(rows, row)
    cell = 0
    for player in range(len(actions)):
        if pure[player] == MIXED:
            return False
        cell = cell * actions[player] + pure[player]
    step, tempted = 1, False
    for player in range(len(actions) - 1, -1, -1):
        is_foe = player >= len(payoffs)
        mine, sign = payoffs[0 if is_foe else player], -1.0 if is_foe else 1.0
        first, earned = cell - pure[player] * step, sign * mine[cell]
        for action in range(actions[player]):
            tempted |= sign * mine[np.uint64(first + action * step)] > earned
        step *= actions[player]
    if tempted:
        return False
    for player in range(len(payoffs)):
        rows.values[row, player] = payoffs[player, cell]
        rows.gains[player] = 0.0
    return True
