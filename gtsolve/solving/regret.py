"""The values of an answer, and what each player could gain by deviating from it.

Payoffs enter every sum as differences from one of them. An offset, however large, then costs no
precision, which is what scaling to [0, 1] would achieve without the pass to do it.
"""

import numpy as np

from gtsolve.native import Floats, Ints, Matrix, helper, inlined, window
from gtsolve.solving.stage import Concept, Stage

_SMALLEST = 1e-320  # below this, products of payoffs and probabilities are rounding alone


@inlined
def scratch_size(cells: int, widest: int) -> int:
    """The length of the `scratch` array that the functions here need."""
    return cells + 2 * widest


@helper
def measure(stage: Stage, concept: int, gains: Floats, scratch: Floats) -> None:
    """Write `stage.values`, and into `gains` the regrets under the deviations of `concept`."""
    if concept == Concept.SECURITY:
        _measure_saddle(stage, gains, scratch)
        return
    for player in range(len(stage.actions)):
        if concept == Concept.CORRELATED or concept == Concept.COARSE:
            _measure_joint(stage, player, concept == Concept.COARSE, gains, scratch)
        else:
            _measure_independent(stage, player, gains, scratch)


@inlined
def within(stage: Stage, gains: Floats, tolerance: float) -> bool:
    """Whether every regret is at most `tolerance` times the range of that player's payoffs."""
    for player in range(len(stage.payoffs)):
        payoffs = stage.payoffs[player]
        # Half the tolerance, so that the answer also passes a check that rounds another way.
        needed = (gains[player] - _SMALLEST) * 2 / tolerance
        low = high = payoffs[0]
        for payoff in payoffs:
            low, high = min(low, payoff), max(high, payoff)
            if high - low >= needed:
                break
        else:
            return False
    return True


@helper
def action_values(
    payoffs: Floats, actions: Ints, strategies: Matrix, player: int, out: Floats, scratch: Floats
) -> None:
    """What each action of `player` earns against the others' strategies, less `payoffs[0]`."""
    weights = scratch
    size = _others_distribution(actions, strategies, player, weights)
    own, after, base = actions[player], stride(actions, player), payoffs[0]
    for action in range(own):
        out[action] = 0.0
    for before in range(size // after):
        block = window(payoffs, before * own * after, (own, after))
        chances = window(weights, before * after, (after,))
        for action in range(own):
            total = 0.0
            for rest in range(after):
                total += chances[rest] * (block[action, rest] - base)
            out[action] += total


@inlined
def stride(actions: Ints, player: int) -> int:
    """How far apart two cells are that differ by 1 in the action of `player`."""
    cells = 1
    for later in range(player + 1, len(actions)):
        cells *= actions[later]
    return cells


@helper
def _others_distribution(actions: Ints, strategies: Matrix, player: int, out: Floats) -> int:
    """Write the chance of each joint action of all but `player`, and return how many there are."""
    out[0], size = 1.0, 1
    for other in range(len(actions)):
        if other != player:
            count = actions[other]
            for earlier in range(size - 1, -1, -1):
                chance = out[earlier]
                for action in range(count):
                    out[earlier * count + action] = chance * strategies[other, action]
            size *= count
    return size


@helper
def product_distribution(actions: Ints, strategies: Matrix, out: Floats) -> None:
    """Write the chance of each cell when the players mix independently."""
    _others_distribution(actions, strategies, -1, out)


@helper
def write_marginals(stage: Stage) -> None:
    for player in range(len(stage.actions)):
        own, after = stage.actions[player], stride(stage.actions, player)
        marginal = stage.strategies[player]
        for action in range(own):
            marginal[action] = 0.0
        for first in range(0, len(stage.joint), own * after):
            block = window(stage.joint, first, (own, after))
            for action in range(own):
                for rest in range(after):
                    marginal[action] += block[action, rest]


@inlined
def _measure_independent(stage: Stage, player: int, gains: Floats, scratch: Floats) -> None:
    payoffs, own = stage.payoffs[player], stage.actions[player]
    earned, rest = window(scratch, 0, (own,)), window(scratch, own, (len(payoffs),))
    action_values(payoffs, stage.actions, stage.strategies, player, earned, rest)
    value, best = 0.0, -np.inf
    for action in range(own):
        value += stage.strategies[player, action] * earned[action]
        best = max(best, earned[action])
    stage.values[player] = payoffs[0] + value
    gains[player] = max(best - value, 0.0)


@inlined
def _measure_saddle(stage: Stage, gains: Floats, scratch: Floats) -> None:
    """The regret is the gap between what the rows can get and what the columns can hold them to."""
    rows, columns = stage.actions[0], stage.actions[1]
    payoffs, base = window(stage.payoffs, 0, (rows, columns)), stage.payoffs[0, 0]
    mine, theirs, conceded = (
        stage.strategies[0],
        stage.strategies[1],
        window(scratch, 0, (columns,)),
    )
    for column in range(columns):
        conceded[column] = 0.0
    value, upper, lower = 0.0, -np.inf, np.inf
    for row in range(rows):
        earned, chance = 0.0, mine[row]
        for column in range(columns):
            payoff = payoffs[row, column] - base
            earned += payoff * theirs[column]
            conceded[column] += payoff * chance
        value += chance * earned
        upper = max(upper, earned)
    for column in range(columns):
        lower = min(lower, conceded[column])
    stage.values[0] = base + value
    gains[0] = max(upper - lower, 0.0)


@inlined
def _measure_joint(stage: Stage, player: int, coarse: bool, gains: Floats, scratch: Floats) -> None:
    """A deviation swaps each recommendation for another action; if coarse, all for the same one."""
    payoffs, own, after = (
        stage.payoffs[player],
        stage.actions[player],
        stride(stage.actions, player),
    )
    swap, overall = window(scratch, 0, (own,)), window(scratch, own, (own,))
    for action in range(own):
        overall[action] = 0.0
    value = swapped = 0.0
    for told in range(own):
        for action in range(own):
            swap[action] = 0.0
        for first in range(told * after, len(payoffs), own * after):
            for cell in range(first, first + after):
                chance = stage.joint[cell]
                if chance > 0:
                    value += chance * (payoffs[cell] - payoffs[0])
                    for action in range(own):
                        instead = payoffs[cell + (action - told) * after]
                        swap[action] += chance * (instead - payoffs[cell])
        best = 0.0
        for action in range(own):
            best = max(best, swap[action])
            overall[action] += swap[action]
        swapped += best
    committed = 0.0
    for action in range(own):
        committed = max(committed, overall[action])
    stage.values[player] = payoffs[0] + value
    gains[player] = committed if coarse else swapped
