"""A stochastic game in sGameSolver's table format.

What that format lacks goes in the columns `end`, `start`, `terminal` and `horizon`, which
sGameSolver passes over.
"""

import re
from functools import partial
from typing import Any

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats import labels, transitions
from gtsolve.formats.numerals import parse, spell
from gtsolve.formats.pages import Column, Page
from gtsolve.formats.readers import Shortfall, option
from gtsolve.formats.sheet import Number, require_size
from gtsolve.formats.table import Table, player_columns, profile_columns, profiles
from gtsolve.formats.texts import first
from gtsolve.games import Dynamics, StochasticGame
from gtsolve.games.dynamics import offsets
from gtsolve.games.inputs import whole_number
from gtsolve.native import Floats, Ints

_DELTA = "delta"


def has_states(table: Table) -> bool:
    named = table.find("state") is not None or table.find("to_state") is not None
    return named or bool(transitions.phi_columns(table))


def game(table: Table, mark: str | None, discount: Any, shortfall: Shortfall) -> StochasticGame:
    state_column = table.required("state")
    horizon = _horizon(table, mark)
    rewards = table.numbers(table.payoff_columns, mark, exact=False)
    if (delta := _delta_row(table, state_column)) is not None:
        discount = _discounts(table, delta, rewards[delta]) if discount is None else discount
        rewards = np.delete(rewards, delta, axis=0)
        table.rows = table.rows.without(delta)
    if discount is None or not len(rewards):
        raise InputError(
            "The table needs rows for its states, and a row whose state is 'delta', with each "
            f"player's discount in the u_ columns. {option('discount', 0.9)} can replace that row."
        )
    names, states = table.labels(state_column)
    actions, legal, cell_of_row = profiles(table, states)
    rows, after, chances = transitions.outcomes(table, names, shortfall)
    start = np.bincount(states, _sparse_column(table, "start"))
    if not start.any():
        _refuse_slips(table, names, states, after[after != states[rows]])
    cells = cell_of_row[rows]
    by_cell = np.argsort(cells, kind="stable")
    outcomes = after[by_cell].astype(np.int32), chances[by_cell], rewards[rows[by_cell]]
    return StochasticGame(
        Dynamics(offsets(np.bincount(cells)), *outcomes),
        legal,
        discount=discount,
        start=start if start.any() else None,
        terminal=np.bincount(states, _sparse_column(table, "terminal")) > 0,
        horizon=horizon,
        states=labels.restored(names),
        players=table.players,
        actions=actions,
        title=table.title,
    )


def _delta_row(table: Table, column: int) -> int | None:
    names, codes = table.column(column).distinct()
    rows = np.flatnonzero(np.array([name.casefold() == _DELTA for name in names])[codes])
    is_exact = np.array([name == _DELTA for name in names])[codes[rows]]
    has_actions = table.rows.cells(table.action_columns)[rows].filled.any(axis=1)
    found = rows[is_exact | ~has_actions].tolist()
    if len(found) > 1:
        first, second = table.rows.numbers[found[:2]]
        raise InputError(f"Row {second} repeats the delta row, row {first}.")
    return found[0] if found else None


def _discounts(table: Table, row: int, discounts: Floats) -> Floats:
    for column, discount in zip(table.payoff_columns, discounts):
        if not 0 <= discount <= 1:
            raise InputError(
                f"{table.place(row, column)} is {discount:g}, not a discount (0 to 1)."
            )
    return discounts


def _horizon(table: Table, mark: str | None) -> int | None:
    """Unlike a probability, it may have a comma between its thousands."""
    steps = transitions.optional_numbers(table, "horizon", partial(parse, mark=mark, exact=False))
    steps = steps[~np.isnan(steps)]
    return whole_number(float(steps.max()), "horizon") if steps.any() else None


def _sparse_column(table: Table, name: str) -> Floats:
    return np.nan_to_num(transitions.optional_numbers(table, name))


def _refuse_slips(table: Table, names: list[str], states: Ints, entered: Ints) -> None:
    """A mistyped state can leave every profile in place, but then nothing leads to it."""
    for name in labels.look_alikes(names) or ():
        if (state := names.index(name)) not in entered:
            row = first(states == state)
            raise InputError(
                f"{table.place(row, table.required('state'))} is {name!r}, to which no other state "
                "leads, and which differs from another only in case or punctuation. Correct it, "
                "or give its probability in a column named start."
            )


def page(game: StochasticGame) -> Page:
    states = _state_names(game)
    actions = labels.spelled_actions(game.players, game.actions)
    to_state, ends = transitions.spelled(game.dynamics, states)
    start, terminal, unused = np.zeros((3, game.n_cells))
    start[game.cell_start[:-1]], terminal[game.cell_start[:-1]] = game.start, game.terminal
    extras = {"end": ends, "start": start, "terminal": terminal}
    extras = {name: values for name, values in extras.items() if values.any()}
    discounts = [Number(spell(each)) for each in game.discounts.tolist()]
    delta = [_DELTA, *[""] * game.n_players, *discounts, "", *[""] * len(extras)]
    if game.horizon is not None:
        extras["horizon"] = unused
        delta.append(Number(game.horizon))
    require_size((game.n_cells + 2) * len(delta))
    return [["state", *player_columns(game.players, "a", "u"), "to_state", *extras], delta], [
        *profile_columns(states, actions, game.legal),
        Column.of_numbers(_expected_rewards(game.dynamics)),
        to_state,
        *(Column.of_numbers(values, zero="") for values in extras.values()),
    ]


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
