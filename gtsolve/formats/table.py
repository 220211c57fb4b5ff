"""Tables with a row for each action profile, and `a_<player>` and `u_<player>` columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.formats import labels, numerals
from gtsolve.formats.pages import Column
from gtsolve.formats.sheet import SEARCHED_ROWS, Row, Rows, Sheet, place, without_notes
from gtsolve.formats.texts import Texts, first
from gtsolve.games.dynamics import offsets
from gtsolve.limits import require_memory
from gtsolve.native import Bools, Ints

MAX_PLAYERS = 30
"""NumPy can index arrays of little more than so many axes."""
MAX_CHOICES = 10**9
"""States times a player's different actions: a game says of each whether it is legal."""

_PLAYER_COLUMN = re.compile(r"([au])(?:[_ ]\s*|(?=\d))(.+)", re.IGNORECASE | re.DOTALL)


def key(name: str) -> str:
    """A column's name, in lower case and with `_` for a space. `a1` is `a_1`."""
    return re.sub(r"[\s_]+|(?<=^[au])(?=\d)", "_", name.casefold())


def find_header(rows: Rows) -> int | None:
    """The index of the row that names the columns, if this is such a table."""
    if not (top := rows.part(0, SEARCHED_ROWS)):
        return None
    for index in np.flatnonzero(top.count_initials(b"aAuUsS") > 1).tolist():
        if _is_header(top[index]):
            corners = (row for row in top.part(0, index + 1) if _has_corner(row))
            return None if any(len(row.filled) > 1 for row in corners) else index
    return None


def _is_header(row: Row) -> bool:
    names = {key(cell) for cell in row.filled if cell[0].isalpha()}
    paired = any(name.startswith("a_") and f"u{name[1:]}" in names for name in names)
    prefixes = {cell[:2].lower() for cell in row.filled} & {"a_", "u_"}
    return paired or (len(prefixes) + ("state" in names) > 1 and " \\ " not in row.filled[0])


def _has_corner(row: Row) -> bool:
    """Whether the row starts as a grid's does."""
    return " \\ " in row.filled[0] and not _PLAYER_COLUMN.match(row.filled[0])


class Table:
    """The cells under a header, by column."""

    def __init__(self, sheet: Sheet, header: int) -> None:
        self.title = sheet.title(sheet.rows.part(0, header))
        self._header, rows = sheet.rows[header], without_notes(sheet.rows.part(header)).part(1)
        if not rows:
            raise InputError(f"There are no rows under the header in row {self._header.number}.")
        self.names = self._header.cells
        self._columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            self._columns.setdefault(key(name), []).append(column)
        if rows.widths.max() > len(self.names):
            rows = self._narrowed(rows)
        self.rows = rows
        self.players, self.action_columns, self.payoff_columns = self._players()

    def _narrowed(self, rows: Rows) -> Rows:
        """Mend the rows that are too long, if the cause is an unquoted list of next states."""
        last = len(self.names) - 1
        is_list = key(self.names[last]) == "to_state"
        for index in np.flatnonzero(rows.widths > len(self.names)).tolist():
            row = rows[index]
            if not is_list or not all(":" in each for each in row.cells[last:]):
                raise InputError(
                    f"{place(row.number, len(row.cells) - 1)} is {row.cells[-1][:60]!r}, but that "
                    "column has no name. If a cell holds the separator, put it in quotes."
                )
        return Rows.of(
            (row.number, [*row.cells[:last], ", ".join(row.cells[last:])]) for row in rows
        )

    def _players(self) -> tuple[list[str], list[int], list[int]]:
        matches = [match for match in map(_PLAYER_COLUMN.fullmatch, self.names) if match]
        # "A note" is an extra column, but "a_note" lacks its partner.
        matches = [each for each in matches if each[0][1] == "_" or self._is_paired(each[2])]
        for match in matches:
            self.required(f"a_{match[2]}")
        players = [match[2] for match in matches if match[1] in "aA"]
        if not 1 <= len(players) <= MAX_PLAYERS:
            raise InputError(
                f"The header in row {self._header.number} has {len(players)} a_<player> columns, "
                f"but needs from 1 to {MAX_PLAYERS}."
            )
        actions, payoffs = ([self.required(f"{kind}_{each}") for each in players] for kind in "au")
        return players, actions, payoffs

    def _is_paired(self, player: str) -> bool:
        return all(key(f"{kind}_{player}") in self._columns for kind in "au")

    def find(self, name: str) -> int | None:
        columns = self._columns.get(key(name), [])
        if len(columns) > 1:
            raise InputError(f"{place(self._header.number, columns[1])} repeats the name {name}.")
        return columns[0] if columns else None

    def required(self, name: str) -> int:
        if (column := self.find(name)) is None:
            raise InputError(f"The header in row {self._header.number} has no column {name}.")
        return column

    def place(self, row: int, column: int) -> str:
        return f"Row {self.rows.numbers[row]}, column {self.names[column]}"

    def column(self, column: int) -> Texts:
        return self.rows.cells([column]).ravel()

    def numbers(self, columns: list[int], mark: str | None, exact: bool) -> NDArray[Any]:
        """The numbers in some columns, by row and column."""
        width = len(columns)

        def where(index: int) -> str:
            return self.place(index // width, columns[index % width])

        return numerals.parse(self.rows.cells(columns), where, mark, exact).reshape(-1, width)

    def labels(self, column: int) -> tuple[list[str], Ints]:
        """A column's labels in order of first appearance, and which of them each row has."""
        names, codes = self.column(column).distinct()
        if "" in names:
            row = first(codes == names.index(""))
            raise InputError(f"{self.place(row, column)} is empty, but needs a label.")
        return names, codes


class Profiles(NamedTuple):
    actions: list[Sequence[Any]]
    legal: list[Bools]
    cells: Ints
    """The game's cell for each row of the table."""


def profiles(table: Table, states: Ints) -> Profiles:
    """Place the rows, given each one's state. Every state needs each of its profiles once."""
    n_states = int(states.max()) + 1
    actions, legal = [], []
    position, sizes = np.zeros(len(states), np.int64), np.ones(n_states)
    for column in table.action_columns:
        names, codes = table.labels(column)
        job = f"A game of {n_states:,} states and {len(names):,} different actions"
        if n_states * len(names) > MAX_CHOICES:
            raise InputError(f"{job} is past the limit of {MAX_CHOICES:,} for their product.")
        require_memory(2 * n_states * len(names), job)
        legal.append(np.zeros((n_states, len(names)), bool))
        keys = states * len(names) + codes
        legal[-1].ravel()[keys] = True
        pairs = np.flatnonzero(legal[-1])
        counts = np.bincount(pairs // len(names))
        position = position * counts[states] + pairs.searchsorted(keys) - offsets(counts)[states]
        sizes *= counts
        actions.append(labels.restored(names))
    if (wrong := sizes != np.bincount(states)).any():
        raise _fault(table, np.flatnonzero(states == wrong.argmax()))
    cells = offsets(sizes.astype(np.int64))[states] + position
    if (repeated := np.bincount(cells)[cells] > 1).any():
        raise _fault(table, np.flatnonzero(states == states[repeated.argmax()]))
    return Profiles(actions, legal, cells)


def _fault(table: Table, rows: Ints) -> InputError:
    """The error for the rows of one state, among which a profile is repeated or missing."""
    state = table.find("state")
    where = "" if state is None else f" in state {table.column(state).item(rows[0])!r}"
    played = [table.column(column)[rows].tolist() for column in table.action_columns]
    seen: dict[tuple[str, ...], int] = {}
    for number, profile in zip(table.rows.numbers[rows].tolist(), zip(*played)):
        if (above := seen.setdefault(profile, number)) != number:
            return InputError(f"Row {number} repeats the profile {profile}{where} of row {above}.")
    counts = list(map(Counter, played))
    missing = next(profile for profile in product(*counts) if profile not in seen)
    # The rarest action is the likeliest to be a slip, and its row is near any that was left out.
    player = min(range(len(counts)), key=lambda each: counts[each][missing[each]])
    row = rows[played[player].index(missing[player])]
    columns = table.action_columns + ([] if state is None else [state])
    alike = (labels.look_alikes(table.column(each).distinct()[0]) for each in columns)
    advice = "".join(f" Are {pair[0]!r} and {pair[1]!r} the same?" for pair in alike if pair)
    return InputError(
        f"There is no row for the profile {missing}{where}. "
        f"{table.place(row, table.action_columns[player])} brings in {missing[player]!r}.{advice}"
    )


def player_columns(players: Sequence[str], *kinds: str) -> list[str]:
    """Such as `a_Ann, a_Bob, u_Ann, u_Bob`."""
    names = labels.spelled(players, "players")
    labels.spelled((key(f"a_{name}") for name in names), "players' columns")
    return [f"{kind}_{name}" for kind in kinds for name in names]


def profile_columns(
    states: Sequence[str], actions: Sequence[Sequence[str]], legal: Sequence[Bools]
) -> list[Column]:
    """The state and each player's action in every cell of a game."""
    counts = np.array([mask.sum(axis=1) for mask in legal])
    sizes = counts.prod(axis=0)
    state = np.repeat(np.arange(len(states)), sizes)
    position = np.arange(len(state)) - offsets(sizes)[state]
    columns = []
    for names, mask, count in reversed(list(zip(actions, legal, counts))):
        position, rank = np.divmod(position, count[state])
        columns.append(Column(names, mask.nonzero()[1][offsets(count)[state] + rank]))
    return [Column(states, state), *reversed(columns)]
