"""The memory of a logit `System`, and moving strategies into and out of it."""

from gtsolve.native import Cube, Floats, IntMatrix, Ints, compiled, helper, inlined, window
from gtsolve.numerics.logit_system import System, slots_of

_VECTORS = 10


@inlined
def storage(states: int, players: int, slots: int, block_entries: int) -> tuple[int, int]:
    """How many floats and integers `lay_out` needs. `slots` does not count the temperature."""
    floats = _VECTORS * (slots + 1) + block_entries + players
    return floats, (states + 1) * (players + 2) + slots + players


@compiled
def lay_out(system: System, actions: IntMatrix, floats: Floats, integers: Ints) -> None:
    """Point the arrays of `system`, but for `payoffs`, into these two, which must outlive it."""
    states, players = actions.shape
    system.players = players
    system.cell_start = window(integers, 0, (states + 1,))
    system.block_start = window(integers, states + 1, (states + 1,))
    system.slot_start = window(integers, 2 * (states + 1), (states * players + 1,))
    system.cell_start[0] = system.block_start[0] = system.slot_start[0] = slots = 0
    for state in range(states):
        cells, first = 1, slots
        for player in range(players):
            cells *= actions[state, player]
            slots += actions[state, player] + 1
            system.slot_start[state * players + player + 1] = slots
        system.cell_start[state + 1] = system.cell_start[state] + cells
        system.block_start[state + 1] = system.block_start[state] + (slots - first) ** 2
    system.cell = window(integers, (states + 1) * (players + 2), (players,))
    system.swaps = window(integers, (states + 1) * (players + 2) + players, (slots,))

    vectors = window(floats, 0, (_VECTORS, slots + 1))
    system.point, system.anchor, system.tangent = vectors[0], vectors[1], vectors[2]
    system.newton, system.slope, system.weights = vectors[3], vectors[4], vectors[5]
    system.chances, system.logs, system.log_prior = vectors[6], vectors[7], vectors[8]
    system.furthest = vectors[9]
    system.others = window(floats, vectors.size, (players,))
    system.blocks = window(floats, vectors.size + players, (int(system.block_start[states]),))


@compiled
def read_strategies(system: System, out: Cube) -> None:
    """Copy `chances` into `out`, by state, player and legal action."""
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        strategy = out[agent // system.players, agent % system.players]
        for slot in range(first, value):
            strategy[slot - first] = system.chances[slot]


@compiled
def write_strategies(system: System, strategies: Cube) -> None:
    """The reverse of `read_strategies`."""
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        strategy = strategies[agent // system.players, agent % system.players]
        for slot in range(first, value):
            system.chances[slot] = strategy[slot - first]


@helper
def play_uniformly(system: System) -> None:
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        for slot in range(first, value):
            system.chances[slot] = 1 / (value - first)
