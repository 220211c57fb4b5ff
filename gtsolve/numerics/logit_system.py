"""The equations of a logit equilibrium in each state of a game, and their Newton steps.

An **agent** is one player in one state. At a temperature T, its chances p and its value v meet

    T log(p[a] / prior[a]) = Q[a] - v  for each action a,    and    sum(p) = 1,

where Q[a] is what the action earns against the others. As T falls from infinity to 0, p moves from
the prior to a best response.

The unknown for an action is not p but `x = p + T log p`. When T is small, x is the chance of an
action that is played, and minus the loss from one that is not. So all unknowns stay bounded, the
path is almost straight near its end, and Newton's method at T = 0 is an active-set method that
corrects the support as it goes.
"""

from math import exp, inf, log

from gtsolve.native import (
    Callback,
    Floats,
    Ints,
    Matrix,
    Struct,
    call_python,
    helper,
    inlined,
    window,
)
from gtsolve.numerics import lu

TEMPERATURE = -1
"""A vector's last slot. Before it, each agent has one for each action and one for its value."""

_NEGLIGIBLE = -200.0  # the log of a chance that counts as 0, so that products do not turn subnormal


class System(Struct):
    """A game, a point on the way to its equilibrium, and the linearisation there."""

    payoffs: Floats
    """By state, player and cell, with a range of about 1 in each step."""
    cell_start: Ints
    slot_start: Ints
    """By agent, which is by state and then by player."""
    block_start: Ints
    """Where each state's square block of the Jacobian begins in `blocks`."""
    players: int

    coupled: bool
    """Whether payoffs depend on values. If so, `linearise` calls the next two."""
    revalue: Callback
    """Updates `payoffs` from the values in `point`."""
    couple: Callback
    """Adds to `newton`, `slope` and `sign` what comes of the states' effects on one another."""
    poll: Callback
    """Called now and then with the temperature's power of ten. It may raise."""

    point: Floats
    log_prior: Floats
    chances: Floats
    logs: Floats
    newton: Floats
    """The Newton step at a fixed temperature."""
    slope: Floats
    """The derivative of the solution by the temperature."""
    sign: float
    """The sign of the Jacobian's determinant."""
    residual: float
    """The largest error in an equation."""
    regret: float
    """A bound on what an agent gains in one step by deviating."""

    damping: float
    """A cost of moving chances, which keeps Newton's steps short where the equations are flat."""

    blocks: Floats
    swaps: Ints
    cell: Ints
    """By player, the slot of its action in the cell that is being visited."""
    others: Floats
    """By player, the chance that all the others play their parts of that cell."""

    anchor: Floats
    """The last point that is known to be on the path."""
    tangent: Floats
    weights: Floats
    """What turns a change in a slot into a relative one, at the anchor."""
    noise: float
    """How large a relative change rounding alone can cause there."""
    furthest: Floats
    """The chances at the coldest anchor so far."""
    work: float
    """About how many operations have been done since the last `poll`."""


@helper
def linearise(system: System) -> None:
    """Work out everything that depends on `point`."""
    settle(system)
    if system.coupled:
        call_python(system.revalue, 0)
    system.sign = 1.0
    for state in range(len(system.cell_start) - 1):
        _differentiate_payoffs(system, state)
    _write_equations(system)
    for state in range(len(system.cell_start) - 1):
        block, swaps = block_of(system, state)
        first, size = system.slot_start[state * system.players], len(block)
        system.sign *= lu.factor(block, swaps)
        lu.solve(block, swaps, window(system.newton, first, (size,)))
        lu.solve(block, swaps, window(system.slope, first, (size,)))
        system.work += size**3
    system.work += len(system.payoffs) * system.players
    if system.coupled:
        call_python(system.couple, 0)
    _change_variables(system)


@inlined
def slots_of(system: System, agent: int) -> tuple[int, int]:
    """The slot of the agent's first action, and that of its value, which follows the last."""
    return system.slot_start[agent], system.slot_start[agent + 1] - 1


@inlined
def block_of(system: System, state: int) -> tuple[Matrix, Ints]:
    """The state's block of the Jacobian by the logs of chances and by values, and its row swaps."""
    first = system.slot_start[state * system.players]
    size = system.slot_start[(state + 1) * system.players] - first
    block = window(system.blocks, system.block_start[state], (size, size))
    return block, window(system.swaps, first, (size,))


@inlined
def visit(system: System, state: int, cell: int) -> None:
    """Set `system.cell` and `system.others`. A state's cells must be visited in order, from 0."""
    slots, others, players = system.cell, system.others, system.players
    starts = window(system.slot_start, state * players, (players + 1,))
    for player in range(players - 1, -1, -1):
        if cell > 0 and slots[player] + 2 < starts[player + 1]:
            slots[player] += 1
            break
        slots[player] = starts[player]
    before = after = 1.0
    for player in range(players):
        others[player] = before
        before *= system.chances[slots[player]]
    for player in range(players - 1, -1, -1):
        others[player] *= after
        after *= system.chances[slots[player]]


@helper
def settle(system: System) -> None:
    """Find `chances` and `logs` from `point`, and move it so that each agent's chances sum to 1."""
    point, chances, logs = system.point, system.chances, system.logs
    temperature = point[TEMPERATURE]
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        highest, total = -inf, 0.0
        for slot in range(first, value):
            logs[slot] = _log_chance(point[slot], temperature)
            highest = max(highest, logs[slot])
        for slot in range(first, value):
            logs[slot] -= highest
            chances[slot] = 0.0 if logs[slot] < _NEGLIGIBLE else exp(logs[slot])
            total += chances[slot]
        log_total = log(total)
        for slot in range(first, value):
            logs[slot] -= log_total
            chances[slot] /= total
            point[slot] = chances[slot] + temperature * logs[slot]


@inlined
def _log_chance(unknown: float, temperature: float) -> float:
    """The y with `exp(y) + temperature * y = unknown`, through Wright's omega function."""
    if unknown < _NEGLIGIBLE * temperature:
        return unknown / temperature
    log_temperature = log(temperature)
    target = unknown / temperature - log_temperature
    # Halley's method on exp(z) + z = target has full precision within three steps of this guess.
    root = log(target - log(target)) if target > 1 else target - exp(target) / (1 + exp(target))
    for _ in range(3):
        omega = exp(root)
        step = (omega + root - target) / (omega + 1)
        root -= step / (1 - step * omega / (2 * omega + 2))
        if abs(step) < 1e-6:
            break
    return root + log_temperature


@helper
def _differentiate_payoffs(system: System, state: int) -> None:
    """Put each action's `Q - v` into `newton`, and minus its derivatives into the block."""
    players, slots = system.players, system.cell
    block, _ = block_of(system, state)
    first = system.slot_start[state * players]
    for row in range(len(block)):
        system.newton[first + row] = 0.0
        for column in range(len(block)):
            block[row, column] = 0.0
    cells = system.cell_start[state + 1] - system.cell_start[state]
    payoffs = window(system.payoffs, players * system.cell_start[state], (players, cells))
    for cell in range(cells):
        visit(system, state, cell)
        for player in range(players):
            value = system.point[slots_of(system, state * players + player)[1]]
            share = system.others[player] * (payoffs[player, cell] - value)
            system.newton[slots[player]] += share
            for other in range(players):
                if other != player:
                    block[slots[player] - first, slots[other] - first] -= share


@helper
def _write_equations(system: System) -> None:
    """Complete the blocks and the two right-hand sides, and measure the errors."""
    temperature, newton, slope = system.point[TEMPERATURE], system.newton, system.slope
    residual = best = shortfall = 0.0
    for agent in range(len(system.slot_start) - 1):
        state = agent // system.players
        block, offset = block_of(system, state)[0], system.slot_start[state * system.players]
        first, value = slots_of(system, agent)
        earned = newton[value] = slope[value] = 0.0
        for slot in range(first, value):
            best = max(best, newton[slot])
            earned += system.chances[slot] * newton[slot]
            slope[slot] = system.log_prior[slot] - system.logs[slot]
            newton[slot] += temperature * slope[slot]
            residual = max(residual, abs(newton[slot]))
            damping = system.damping * system.chances[slot]
            block[slot - offset, slot - offset] = temperature + damping
            block[slot - offset, value - offset] = 1.0
            block[value - offset, slot - offset] = system.chances[slot]
        shortfall = max(shortfall, -earned) if abs(earned) < inf else inf
    system.regret = best + shortfall
    system.residual = residual if shortfall < inf else inf


@inlined
def _change_variables(system: System) -> None:
    """Turn steps in the logs of chances into steps in the unknowns."""
    temperature, newton, slope = system.point[TEMPERATURE], system.newton, system.slope
    for agent in range(len(system.slot_start) - 1):
        first, value = slots_of(system, agent)
        for slot in range(first, value):
            rate = system.chances[slot] + temperature
            newton[slot] *= rate
            slope[slot] = slope[slot] * rate + system.logs[slot]
    newton[TEMPERATURE], slope[TEMPERATURE] = 0.0, 1.0
