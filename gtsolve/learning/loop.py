"""The learning loop. It knows no algorithm by name: they differ only in the solver and its view.

    act from the strategies of state s, and see r and s'
    Q[s, cell] += rate * (r + discount * V[s'] - Q[s, cell])
    strategies[s], V[s] = solver(Q[s], memory[s])

It is always compiled. Solvers and simulators in plain Python are called back from inside it.
"""

from gtsolve.games import END
from gtsolve.learning.fetching import send_for_row, send_for_state
from gtsolve.learning.world import World, advance, begin_episode
from gtsolve.native import (
    Callback,
    Cube,
    Fixed,
    Floats,
    Ints,
    Struct,
    call_python,
    compiled,
    helper,
    inlined,
    window,
)
from gtsolve.native.randomness import Stream, uniform
from gtsolve.solving.rows import MIXED, Rows, answer, is_equilibrium, payoffs_of, still_holds
from gtsolve.solving.sampling import sample
from gtsolve.solving.schedules import Schedule, falls_with_steps, scheduled
from gtsolve.solving.stage import Concept
from gtsolve.solving.views import cell_in_view

_WORK_BETWEEN_POLLS = 10**8


class Seat(Struct):
    """One table of Q, which plays for `players` players from `player` on."""

    rows: Rows
    row_of: Ints
    """The row for each state. States that look alike to the agent share one."""
    observes: bool
    """If not, each state has the row of its own number."""
    player: int
    players: Fixed[int]
    learns: bool
    learning_rate: Schedule
    exploration: Schedule
    most_exploration: float
    """A bound from now on, which spares most steps the working out of the schedule."""
    steps: int
    must_solve: bool
    settled: Cube
    """Each row's strategies when they last moved, if stability is being watched."""


class Loop(Struct):
    """The seats, the world, and the tallies of a run."""

    world: World
    random: Stream
    seats: Fixed[list[Seat]]
    discounts: Floats

    step: int
    stop: int
    """The step to pause at. Lowering it stops the loop at once."""
    poll: Callback
    work: int
    """The solvers' rough effort since Python last had a chance to see Ctrl-C."""
    episode_length: int
    trap_length: Ints
    """If it is not empty, the episode length by state, which is 0 for no limit."""
    episode_limit: int
    patience: int
    """If not 0, stop once no probability has moved by more than `stillness` for so many steps."""
    stillness: float
    last_move: int

    episode_step: int
    episode_return: Fixed[Floats]
    episodes: int
    episode_steps: int
    rewards: Floats
    returns: Floats
    wins: Floats


@compiled
def play(loop: Loop) -> None:
    world, random = loop.world, loop.random
    while loop.step < loop.stop:
        if world.state == END:
            begin_episode(world, uniform(random))
        for seat in loop.seats:
            _act(seat, world, random)
        advance(world, uniform(random))
        if world.is_large and world.next != END:
            send_for_state(world, world.next)
            for seat in loop.seats:
                send_for_row(seat.rows, _row(seat, world.next))
        loop.step += 1
        for seat in loop.seats:
            seat.must_solve = seat.learns and _update(seat, world, loop.discounts)
        for seat in loop.seats:
            if seat.must_solve:
                _solve(loop, seat, random)
        _tally(loop)


@inlined
def _row(seat: Seat, state: int) -> int:
    return seat.row_of[state] if seat.observes else state


@inlined
def _act(seat: Seat, world: World, random: Stream) -> None:
    rows, row, actions = seat.rows, _row(seat, world.state), world.actions[world.state]
    correlated = seat.players > 1 and len(rows.joint) > 0
    if correlated:
        _recommend(rows, row, world.played, uniform(random))
    for offset in range(seat.players):
        player, own = seat.player + offset, rows.stage.player + offset
        action = world.played[player] if correlated else rows.pure[row, own]
        if action == MIXED:
            strategy = window(rows.strategies[row, own], 0, (actions[player],))
            action = sample(strategy, uniform(random))
        # The whole part of this is a random action, and the rest a draw of its own.
        spread = uniform(random) * actions[player]
        at_random = min(int(spread), actions[player] - 1)
        world.played[player] = at_random if _explores(seat, row, spread - at_random) else action


@inlined
def _explores(seat: Seat, row: int, draw: float) -> bool:
    if draw >= seat.most_exploration:
        return False
    visits = seat.rows.counts[row]
    chance = scheduled(seat.exploration, seat.steps, visits, visits)
    if falls_with_steps(seat.exploration):
        seat.most_exploration = chance
    return draw < chance


@helper
def _recommend(rows: Rows, row: int, played: Ints, draw: float) -> None:
    first = rows.cell_start[row]
    cell = sample(window(rows.joint, first, (rows.cell_start[row + 1] - first,)), draw)
    for player in range(len(played) - 1, -1, -1):
        cell, played[player] = divmod(cell, rows.actions[row, player])


@inlined
def _update(seat: Seat, world: World, discounts: Floats) -> bool:
    """Move Q towards what the step showed, and say whether that may change the strategies."""
    rows = seat.rows
    row = _row(seat, world.state)
    cell = cell_in_view(rows.sees, seat.player, world.actions[world.state], world.played)
    entry = rows.cell_start[row] + cell
    rate = scheduled(seat.learning_rate, seat.steps, rows.visits[entry], rows.counts[row])
    rate = min(rate * rows.rate_factors[row], 1.0)

    q, changed = payoffs_of(rows, row), False
    for payee in range(len(q)):
        player = seat.player - rows.stage.player + payee
        target = world.paid[player]
        if world.next != END:
            target += discounts[player] * rows.values[_row(seat, world.next), payee]
        before = q[payee, cell]
        q[payee, cell] += rate * (target - before)
        changed |= q[payee, cell] != before
    rows.visits[entry] += 1
    rows.counts[row] += 1
    seat.steps += 1
    rows.stage.played = cell
    # A solver with a concept answers the payoffs alone; any other may adapt to what was played.
    return changed or rows.concept == Concept.NONE


@inlined
def _solve(loop: Loop, seat: Seat, random: Stream) -> None:
    rows, row = seat.rows, _row(seat, loop.world.state)
    if still_holds(rows, row):
        return
    rows.stage.step, rows.stage.draw = seat.steps, uniform(random)
    answer(rows, row)
    if loop.patience and _has_moved(seat, row, loop.stillness):
        loop.last_move = loop.step
    loop.work += rows.stage.payoffs.size**2
    if loop.work > _WORK_BETWEEN_POLLS:
        loop.work = 0
        call_python(loop.poll, 0)


@helper
def _has_moved(seat: Seat, row: int, stillness: float) -> bool:
    rows, moved = seat.rows, False
    for offset in range(seat.players):
        own, settled = rows.stage.player + offset, seat.settled[row, offset]
        now = rows.average[row] if len(rows.average) else rows.strategies[row, own]
        distance = 0.0
        for action in range(len(now)):
            distance = max(distance, abs(now[action] - settled[action]))
        if distance > stillness:
            moved = True
            for action in range(len(now)):
                settled[action] = now[action]
    return moved


@inlined
def _tally(loop: Loop) -> None:
    world = loop.world
    for player in range(len(world.paid)):
        loop.rewards[player] += world.paid[player]
        loop.episode_return[player] += world.paid[player]
    loop.episode_step += 1
    length = loop.episode_length
    if len(loop.trap_length):
        length = loop.trap_length[world.state]
    world.state = world.next
    if world.next == END or world.truncated or 0 < length <= loop.episode_step:
        _end_episode(loop)
    if loop.patience and loop.step - loop.last_move >= loop.patience:
        loop.stop = 0


@inlined
def _end_episode(loop: Loop) -> None:
    """A win is the strictly highest undiscounted return."""
    earned, winner, tied = loop.episode_return, 0, False
    for player in range(1, len(earned)):
        if earned[player] >= earned[winner]:
            winner, tied = player, earned[player] == earned[winner]
    loop.wins[winner] += not tied
    for player in range(len(earned)):
        loop.returns[player] += earned[player]
        earned[player] = 0.0
    loop.episodes += 1
    loop.episode_steps += loop.episode_step
    loop.episode_step, loop.world.state = 0, END
    if loop.episodes == loop.episode_limit:
        loop.stop = 0


@compiled
def first_answers(rows: Rows, fresh: Ints, keep: bool) -> None:
    """Answer new rows. If `keep`, or the solver is reusable, strategies that will do are kept."""
    rows.stage.played = -1
    for row in fresh:
        if not ((keep or rows.reusable) and is_equilibrium(rows, row)):
            answer(rows, row)
