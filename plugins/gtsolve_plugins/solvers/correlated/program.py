"""The linear program whose feasible points are a game's correlated equilibria.

Its variables are the cells' probabilities. Every constraint is scaled by its player's payoff range.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Floats, Ints, compiled, inlined, window
from gtsolve.numerics.best_distribution import Program
from gtsolve.numerics.objectives import Objective, extent


@compiled
def build(
    payoffs: NDArray[Any], actions: Ints, coarse: bool, objective: int, player: int
) -> Program:
    """The program for a TOTAL, ONE or LEAST objective. `build.function` takes Fractions too."""
    players, cells = payoffs.shape
    is_least = objective == Objective.LEAST
    slots = players if is_least else 0
    for count in actions:
        slots += count - 1 + int(coarse)
    size = cells + int(is_least)
    gains, entries = np.empty(size, payoffs.dtype), np.empty((size, slots), payoffs.dtype)
    targets = np.empty((size, slots), np.int64)

    slot, constraints, step = 0, 0, cells
    for each in range(players):
        count = actions[each]
        step //= count
        _write_incentives(payoffs[each], count, step, coarse, entries, targets, slot, constraints)
        slot += count - 1 + int(coarse)
        constraints += count if coarse else count * (count - 1)
    if is_least:
        _write_least(payoffs, gains, entries, targets, constraints)
        constraints += players
    else:
        _write_sum(payoffs if objective == Objective.TOTAL else payoffs[player : player + 1], gains)
    return Program(gains, entries, targets, cells, constraints)


@compiled
def prune(program: Program) -> tuple[Program, Ints]:
    """Drop the variables that must be 0, in place, and say which are left.

    A constraint that nothing raises rules out whatever lowers it. That removes dominated actions,
    whose long chains, as in the traveller's dilemma, would need prices beyond any precision.
    """
    gains, entries, targets, outcomes, constraints = program
    kept, size, before = np.arange(len(gains)), len(gains), 0
    while size != before:
        before, size, is_raised = size, 0, np.zeros(constraints, np.bool_)
        for variable in range(before):
            for slot in range(entries.shape[1]):
                is_raised[targets[variable, slot]] |= entries[variable, slot] > 0
        for variable in range(before):
            is_ruled_out = False
            for slot in range(entries.shape[1]):
                is_ruled_out |= (entries[variable, slot] < 0) & ~is_raised[targets[variable, slot]]
            if not is_ruled_out:
                kept[size], gains[size] = kept[variable], gains[variable]
                for slot in range(entries.shape[1] if size < variable else 0):
                    entries[size, slot] = entries[variable, slot]
                    targets[size, slot] = targets[variable, slot]
                size += 1
        size = size or before  # entries that underflowed must not leave an empty program
    outcomes -= len(gains) - size
    return Program(gains[:size], entries[:size], targets[:size], outcomes, constraints), kept[:size]


@inlined
def spread(x: Floats, kept: Ints, size: int) -> Floats:
    """A pruned program's answer, with the zeros put back."""
    whole = np.zeros(size)
    for index, variable in enumerate(kept):
        whole[variable] = x[index]
    return whole


@inlined
def _write_incentives(
    payoffs: NDArray[Any],
    count: int,
    step: int,
    coarse: bool,
    entries: NDArray[Any],
    targets: NDArray[np.int64],
    slot: int,
    constraint: int,
) -> None:
    """What a player loses by each deviation: from one recommendation, or if coarse, from all."""
    low, high = extent(payoffs)
    lift = 1 if high - low > 1e-300 else 2**60  # or the reciprocal of the range would overflow
    scale, options = 1 / (lift * (high - low)) if high > low else 0, count - 1 + int(coarse)
    for block in range(0, len(payoffs), count * step):
        for told in range(count):
            first = constraint if coarse else constraint + told * options
            for base in range(block, block + step):
                cell = base + told * step
                losses = window(entries[cell], slot, (options,))
                numbers = window(targets[cell], slot, (options,))
                for option in range(options):
                    instead = option + int(option >= told and not coarse)
                    loss = payoffs[cell] - payoffs[base + instead * step]
                    losses[option] = loss * lift * scale
                    numbers[option] = first + option


@inlined
def _write_sum(payoffs: NDArray[Any], gains: NDArray[Any]) -> None:
    """The total of these players' payoffs, as a share of the widest range."""
    widest = 0
    for cell in range(len(gains)):
        gains[cell] = 0
    for mine in payoffs:
        low, high = extent(mine)
        widest = max(widest, high - low)
        for cell in range(len(gains)):
            gains[cell] += mine[cell] - low
    if widest:
        for cell in range(len(gains)):
            gains[cell] /= widest


@inlined
def _write_least(
    payoffs: NDArray[Any],
    gains: NDArray[Any],
    entries: NDArray[Any],
    targets: NDArray[np.int64],
    constraint: int,
) -> None:
    """The least payoff is that of one player, less a last variable that covers any other's deficit.

    That player is the one whose best payoff is lowest, which keeps the variable within [0, 1].
    """
    players, cells = payoffs.shape
    poorest, (bottom, top) = 0, extent(payoffs[0])
    for each in range(players):
        low, high = extent(payoffs[each])
        if high < top:
            poorest, top = each, high
        bottom = min(bottom, low)
    unit, first = (top - bottom) or 1, entries.shape[1] - players
    for cell in range(cells):
        gains[cell] = (payoffs[poorest, cell] - bottom) / unit
    gains[cells] = -1
    for slot in range(first):
        entries[cells, slot], targets[cells, slot] = 0, targets[0, slot]
    for each in range(players):
        scale = max(unit, extent(payoffs[each])[1] - bottom)
        for cell in range(cells + 1):
            lead = payoffs[each, cell] - payoffs[poorest, cell] if cell < cells else unit
            entries[cell, first + each] = lead / scale
            targets[cell, first + each] = constraint + each
