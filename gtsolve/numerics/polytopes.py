"""One player's side of a Lemke-Howson path, in floats or, uncompiled, in Decimals.

The polytope holds the weights on its actions against which no reply earns more than 1. Its
variables are each reply's slack, numbered `reply`, and each action's weight, numbered `~action`.

It is held as a dictionary, `basic[i] = table[0, i] + sum_k table[k, i] * free[k]`, with
rows for the free slacks only. The row of a weight is worked out when it enters, so a step costs in
proportion to the support, and a fresh start costs almost nothing.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from gtsolve.native import Ints, inlined, window
from gtsolve.native.lanes import LANES, greater, least, lesser, load, replaced, store
from gtsolve.numerics.objectives import extent
from gtsolve.numerics.pivoting import NONE

Numbers = NDArray[Any]

_ACCURACY = 100  # the regret that a strategy may have, in tolerances
_REFINEMENTS = 4


class Polytope(NamedTuple):
    """Columns are padded to whole lanes with the slack of an extra reply, which earns nothing."""

    earned: Numbers
    """What the other player earns, by action and reply, moved into [1, 2]."""
    table: Numbers
    basic: Ints
    free: Ints
    """The variable of each row. In place of one for row 0, the number of rows in use."""


@inlined
def fill(earned: Numbers, theirs: Numbers, player: int) -> None:
    """Write what the rival of `player` earns, from its payoffs by row and column."""
    low, high = extent(window(theirs, 0, (theirs.size,)))
    scale = 1 / (high - low) if high > low else 0
    replies = earned.shape[1] - 1
    for action in range(len(earned)):
        for reply in range(replies):
            payoff = theirs[reply, action] if player else theirs[action, reply]
            earned[action, reply] = 1 + (payoff - low) * scale
        earned[action, replies] = 0


@inlined
def go_to_origin(polytope: Polytope) -> None:
    """Make every slack basic."""
    earned, table, basic, free = polytope
    free[0], extra = 1, earned.shape[1] - 1
    for column in range(len(basic)):
        table[0, column], basic[column] = 1, min(column, extra)


@inlined
def enter(polytope: Polytope, entering: int) -> int:
    """The row of the entering variable. That of a weight is added."""
    earned, table, basic, free = polytope
    if entering >= 0:
        row = 1
        while free[row] != entering:
            row += 1
        return row
    new, payoffs, extra = free[0], earned[~entering], earned.shape[1] - 1
    free[0], free[new] = new + 1, entering
    for start in range(0, len(basic), LANES):
        falls = load(table[0], start)  # every lane is replaced
        for lane in range(LANES):
            variable = basic[start + lane]
            falls = replaced(falls, lane, payoffs[variable if variable >= 0 else extra])
        for row in range(1, new):
            falls = falls - load(table[row], start) * payoffs[free[row]]
        store(table[new], start, falls * -1)
    return new


@inlined
def blocking(polytope: Polytope, row: int, tolerance: Any) -> int:
    """The column whose variable first falls to 0 as that of `row` rises, or NONE."""
    values, rates = polytope.table[0], polytope.table[row]
    step = _longest_step(values, rates, tolerance)
    count = best = 0
    for column in range(len(values)):  # with no branch, this loop is vectorised
        blocks = _blocks(values[column], rates[column], step, tolerance)
        count, best = count + blocks, best + column * blocks
    if count != 1:
        best = NONE
        for column in range(len(values)):
            if _blocks(values[column], rates[column], step, tolerance) and (
                best == NONE or _wins_tie(polytope, row, column, best, tolerance)
            ):
                best = column
    return best


@inlined
def _longest_step(values: Numbers, rates: Numbers, tolerance: Any) -> Any:
    """How far the entering variable can rise before another passes 0 by the tolerance."""
    shares = load(values, 0) * 0
    for start in range(0, len(values), LANES):
        room = greater(load(values, start), 0) + tolerance
        shares = lesser(shares, (load(rates, start) + tolerance) / room)
    return -1 / least(shares) if least(shares) < 0 else 0


@inlined
def _blocks(value: Any, rate: Any, step: Any, tolerance: Any) -> int:
    return int((rate < -tolerance) & (value + rate * step <= 0))


@inlined
def _wins_tie(polytope: Polytope, row: int, column: int, rival: int, tolerance: Any) -> bool:
    """The lexicographic rule: whether `column` blocks first once each bound is 1 + ε^reply.

    No path can then cycle. The lowest reply whose ε moves the two ratios apart decides.
    """
    _, table, basic, free = polytope
    deciding, wins = len(basic), False
    if basic[column] >= 0:
        deciding = basic[column]
    if 0 <= basic[rival] < deciding:
        deciding, wins = basic[rival], True
    mine, theirs = table[row, column], table[row, rival]
    for slack in range(1, free[0]):
        if 0 <= free[slack] < deciding:
            lead = table[slack, rival] * mine - table[slack, column] * theirs
            if abs(lead) > -tolerance * (mine + theirs):
                deciding, wins = free[slack], lead > 0
    return wins


@inlined
def pivot(polytope: Polytope, row: int, column: int) -> None:
    """Exchange the variables of `row` and `column`. The row of a weight is not kept."""
    _, table, basic, free = polytope
    rates, last = table[row], free[0] - 1
    inverse = 1 / rates[column]
    for other in range(last + 1):
        if other != row:
            entries = table[other]
            factor = entries[column] * inverse
            for start in range(0, len(basic), LANES):
                store(entries, start, load(entries, start) - load(rates, start) * factor)
            entries[column] = -factor
    basic[column], free[row] = free[row], basic[column]
    if free[row] < 0:
        free[0], free[row] = last, free[last]
        for start in range(0, len(basic), LANES):
            store(rates, start, load(table[last], start))
    else:
        for start in range(0, len(basic), LANES):
            store(rates, start, replaced(load(rates, start), column - start, 1) * inverse)


@inlined
def read(polytope: Polytope, strategy: Numbers, tolerance: Any) -> bool:
    """Write the strategy at this vertex, and say whether rounding has left it accurate."""
    if not _refine(polytope, tolerance):
        return False
    earned, table, basic, _ = polytope
    weights, total = table[0], table[0, 0] * 0
    for action in range(len(earned)):
        strategy[action] = 0
    for column in range(len(basic)):
        total += weights[column] if basic[column] < 0 else 0
    if not total > 0:
        return False
    for column in range(len(basic)):
        if basic[column] < 0:
            strategy[~basic[column]] = weights[column] / total
    return True


@inlined
def _refine(polytope: Polytope, tolerance: Any) -> bool:
    """Correct the weights until replies with a free slack earn 1, and none earns more."""
    earned, table, basic, free = polytope
    replies, allowed = earned.shape[1] - 1, _ACCURACY * tolerance
    weights, excess = table[0], table[free[0]]
    for _ in range(_REFINEMENTS):
        for reply in range(replies):
            excess[reply] = -1
        for column in range(replies):
            weights[column] = weights[column] if weights[column] > tolerance else 0
            if basic[column] < 0:
                weight, payoffs = weights[column], earned[~basic[column]]
                for reply in range(replies):
                    excess[reply] += weight * payoffs[reply]
        accurate = True
        for reply in range(replies):
            accurate &= excess[reply] <= allowed
        for row in range(1, free[0]):
            accurate &= excess[free[row]] >= -allowed
        if accurate:
            return True
        for row in range(1, free[0]):
            for column in range(replies):
                weights[column] += excess[free[row]] * table[row, column]
    return False
