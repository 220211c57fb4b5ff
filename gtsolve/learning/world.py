"""The loop's side of an environment: a known model is sampled here, anything else called back."""

from gtsolve.native import (
    Bools,
    Callback,
    Fixed,
    Floats,
    Int32s,
    IntMatrix,
    Ints,
    Matrix,
    Struct,
    call_python,
    inlined,
)


class World(Struct):
    """The step that is being played. Actions are positions among the legal ones."""

    state: int
    """END between episodes."""
    played: Fixed[Ints]
    paid: Fixed[Floats]
    next: int
    """END if the game is over. After a truncation it is a state, whose value still counts."""
    truncated: bool
    actions: Fixed[IntMatrix]
    """The number of legal actions by state and player."""

    simulated: bool
    reset: Callback
    step: Callback

    is_large: bool
    """Whether the model is too large for the processor's cache."""
    pays: Bools
    """Whether a state has any reward, so that zeros need not be fetched."""
    start_states: Ints
    start_cumulative: Floats
    cell_start: Ints
    first_outcome: Ints
    """By state."""
    outcome_start: Ints
    next_state: Int32s
    """END in place of a terminal state."""
    probability: Floats
    rewards: Fixed[Matrix]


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
    outcome, pays = _outcome(world, state, cell, draw), world.pays[state]
    for player in range(len(world.paid)):
        world.paid[player] = world.rewards[outcome, player] if pays else 0.0
    world.next = world.next_state[outcome]


@inlined
def _outcome(world: World, state: int, cell: int, draw: float) -> int:
    first, cells = world.first_outcome[state], world.cell_start[state + 1] - world.cell_start[state]
    if world.first_outcome[state + 1] - first == cells:  # all certain, which spares a look-up
        return first + cell
    cell += world.cell_start[state]
    outcome, last = world.outcome_start[cell], world.outcome_start[cell + 1] - 1
    while outcome < last and draw >= world.probability[outcome]:
        draw -= world.probability[outcome]
        outcome += 1
    return outcome
