"""Solving matrix games on their own: each player's table is shown the game, and answers.

An adaptive solver plays itself round after round, seeing its exact expected payoffs.
"""

import numpy as np

from gtsolve.games.stage import is_constant_sum
from gtsolve.native import (
    Callback,
    Cube,
    Floats,
    Ints,
    Matrix,
    Struct,
    call_python,
    compiled,
    helper,
    inlined,
    window,
)
from gtsolve.solving.regret import (
    action_values,
    measure,
    product_distribution,
    within,
    write_marginals,
)
from gtsolve.solving.rows import Rows, answer, payoffs_of
from gtsolve.solving.sampling import sample
from gtsolve.solving.stage import Concept, Stage, View
from gtsolve.solving.views import cell_in_view, write_joint_view

_POLL = 1024  # rounds between chances for Ctrl-C
_GOLDEN = (5**0.5 - 1) / 2


class Seats(Struct):
    """One row for each player who solves, for games of one shape."""

    tables: list[Rows]
    game: int
    """The index of the game that is being solved."""
    result: Stage
    """The whole game, and its answer."""
    gains: Floats
    scratch: Floats
    played: Ints
    playing: Matrix
    """The strategies of this round."""

    approaches: int
    iterations: int
    tolerance: float
    poll: Callback


@compiled
def solve_games(
    seats: Seats, payoffs: Cube, strategies: Cube, joint: Matrix, values: Matrix, regret: Floats
) -> None:
    """Answer `payoffs[game, player, cell]` under the solver's concept, which the tables check.

    For SECURITY, one player's payoffs alone mean a zero-sum game.
    """
    first = seats.tables[0]
    for game in range(len(payoffs)):
        _turn_to(seats, game, payoffs, strategies, joint, values)
        if first.concept == Concept.SECURITY:
            regret[game] = _secure(seats)
        else:
            _begin(seats, 0)
            _copy_answer(first, seats.result)
            regret[game] = _largest(first.gains)


@compiled
def play_games(
    seats: Seats, payoffs: Cube, strategies: Cube, joint: Matrix, values: Matrix, regret: Floats
) -> None:
    """The same for any other solver: its players' strategies are put together and measured."""
    for game in range(len(payoffs)):
        _turn_to(seats, game, payoffs, strategies, joint, values)
        regret[game] = _play(seats)


@inlined
def _turn_to(
    seats: Seats, game: int, payoffs: Cube, strategies: Cube, joint: Matrix, values: Matrix
) -> None:
    result, seats.game = seats.result, game
    result.payoffs = window(payoffs[game], 0, payoffs.shape[1:])
    result.strategies, result.values, result.joint = strategies[game], values[game], joint[game]


@inlined
def _secure(seats: Seats) -> float:
    """Each player's security strategy. In a constant-sum game, one saddle point has both."""
    result, payoffs = seats.result, seats.result.payoffs
    two = len(result.actions) == 2
    if two and (len(payoffs) == 1 or is_constant_sum(payoffs)):
        _begin(seats, 0)
        _copy_answer(seats.tables[0], result)
        total = 0.0 if len(payoffs) == 1 else payoffs[0, 0] + payoffs[1, 0]
        result.values[1] = total - result.values[0]
        return seats.tables[0].gains[0]
    regret = 0.0
    for player, rows in enumerate(seats.tables):
        _begin(seats, player)
        _copy(rows.stage.strategy, result.strategies[player])
        result.values[player] = rows.values[0, 0]
        regret = max(regret, rows.gains[0])
    return regret


@inlined
def _play(seats: Seats) -> float:
    """Play until the result is within the tolerance, or once if the solver is not adaptive."""
    result = seats.result
    for player in range(len(result.actions)):
        for action in range(result.actions[player]):
            seats.playing[player, action] = 1 / result.actions[player]
    _fill(result.joint, 0.0)
    for player in range(len(seats.tables)):
        _begin(seats, player)
    for played in range(seats.iterations + 1):
        if played:
            _next_round(seats, played)
        _collect(seats, played)
        measure(result, seats.approaches, seats.gains, seats.scratch)
        if seats.iterations and within(result, seats.gains, seats.tolerance):
            break
        if seats.iterations and (played == seats.iterations or played % _POLL == _POLL - 1):
            call_python(seats.poll, played)
    return _largest(seats.gains)


@inlined
def _begin(seats: Seats, player: int) -> None:
    """Get a table's first answer, with nothing left over from the game before."""
    rows = seats.tables[player]
    _fill(rows.memory, 0.0)
    _fill(window(rows.average, 0, (rows.average.size,)), 0.0)
    _fill(rows.joint, 1 / max(len(rows.joint), 1))
    for seat in range(rows.actions.shape[1]):
        count = rows.actions[0, seat]
        _fill(window(rows.strategies[0, seat], 0, (count,)), 1 / count)
    if rows.counts[0]:
        rows.counts[0] = 0
        for cell in range(len(rows.visits)):
            rows.visits[cell] = 0
    rows.stage.played, rows.stage.step, rows.stage.draw = -1, 0, _GOLDEN
    _show(seats, player)
    answer(rows, 0)


@helper
def _next_round(seats: Seats, number: int) -> None:
    actions = seats.result.actions
    for player in range(len(actions)):
        strategy = window(seats.playing[player], 0, (actions[player],))
        seats.played[player] = sample(strategy, _draw(number, player))
    for player, rows in enumerate(seats.tables):
        cell = cell_in_view(rows.sees, player, actions, seats.played)
        rows.counts[0] += 1
        rows.visits[cell] += 1
        rows.stage.played, rows.stage.step = cell, number
        rows.stage.draw = _draw(number, len(actions) + player)
        _show(seats, player)
        answer(rows, 0)


@helper
def _show(seats: Seats, player: int) -> None:
    """Write the game into a player's table, as the solver's view has it."""
    rows, game = seats.tables[player], seats.result
    shown, mine = rows.payoffs, game.payoffs[player]
    if rows.sees == View.FULL:
        _copy(window(game.payoffs, 0, (game.payoffs.size,)), shown)
    elif rows.sees == View.JOINT and player == 0:
        _copy(mine, shown)
    elif rows.sees == View.JOINT:
        write_joint_view(mine, game.actions, player, shown)
    elif rows.sees == View.OWN:
        action_values(mine, game.actions, seats.playing, player, shown, seats.scratch)
        for action in range(payoffs_of(rows, 0).size):
            shown[action] += mine[0]


@helper
def _collect(seats: Seats, number: int) -> None:
    """Take each player's strategy for the next round, and bring the result up to date."""
    result = seats.result
    for player in range(len(result.actions)):
        rows = seats.tables[min(player, len(seats.tables) - 1)]
        seat = player if rows.sees == View.FULL else 0
        strategy = window(rows.strategies[0, seat], 0, (result.actions[player],))
        _copy(strategy, seats.playing[player])
        if len(rows.average) and seat == rows.stage.player:
            strategy = window(rows.average, 0, strategy.shape)
        _copy(strategy, result.strategies[player])
    if len(result.joint):
        product_distribution(result.actions, seats.playing, seats.scratch)
        for cell in range(len(result.joint)):
            result.joint[cell] += (seats.scratch[cell] - result.joint[cell]) / (number + 1)
        write_marginals(result)


@inlined
def _draw(number: int, stream: int) -> float:
    """Evenly spread numbers in place of random ones, so that an answer needs no seed."""
    return (number * np.sqrt(stream + _GOLDEN)) % 1.0


@inlined
def _copy_answer(rows: Rows, result: Stage) -> None:
    for player in range(len(result.actions)):
        _copy(rows.strategies[0, player], result.strategies[player])
    _copy(rows.joint, result.joint)
    _copy(rows.values[0], result.values)


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def _fill(target: Floats, value: float) -> None:
    for index in range(len(target)):
        target[index] = value


@inlined
def _largest(gains: Floats) -> float:
    largest = 0.0
    for gain in gains:
        largest = max(largest, gain)
    return largest
