"""Lemke and Howson's (1964) paths to a Nash equilibrium, in floats or, uncompiled, in any numbers.

Each player has a polytope: weights on its actions, against which no reply earns more than 1. Its
variables are each reply's slack, numbered `reply`, and each action's weight, numbered `~action`.
The variable that leaves one polytope's basis thus names, by `~`, the one to enter the other's.

A polytope is held as a dictionary, `basic[i] = table[0, i] + sum_k table[k, i] * free[k]`, with
rows for the free slacks only. The row of a weight is worked out when it enters, so a step costs in
proportion to the support, and a fresh start costs almost nothing.
"""

from decimal import Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import SolverError
from gtsolve.games.stage import to_fractions
from gtsolve.native import Cube, IntMatrix, Ints, Matrix, helper, inlined, window
from gtsolve.numerics.pivoting import NONE, pivot

Numbers = NDArray[Any]

_FIRST_CAP = 10  # steps
_GROWTH, _THINNING = 4, 6  # of the cap, and of the number of labels, from round to round
_ACCURACY = 100  # the regret that a path's end may have, in tolerances
_REFINEMENTS = 4
_FRACTION_BUDGET, _DECIMAL_BUDGET = 1e4, 2e8  # multiplications
_DIGITS, _DECIMAL_TOLERANCE = 76, Decimal("1e-30")


@helper
def lemke_howson(payoffs: Numbers, strategies: Numbers, tolerance: Any, budget: float) -> bool:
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
    fewest = 2 + tries // 50
    while budget > 0:
        for _ in range(tries):
            ended, work = _follow(replies, tables, variables, rows, label, cap, tolerance, budget)
            if ended and _read(replies, tables, variables, rows, strategies, tolerance):
                return True
            label, budget = (label + 1) % (rows + columns), budget - work
            if budget <= 0:
                break
        cap, tries = min(_GROWTH * cap, 2**40), max(tries // _THINNING, fewest)
    return False


def solve_precisely(payoffs: Cube, strategies: Matrix) -> None:
    """`lemke_howson` for games where floats fail: in Fractions, or if that drags, in 76 digits.

    Fractions grow with the support, so that a 50x50 game would take minutes. `SolverError` is
    raised after 2e8 multiplications, since some games have only exponentially long paths.
    """
    if payoffs.size <= _FRACTION_BUDGET and lemke_howson(
        to_fractions(payoffs, shortest=False), strategies, 0, _FRACTION_BUDGET
    ):
        return
    with localcontext(Context(prec=_DIGITS)):
        decimals = np.asarray(np.frompyfunc(Decimal, 1, 1)(payoffs))
        if not lemke_howson(decimals, strategies, _DECIMAL_TOLERANCE, _DECIMAL_BUDGET):
            raise SolverError("no Lemke-Howson path came to an end within the limit on work")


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
        if player == 0:
            for cell in range(len(theirs)):
                replies[0, cell] = 1 + (theirs[cell] - low) / spread
        else:
            by_column = window(replies[1], 0, (columns, rows))
            for column in range(columns):
                for row in range(rows):
                    by_column[column, row] = 1 + (payoffs[0, row, column] - low) / spread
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
    values, rates = table[0], table[row]
    best, best_value, best_rate = NONE, values[0] * 0 + 1, rates[0] * 0
    for column in range(len(basic)):
        value, rate = values[column], rates[column]
        lead, tie = value * best_rate - best_value * rate, -tolerance * max(best_rate, rate)
        # One branch that is seldom taken, where a test of the sign alone would be a coin toss.
        if ((rate < -tolerance) & (lead >= -tie)) and (
            best == NONE
            or lead > tie
            or _wins_tie(table, basic, free, row, column, best, tolerance)
        ):
            best, best_value, best_rate = column, value, rate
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
        if not _refine(earned, table, basic, free, tolerance):
            return False
        strategy, weights, total = strategies[player], table[0], table[0, 0] * 0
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
def _refine(earned: Numbers, table: Numbers, basic: Ints, free: Ints, tolerance: float) -> bool:
    """Correct the weights until replies with a free slack earn 1, and none earns more."""
    weights, excess, allowed = table[0], table[len(free) - 1], _ACCURACY * tolerance
    for _ in range(_REFINEMENTS):
        for reply in range(len(basic)):
            excess[reply] = -1
        for column in range(len(basic)):
            weights[column] = weights[column] if weights[column] > tolerance else 0
            if basic[column] < 0:
                weight, payoffs = weights[column], earned[~basic[column]]
                for reply in range(len(basic)):
                    excess[reply] += weight * payoffs[reply]
        accurate = True
        for reply in range(len(basic)):
            accurate &= excess[reply] <= allowed
        for row in range(1, len(free) - 1):
            accurate &= excess[free[row]] >= -allowed
        if accurate:
            return True
        for row in range(1, len(free) - 1):
            for column in range(len(basic)):
                weights[column] += excess[free[row]] * table[row, column]
    return False
