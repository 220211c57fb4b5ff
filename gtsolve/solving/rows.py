"""Many states' games in flat arrays, and the one path by which any of them gets an answer.

A matrix game is one row, and the learner and value iteration have a row for each state.
"""

import numpy as np

from gtsolve.native import (
    Callback,
    Cube,
    Fixed,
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

MIXED, _INVALID = -1, -2
_SLACK = 1e-6  # how far from 1 a strategy may sum before it counts as wrong instead of rounded


class Rows(Struct):
    """One solver's games and answers. Arrays are by row, or flat with a start for each row."""

    sees: Fixed[int]
    """The solver's view. numba keeps the attribute name `view` for arrays."""
    concept: int
    tolerance: float
    reusable: bool
    kernel: int
    """The address of the solver's compiled `update`, or 0 if it is plain Python."""
    options: int
    on_error: Callback
    """Is given what the kernel raises."""
    in_python: Callback
    """Answers a row when there is no kernel or its answer failed, or else raises."""

    actions: Fixed[IntMatrix]
    cell_start: Ints
    memory_start: Ints
    payoffs: Floats
    visits: Ints
    joint: Floats
    memory: Floats
    strategies: Cube
    average: Matrix
    """The mean of the player's strategies so far, if the solver is `averaged`."""
    values: Fixed[Matrix]
    pure: Fixed[IntMatrix]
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
    if not rows.reusable:
        return False
    cell = _pure_cell(rows, row)
    return is_equilibrium(rows, row) if cell == MIXED else _is_stable(rows, row, cell)


@helper
def answer(rows: Rows, row: int) -> None:
    """Have the solver answer a row, and check that. Set `played`, `step` and `draw` beforehand."""
    stage = rows.stage
    focus(rows, row, stage)
    stage.rate_factor = 1.0
    has_run = rows.kernel != 0 and call_kernel(rows.kernel, rows.options, stage, rows.on_error)
    if not (has_run and accept(rows, row)):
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
        if _tidy(stage.joint) == _INVALID:
            return False
        write_marginals(stage)
    if not _note_strategies(rows, row):
        return False
    if rows.concept != Concept.NONE:
        cell = _pure_cell(rows, row)
        return (cell != MIXED and _is_stable(rows, row, cell)) or _meets_concept(rows)
    if rows.sees == View.FULL:
        measure(stage, rows.concept, rows.gains, rows.scratch)
    return abs(stage.values[0]) < np.inf and 0 <= stage.rate_factor < np.inf


@inlined
def _note_strategies(rows: Rows, row: int) -> bool:
    """Tidy each player's strategy and note which are pure, or say that one is no distribution."""
    stage = rows.stage
    for player in range(len(stage.actions)):
        pure = _tidy(window(stage.strategies[player], 0, (stage.actions[player],)))
        if pure == _INVALID:
            return False
        rows.pure[row, player] = pure
    return True


@inlined
def _tidy(chances: Floats) -> int:
    """Clear a distribution of rounding errors. Give its certain index, MIXED or _INVALID."""
    total, lowest, certain = 0.0, 0.0, MIXED
    for index, chance in enumerate(chances):
        total, lowest = total + chance, min(lowest, chance)
        certain = index if chance == 1 else certain
    if lowest == 0 and abs(total - 1) <= 1e-15:
        return certain
    return _rescale(chances) if abs(total - 1) <= _SLACK and lowest >= -_SLACK else _INVALID


@helper
def _rescale(chances: Floats) -> int:
    total, certain = 0.0, MIXED
    for chance in chances:
        total += max(chance, 0.0)
    for index in range(len(chances)):
        chances[index] = max(chances[index], 0.0) / total
        certain = index if chances[index] == 1 else certain
    return certain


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
def _pure_cell(rows: Rows, row: int) -> int:
    """The cell that is played for certain, or MIXED."""
    actions, pure, cell = rows.actions[row], rows.pure[row], 0
    for player in range(len(actions)):
        if pure[player] == MIXED:
            return MIXED
        cell = cell * actions[player] + pure[player]
    return cell


@inlined
def _is_stable(rows: Rows, row: int, cell: int) -> bool:
    """Whether none has a better action than in the pure answer, which then meets every concept."""
    actions, pure, payoffs = rows.actions[row], rows.pure[row], payoffs_of(rows, row)
    step, tempted = 1, False
    for player in range(len(actions) - 1, -1, -1):
        is_foe = player >= len(payoffs)
        mine, sign = payoffs[0 if is_foe else player], -1.0 if is_foe else 1.0
        first, best = cell - pure[player] * step, -np.inf
        for action in range(actions[player]):
            best = max(best, sign * mine[first + action * step])
        tempted |= best > sign * mine[cell]
        step *= actions[player]
    if tempted:
        return False
    for player in range(len(payoffs)):
        rows.values[row, player] = payoffs[player, cell]
        rows.gains[player] = 0.0
    return True
