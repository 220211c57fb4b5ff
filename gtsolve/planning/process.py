"""Sparse transitions with several options in each state, and the ways of combining them.

An array of values has one entry more than there are states. It is zero, and `END` indexes it.
"""

from typing import Any, NamedTuple

import numpy as np

from gtsolve.games import END, StochasticGame
from gtsolve.limits import require_memory
from gtsolve.native import Floats, Int32s, Ints, Matrix, Struct, compiled, inlined, window
from gtsolve.native.lanes import LANES, full, load, load_or, store

_NEVER = 2**62
_SHORTEST_FULL = 2 * LANES


class Process(Struct):
    """A game, whose options are its cells; one player's problem; or a chain, with one option."""

    option_start: Ints
    """By state."""
    outcome_start: Ints
    """By option."""
    next_state: Int32s
    probability: Floats
    full_size: int
    """An option with so many outcomes is **full**: it starts with every state, in order.

    Its sums need no indexing, so they run in vector lanes. It is the states' number, or `_NEVER`.
    """
    sums: Floats
    """Room for one set of lanes."""

    def copy(self) -> "Process":
        """A copy of a `blended` process, whose probabilities can be changed on their own."""
        chances = self.probability[: self.outcome_start[-1]].copy()
        return _process(self.option_start, self.outcome_start, self.next_state, chances)

    def moves(self) -> Any:
        """A sparse matrix of the chances of going from state to state, summed over options."""
        from scipy.sparse import csr_array

        states, size = len(self.option_start) - 1, self.outcome_start[-1]
        chances, after = self.probability[:size], self.next_state[:size] % (states + 1)
        starts = self.outcome_start[self.option_start]
        return csr_array((chances, after, starts), (states, states + 1))[:, :states]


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
    """The game's cells as options. If they list every state out of order, it sorts them."""
    process = _process(game.cell_start, *game.dynamics[:3])
    if _is_ordered(process):
        return process
    process.full_size = _NEVER
    if len(process.next_state) < game.n_cells * game.n_states:
        return process
    each, ones = np.arange(game.n_cells + 1), np.ones(game.n_cells)
    return blended(process, ones, Blend(game.cell_start, each, each[:-1], ones))[0]


def expected_rewards(game: StochasticGame) -> Matrix:
    """By player and cell."""
    rewards, (starts, _, chances, paid) = np.empty((game.n_players, game.n_cells)), game.dynamics
    _average(starts, chances, paid.reshape(-1), rewards)
    return rewards


def blended(process: Process, rewards: Any, blend: Blend) -> tuple[Process, Any]:
    """The process that has the blend's options, and their rewards: one row of them, or several."""
    result = room_for(blend, _count_outcomes(process.outcome_start, blend.source))
    return result, blend_into(result, process, rewards, blend)


def room_for(blend: Blend, outcomes: int) -> Process:
    """A process to blend into, if the blend's terms have at most so many outcomes in all."""
    options = len(blend.term_start) - 1
    room = min(outcomes + options, options * len(blend.option_start))  # each state or the end, once
    require_memory(12 * room, f"Combining {room:,} transitions")
    starts = np.zeros(options + 1, np.int64)
    return _process(blend.option_start, starts, np.empty(room, np.int32), np.empty(room))


def blend_into(result: Process, process: Process, rewards: Any, blend: Blend) -> Any:
    """Write the blend's options into `result`, and give their rewards."""
    rows = rewards.reshape(-1, rewards.shape[-1])
    paid = np.empty((len(rows), len(blend.term_start) - 1))
    _blend(process, rows, *blend[1:], result, paid)
    return paid.reshape(*rewards.shape[:-1], -1)


def _process(options: Ints, outcomes: Ints, after: Int32s, chances: Floats) -> Process:
    states = len(options) - 1
    return Process(
        option_start=options,
        outcome_start=outcomes,
        next_state=after,
        probability=chances,
        full_size=states if states >= _SHORTEST_FULL else _NEVER,
        sums=np.empty(LANES),
    )


@inlined
def span(starts: Ints, index: int) -> range:
    """The positions in a block. They are unsigned, which spares each use a test for wrapping."""
    return range(np.uint64(starts[index]), np.uint64(starts[index + 1]))


@inlined
def expectation(process: Process, option: int, values: Floats) -> float:
    return _expected_rise(process, option, values, 0.0, 1.0, 0.0)


@inlined
def _expected_rise(
    process: Process, option: int, values: Floats, base: float, discount: float, cost: float
) -> float:
    """The expectation of `discount * (value - base) - cost`."""
    first, ordered, stop = _outcomes(process, option)
    total, values = 0.0, window(values, 0, values.shape)
    if stop - first == 1:  # a certain outcome, which is over before a loop has been set up
        rise = values[_after(process, first, values)] - base
        return process.probability[first] * (discount * rise - cost)
    if ordered > first:
        chances, sums = window(process.probability, first, (process.full_size,)), full(0.0)
        whole = len(chances) & -LANES
        for at in range(0, whole, LANES):
            sums = sums + load(chances, at) * ((load(values, at) - base) * discount - cost)
        if whole < len(chances):
            rest = (load_or(values, whole, 0.0) - base) * discount - cost
            sums = sums + load_or(chances, whole, 0.0) * rest
        store(process.sums, 0, sums)
        for lane in range(LANES):
            total += process.sums[lane]
    for outcome in range(ordered, stop):
        rise = values[_after(process, outcome, values)] - base
        total += process.probability[outcome] * (discount * rise - cost)
    return total


@inlined
def _after(process: Process, outcome: int, by_state: Floats) -> Any:
    """The next state's index. Unsigned, `END` is the largest number, so a cap makes it the last."""
    return min(np.uint32(process.next_state[outcome]), np.uint32(len(by_state) - 1))


@inlined
def _outcomes(process: Process, option: int) -> tuple[int, int, int]:
    """Where an option's outcomes start, where those in order of state end, and where all do."""
    first, stop = process.outcome_start[option], process.outcome_start[option + 1]
    ordered = first + process.full_size if stop - first >= process.full_size else first
    return first, ordered, stop


@compiled
def rebase(process: Process, discount: float, values: Floats, rewards: Floats) -> None:
    """Turn `rewards` into advantages over `values`, which lowers every policy's values by them.

    Values enter as differences, so little is lost when a discount near 1 makes them all large.
    """
    for state in range(len(process.option_start) - 1):
        here = values[state]
        waiting = (1 - discount) * here
        for option in span(process.option_start, state):
            rewards[option] += _expected_rise(process, option, values, here, discount, waiting)


@compiled
def _is_ordered(process: Process) -> bool:
    """Whether the options that are long enough to be full are so."""
    strays = 0
    for option in range(len(process.outcome_start) - 1):
        first, ordered, _ = _outcomes(process, option)
        states = process.next_state[first:ordered]
        for state in range(len(states)):
            strays |= states[state] ^ state
        if strays:
            return False
    return True


@compiled
def _average(starts: Ints, chances: Floats, rewards: Floats, out: Matrix) -> None:
    """Players go in pairs, so that one addition need not wait for the other."""
    players = np.uint64(len(out))
    for player in range(0, len(out), 2):
        one, other = np.uint64(player), np.uint64(min(player + 1, len(out) - 1))
        for cell in range(out.shape[1]):
            mine = theirs = 0.0
            for outcome in span(starts, cell):
                mine += chances[outcome] * rewards[outcome * players + one]
                theirs += chances[outcome] * rewards[outcome * players + other]
            out[one, cell], out[other, cell] = mine, theirs


@compiled
def _count_outcomes(starts: Ints, options: Ints) -> int:
    total = 0
    for option in options:
        total += starts[option + 1] - starts[option]
    return total


@compiled
def _blend(
    process: Process,
    rewards: Matrix,
    term_start: Ints,
    source: Ints,
    weight: Floats,
    result: Process,
    paid: Matrix,
) -> None:
    """A sparse product. `places` says where each next state was last written, to merge repeats."""
    size, places = 0, np.full(len(result.option_start), -1)
    for option in range(len(term_start) - 1):
        for row in range(len(paid)):
            total = 0.0
            for term in span(term_start, option):
                total += weight[term] * rewards[row, source[term]]
            paid[row, option] = total
        first, count = size, 0
        for term in span(term_start, option):
            count += process.outcome_start[source[term] + 1] - process.outcome_start[source[term]]
        if count >= result.full_size:
            size += _open_full(result, first)
            by_state = window(result.probability, first, (size - first,))
            for term in span(term_start, option):
                _add_outcomes(process, source[term], weight[term], by_state)
        else:
            for term in span(term_start, option):
                for outcome in span(process.outcome_start, source[term]):
                    after = process.next_state[outcome]
                    chance = weight[term] * process.probability[outcome]
                    if places[after] >= first:
                        result.probability[places[after]] += chance
                    else:
                        result.next_state[size], result.probability[size] = after, chance
                        places[after] = size
                        size += 1
        result.outcome_start[option + 1] = size


@inlined
def _open_full(process: Process, first: int) -> int:
    """Write outcomes of no chance for every state and for the end, and count them."""
    after = window(process.next_state, first, (process.full_size + 1,))
    chances = window(process.probability, first, after.shape)
    for state in range(len(after)):
        after[state], chances[state] = state, 0.0
    after[END] = END
    return len(after)


@inlined
def _add_outcomes(process: Process, option: int, weight: float, by_state: Floats) -> None:
    first, ordered, stop = _outcomes(process, option)
    chances = window(process.probability, first, (ordered - first,))
    for state in range(len(chances)):
        by_state[state] += weight * chances[state]
    for outcome in range(ordered, stop):
        by_state[_after(process, outcome, by_state)] += weight * process.probability[outcome]
