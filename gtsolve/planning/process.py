"""Sparse transitions with several options in each state, and the ways of combining them.

An array of values has one entry more than there are states. It is zero, and `END` indexes it.
"""

from typing import NamedTuple

import numpy as np

from gtsolve.games import StochasticGame
from gtsolve.native import Floats, Int32s, Ints, Matrix, Struct, compiled, inlined


class Process(Struct):
    """A game, whose options are its cells; one player's problem; or a chain, with one option."""

    option_start: Ints
    """By state."""
    outcome_start: Ints
    """By option."""
    next_state: Int32s
    probability: Floats


class Blend(NamedTuple):
    """New options as weighted sums of old ones. Option `i` has the terms from `term_start[i]`."""

    option_start: Ints
    term_start: Ints
    source: Ints
    weight: Floats

    def chances(self, options: int) -> Floats:
        """The weight of each old option, if none is used twice."""
        chances = np.zeros(options)
        chances[self.source] = self.weight
        return chances


def process_of(game: StochasticGame) -> Process:
    dynamics = game.dynamics
    return Process(
        option_start=game.cell_start,
        outcome_start=dynamics.outcome_start,
        next_state=dynamics.next_state,
        probability=dynamics.probability,
    )


def expected_rewards(game: StochasticGame) -> Matrix:
    """By player and cell."""
    rewards = np.empty((game.n_players, game.n_cells))
    for player, out in enumerate(rewards):
        _average(process_of(game), game.dynamics.rewards, player, out)
    return rewards


def blended(process: Process, rewards: Floats, blend: Blend) -> tuple[Process, Floats]:
    """The process that has the blend's options, and their rewards."""
    options, room = len(blend.term_start) - 1, _count_outcomes(process, blend.source)
    result = Process(
        option_start=blend.option_start,
        outcome_start=np.zeros(options + 1, np.int64),
        next_state=np.empty(room, np.int32),
        probability=np.empty(room),
    )
    paid, places = np.empty(options), np.full(len(blend.option_start), -1)
    _blend(process, rewards, blend.term_start, blend.source, blend.weight, result, paid, places)
    return result, paid


@inlined
def span(starts: Ints, index: int) -> range:
    """The positions in a block. They are unsigned, which spares each use a test for wrapping."""
    return range(np.uint64(starts[np.uint64(index)]), np.uint64(starts[np.uint64(index + 1)]))


@inlined
def expectation(process: Process, option: int, values: Floats) -> float:
    total = 0.0
    for outcome in span(process.outcome_start, option):
        total += process.probability[outcome] * values[process.next_state[outcome]]
    return total


@compiled
def rebase(process: Process, discount: float, values: Floats, rewards: Floats) -> None:
    """Turn `rewards` into advantages over `values`, which lowers every policy's values by them.

    Values enter as differences, so little is lost when a discount near 1 makes them all large.
    """
    for state in range(len(process.option_start) - 1):
        here = values[state]
        waiting = (1 - discount) * here
        for option in range(process.option_start[state], process.option_start[state + 1]):
            change = 0.0
            for outcome in span(process.outcome_start, option):
                rise = values[process.next_state[outcome]] - here
                change += process.probability[outcome] * (discount * rise - waiting)
            rewards[option] += change


@compiled
def _average(process: Process, rewards: Matrix, player: int, out: Floats) -> None:
    for option in range(len(out)):
        total = 0.0
        for outcome in span(process.outcome_start, option):
            total += process.probability[outcome] * rewards[outcome, player]
        out[option] = total


@compiled
def _count_outcomes(process: Process, options: Ints) -> int:
    total = 0
    for option in options:
        total += process.outcome_start[option + 1] - process.outcome_start[option]
    return total


@compiled
def _blend(
    process: Process,
    rewards: Floats,
    term_start: Ints,
    source: Ints,
    weight: Floats,
    result: Process,
    paid: Floats,
    places: Ints,
) -> None:
    """A sparse product. `places` says where each next state was last written, to merge repeats."""
    size = 0
    for option in range(len(paid)):
        first, total = size, 0.0
        for term in span(term_start, option):
            total += weight[term] * rewards[source[term]]
            for outcome in span(process.outcome_start, source[term]):
                after = process.next_state[outcome]
                chance = weight[term] * process.probability[outcome]
                if places[after] >= first:
                    result.probability[places[after]] += chance
                else:
                    result.next_state[size], result.probability[size] = after, chance
                    places[after] = size
                    size += 1
        result.outcome_start[option + 1], paid[option] = size, total
