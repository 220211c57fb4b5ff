"""The loop's side of an environment: a known model is sampled here, anything else called back."""

from gtsolve.games import END
from gtsolve.native import (
    Bools,
    Callback,
    Floats,
    Int32s,
    IntMatrix,
    Ints,
    Matrix,
    Struct,
    call_python,
    inlined,
    prefetch,
)


class World(Struct):
    """The step that is being played. Actions are positions among the legal ones."""

    state: int
    """END between episodes."""
    played: Ints
    paid: Floats
    next: int
    """END if the game is over. After a truncation it is a state, whose value still counts."""
    truncated: bool
    actions: IntMatrix
    """The number of legal actions by state and player."""

    simulated: bool
    reset: Callback
    step: Callback

    start_states: Ints
    start_cumulative: Floats
    terminal: Bools
    cell_start: Ints
    first_outcome: Ints
    """By state, in a game too large for the processor's cache; else empty."""
    outcome_start: Ints
    next_state: Int32s
    probability: Floats
    rewards: Matrix


@inlined
def begin_episode(world: World, draw: float) -> None:
    if world.simulated:
        call_python(world.reset, 0)
        return
    low, high = 0, len(world.start_states) - 1
    while low < high:
        middle = (low + high) // 2
        if draw < world.start_cumulative[middle]:
            high = middle
        else:
            low = middle + 1
    world.state = world.start_states[low]


@inlined
def advance(world: World, draw: float) -> None:
    """Play `world.played` in `world.state`, and fill in what is paid and what comes next."""
    state = world.state
    if world.simulated:
        call_python(world.step, state)
        return
    cell = 0
    for player in range(len(world.played)):
        cell = cell * world.actions[state, player] + world.played[player]
    if len(world.first_outcome):
        likely = world.first_outcome[state] + cell  # about right if most cells have one outcome
        prefetch(world.next_state, likely)
        prefetch(world.rewards, likely * len(world.paid))
    cell += world.cell_start[state]
    outcome, last = world.outcome_start[cell], world.outcome_start[cell + 1] - 1
    while outcome < last and draw >= world.probability[outcome]:
        draw -= world.probability[outcome]
        outcome += 1
    for player in range(len(world.paid)):
        world.paid[player] = world.rewards[outcome, player]
    after = world.next_state[outcome]
    world.next = END if after == END or world.terminal[after] else after
