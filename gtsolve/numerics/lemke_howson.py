"""Lemke and Howson's (1964) paths to a Nash equilibrium, in floats or, uncompiled, in Fractions.

Each player has a polytope: weights on its actions, against which no reply earns more than 1. Its
variables are each reply's slack, numbered `reply`, and each action's weight, numbered `~action`.
The variable that leaves one polytope's basis thus names, by `~`, the one to enter the other's.

A polytope is held as a dictionary, `basic[i] = table[0, i] + sum_k table[k, i] * free[k]`, with
rows for the free slacks only. The row of a weight is worked out when it enters, so a step costs in
proportion to the support, and a fresh start costs almost nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import IntMatrix, Ints, helper, inlined, window
from gtsolve.numerics.pivoting import NONE, pivot

Numbers = NDArray[Any]

_FIRST_CAP = 12  # steps
_ACCURACY = 100  # the regret that a path's end may have, in tolerances


@helper
def lemke_howson(payoffs: Numbers, strategies: Numbers, tolerance: float, budget: float) -> bool:
    """Write an equilibrium of `payoffs[player, row, column]` into `strategies[player, action]`.

    Paths differ hugely in length, so each is capped and the next label tried (Codenotti et al.,
    2008). Each round has a higher cap and fewer labels. Numbers within `tolerance` count as equal;
    give 0 with Fractions. The result is False if `budget` multiplications did not suffice.
    """
    rows, columns = payoffs.shape[1:]
    replies = _replies(payoffs)
    depth, width = min(rows, columns) + 2, max(rows, columns)
    tables = np.empty((2, depth * width), payoffs.dtype)
    variables = np.empty((2, 1 + width + depth), np.int64)
    label, cap, tries = 0, _FIRST_CAP, rows + columns
    while budget > 0:
        for _ in range(tries):
            ended, work = _follow(replies, tables, variables, rows, label, cap, tolerance, budget)
            if ended and _read(replies, tables, variables, rows, strategies, tolerance):
                return True
            label, budget = (label + 1) % (rows + columns), budget - work
            if budget <= 0:
                break
        cap, tries = min(3 * cap, 2**40), max(tries // 3, 2)
    return False


@inlined
def _replies(payoffs: Numbers) -> Numbers:
    """For each player, what the other earns by action and reply, moved into [1, 2] and flat."""
    rows, columns = payoffs.shape[1:]
    replies = np.empty((2, rows * columns), payoffs.dtype)
    for player in range(2):
        theirs = window(payoffs[1 - player], 0, (rows * columns,))
        low = high = theirs[0]
        for payoff in theirs:
            low, high = min(low, payoff), max(high, payoff)
        spread = high - low if high > low else 1
        row_step, column_step = (1, rows) if player else (columns, 1)
        for row in range(rows):
            for column in range(columns):
                scaled = 1 + (payoffs[1 - player, row, column] - low) / spread
                replies[player, row * row_step + column * column_step] = scaled
    return replies


@inlined
def _polytope(
    replies: Numbers, tables: Numbers, variables: IntMatrix, rows: int, player: int
) -> tuple[Numbers, Numbers, Ints, Ints]:
    """A player's `earned[action, reply]`, `table`, `basic` and `free`, with one row to spare.

    `variables[player]` holds the number of rows in use, then `basic`, then `free`.
    """
    columns = replies.shape[1] // rows
    actions, others = (columns, rows) if player else (rows, columns)
    depth = variables[player, 0] + 1
    return (
        window(replies[player], 0, (actions, others)),
        window(tables[player], 0, (depth, others)),
        window(variables[player], 1, (others,)),
        window(variables[player], 1 + others, (depth,)),
    )


@helper
def _follow(
    replies: Numbers,
    tables: Numbers,
    variables: IntMatrix,
    rows: int,
    label: int,
    cap: int,
    tolerance: float,
    budget: float,
) -> tuple[bool, int]:
    """Drop `label` at the origin, and pivot until it returns. Say if it did, and the work done."""
    for player in range(2):
        variables[player, 0] = 1
        _, table, basic, _ = _polytope(replies, tables, variables, rows, player)
        for reply in range(len(basic)):
            table[0, reply], basic[reply] = 1, reply
    first, action = (0, label) if label < rows else (1, label - rows)
    player, entering, work = first, ~action, 0
    for _ in range(cap):
        earned, table, basic, free = _polytope(replies, tables, variables, rows, player)
        work += table.size
        used = len(free) - (entering >= 0)
        row = _enter(earned, table, basic, free, entering)
        column = _blocking(table, basic, free, row, tolerance)
        if column == NONE or work > budget:
            break
        pivot(window(table, 0, (used, len(basic))), free, basic, row, column)
        leaving = free[row]
        if leaving < 0:  # the row of a weight is not kept
            used -= 1
            free[row] = free[used]
            for each in range(len(basic)):
                table[row, each] = table[used, each]
        variables[player, 0] = used
        if leaving == (~action if player == first else action):
            return True, work
        player, entering = 1 - player, ~leaving
    return False, work


@inlined
def _enter(earned: Numbers, table: Numbers, basic: Ints, free: Ints, entering: int) -> int:
    """The row of the entering variable. That of a weight is written into the spare row."""
    spare = len(free) - 1
    free[spare] = entering
    if entering >= 0:
        row = 1
        while free[row] != entering:
            row += 1
        return row
    payoffs, rates = earned[~entering], table[spare]
    for column in range(len(basic)):
        rates[column] = -payoffs[basic[column]] if basic[column] >= 0 else 0
    for row in range(1, spare):
        payoff, slack_rates = payoffs[free[row]], table[row]
        for column in range(len(rates)):
            rates[column] += payoff * slack_rates[column]
    return spare


@inlined
def _blocking(table: Numbers, basic: Ints, free: Ints, row: int, tolerance: float) -> int:
    """The column whose variable first falls to 0 as that of `row` rises."""
    best, values, rates = NONE, table[0], table[row]
    for column in range(len(basic)):
        if rates[column] < -tolerance:
            if best == NONE:
                best = column
                continue
            lead = values[column] * rates[best] - values[best] * rates[column]
            tie = -tolerance * max(rates[best], rates[column])
            if lead > tie or (
                lead >= -tie and _wins_tie(table, basic, free, row, column, best, tolerance)
            ):
                best = column
    return best


@helper
def _wins_tie(
    table: Numbers, basic: Ints, free: Ints, row: int, column: int, rival: int, tolerance: float
) -> bool:
    """The lexicographic rule: whether `column` blocks first once each bound is 1 + ε^reply.

    No path can then cycle. The lowest reply whose ε moves the two ratios apart decides.
    """
    deciding, wins = len(basic), False
    if basic[column] >= 0:
        deciding = basic[column]
    if 0 <= basic[rival] < deciding:
        deciding, wins = basic[rival], True
    mine, theirs = table[row, column], table[row, rival]
    for slack in range(1, len(free) - 1):
        if free[slack] < deciding:
            lead = table[slack, rival] * mine - table[slack, column] * theirs
            if abs(lead) > -tolerance * (mine + theirs):
                deciding, wins = free[slack], lead > 0
    return wins


@helper
def _read(
    replies: Numbers,
    tables: Numbers,
    variables: IntMatrix,
    rows: int,
    strategies: Numbers,
    tolerance: float,
) -> bool:
    """Write the strategies at a path's end, and say whether rounding has left them accurate."""
    for player in range(2):
        earned, table, basic, free = _polytope(replies, tables, variables, rows, player)
        strategy, total = strategies[player], table[0, 0] * 0
        for action in range(len(earned)):
            strategy[action] = 0
        for column in range(len(basic)):
            if basic[column] < 0 and table[0, column] > tolerance:
                total += table[0, column]
        if not total > 0:
            return False
        excess = table[len(free) - 1]
        for reply in range(len(basic)):
            excess[reply] = -1
        for column in range(len(basic)):
            weight, action = table[0, column], ~basic[column]
            if action >= 0 and weight > tolerance:
                strategy[action] = weight / total
                for reply in range(len(basic)):
                    excess[reply] += weight * earned[action, reply]
        for slack in range(1, len(free) - 1):
            excess[free[slack]] = abs(excess[free[slack]])
        for reply in range(len(basic)):
            if not excess[reply] <= _ACCURACY * tolerance:
                return False
    return True
