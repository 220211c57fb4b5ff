"""A stochastic game in sGameSolver's table format.

What that format lacks goes in the columns `end`, `start`, `terminal` and `horizon`, which
sGameSolver passes over.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats import labels, transitions
from gtsolve.formats.numerals import spell
from gtsolve.formats.readers import Shortfall, option
from gtsolve.formats.sheet import Number, require_size
from gtsolve.formats.table import Table, player_columns, profiles
from gtsolve.games import END, Dynamics, StochasticGame
from gtsolve.games.dynamics import offsets
from gtsolve.games.inputs import whole_number
from gtsolve.native import Floats, Ints

_DELTA = "delta"


def has_states(table: Table) -> bool:
    named = table.find("state") is not None or table.find("to_state") is not None
    return named or bool(transitions.phi_columns(table))


def game(table: Table, mark: str | None, discount: Any, shortfall: Shortfall) -> StochasticGame:
    state_column = table.required("state")
    horizon = float(_sparse_column(table, "horizon").max())
    rewards = table.numbers(table.payoff_columns, mark, exact=False)
    if (delta := _delta_row(table, state_column)) is not None:
        discount = _discounts(table, delta, rewards[delta]) if discount is None else discount
        rewards = np.delete(rewards, delta, axis=0)
        table.drop(delta)
    if discount is None or not len(rewards):
        raise InputError(
            "The table needs rows for its states, and a row whose state is 'delta', with each "
            f"player's discount in the u_ columns. {option('discount', 0.9)} can replace that row."
        )
    names, states = table.labels(state_column)
    actions, legal, order = profiles(table, states)
    rows, after, chances = transitions.outcomes(table, names, shortfall)
    start = np.bincount(states, _sparse_column(table, "start"))
    if not start.any():
        _refuse_slips(table, names, states, after[after != states[rows]])
    cells = np.argsort(order)[rows]
    by_cell = np.argsort(cells, kind="stable")
    outcomes = after[by_cell].astype(np.int32), chances[by_cell], rewards[rows[by_cell]]
    return StochasticGame(
        Dynamics(offsets(np.bincount(cells)), *outcomes),
        legal,
        discount=discount,
        start=start if start.any() else None,
        terminal=np.bincount(states, _sparse_column(table, "terminal")) > 0,
        horizon=whole_number(horizon, "horizon") if horizon else None,
        states=labels.restored(names),
        players=table.players,
        actions=actions,
        title=table.title,
    )


def _delta_row(table: Table, column: int) -> int | None:
    states = table.cells[:, column]
    spellings = [state for state in set(states.tolist()) if state.casefold() == _DELTA]
    found = [
        row
        for row in np.flatnonzero(np.isin(states, spellings)).tolist()
        if states[row] == _DELTA or not any(table.cells[row, table.action_columns])
    ]
    if len(found) > 1:
        first, second = table.row_numbers[found[:2]]
        raise InputError(f"Row {second} repeats the delta row, row {first}.")
    return found[0] if found else None


def _discounts(table: Table, row: int, discounts: Floats) -> Floats:
    for column, discount in zip(table.payoff_columns, discounts):
        if not 0 <= discount <= 1:
            raise InputError(
                f"{table.place(row, column)} is {discount:g}, not a discount (0 to 1)."
            )
    return discounts


def _sparse_column(table: Table, name: str) -> Floats:
    return np.nan_to_num(transitions.optional_numbers(table, name))


def _refuse_slips(table: Table, names: list[str], states: Ints, entered: Ints) -> None:
    """A mistyped state can leave every profile in place, but then nothing leads to it."""
    for name in labels.look_alikes(names) or ():
        if (state := names.index(name)) not in entered:
            row = int((states == state).argmax())
            raise InputError(
                f"{table.place(row, table.required('state'))} is {name!r}, to which no other state "
                "leads, and which differs from another only in case or punctuation. Correct it, "
                "or give its probability in a column named start."
            )


def rows(game: StochasticGame) -> Iterator[Sequence[str]]:
    states = _state_names(game)
    actions = labels.spelled_actions(game.players, game.actions)
    header = ["state", *player_columns(game.players, "a", "u"), "to_state"]
    extras = {"end": (game.dynamics.next_state == END).any(), "start": True}
    extras |= {"terminal": game.terminal.any(), "horizon": game.horizon is not None}
    kept = [name for name, needed in extras.items() if needed]
    require_size((game.n_cells + 2) * (len(header + kept) + 1))

    def line(state: str, profile: Sequence[str], paid: Any, to: str, **extra: Any) -> list[str]:
        more = (Number(spell(float(extra[name]))) if extra.get(name) else "" for name in kept)
        return [state, *profile, *(Number(spell(each)) for each in paid), to, *more]

    yield header + kept
    yield line(_DELTA, [""] * game.n_players, game.discounts.tolist(), "", horizon=game.horizon)
    cells = zip(_expected_rewards(game.dynamics), transitions.spelled(game.dynamics, states))
    for index, state in enumerate(states):
        legal = [
            [names[action] for action in np.flatnonzero(mask[index]).tolist()]
            for names, mask in zip(actions, game.legal)
        ]
        once = {"start": game.start[index], "terminal": game.terminal[index]}
        for profile, (paid, (to, end)) in zip(product(*legal), cells):
            yield line(state, profile, paid.tolist(), to, end=end, **once)
            once = {}


def _state_names(game: StochasticGame) -> list[str]:
    """The states without the punctuation of `to_state`, so that (1, 2) becomes (1 2)."""
    bare = (re.sub(r'[,:{}"]+ ?', " ", str(state)) for state in game.states)
    names = labels.spelled(bare, "states")
    if _DELTA in names:
        raise InputError("A state cannot be called 'delta', which names the row of discounts.")
    return names


def _expected_rewards(dynamics: Dynamics) -> Floats:
    """By cell and player. A reward that is the same for every outcome stays exactly as it is."""
    starts = dynamics.outcome_start
    first = dynamics.rewards[starts[:-1]]
    excess = dynamics.rewards - np.repeat(first, np.diff(starts), axis=0)
    return first + np.add.reduceat(excess * dynamics.probability[:, None], starts[:-1])
