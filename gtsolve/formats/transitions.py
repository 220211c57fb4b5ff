"""The transitions of a stochastic game's table: a `to_state` column, or `phi_<state>` columns."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from gtsolve.errors import InputError, unknown
from gtsolve.formats import decimals, numerals
from gtsolve.formats.pages import Column
from gtsolve.formats.readers import Shortfall, option
from gtsolve.formats.table import Table
from gtsolve.formats.texts import Texts, first
from gtsolve.games import END, Dynamics
from gtsolve.games.dynamics import offsets
from gtsolve.games.inputs import SLACK
from gtsolve.native import Bools, Floats, Ints

_NOISE = 1e-12  # what adding floats may leave
_PHI = re.compile(r"phi[_ ]\s*(.+)", re.IGNORECASE | re.DOTALL)
# The comma of "a: 0,5, b: 0,5" is a decimal one, but not that of "1: 0,2: 1".
_CHANCE = re.compile(r"\s*(\d++,\d++(?=\s*[,;])|[^,;]*+)\s*[,;]?\s*")

Outcomes = tuple[Ints, Ints, Floats]
"""The row, the next state and the probability of each outcome."""


def phi_columns(table: Table) -> dict[int, str]:
    matches = enumerate(map(_PHI.fullmatch, table.names))
    return {column: match[1] for column, match in matches if match}


def outcomes(table: Table, states: list[str], shortfall: Shortfall) -> Outcomes:
    """Every row's outcomes. What their probabilities lack of 1 is the chance that the game ends."""
    column, phi = table.find("to_state"), phi_columns(table)
    if (column is None) == (not phi):
        raise InputError("The header needs a to_state column or phi_<state> columns, but not both.")
    codes = {state: code for code, state in enumerate(states)}
    if column is None:
        rows, after, chances = _from_phi(table, phi, codes)
    else:
        rows, after, chances = _from_lists(table, column, codes)
    possible = chances > 0
    rows, after, chances = rows[possible], after[possible], chances[possible]
    stated = optional_numbers(table, "end")
    going_on = np.bincount(rows, chances, len(stated)).astype(float)
    totals = going_on + np.nan_to_num(stated)
    ends = _ends(table, totals, _may_be_rounding(rows, chances, totals), stated, shortfall)
    totals = going_on + ends
    totals[np.abs(totals - 1) < _NOISE] = 1
    ending = np.flatnonzero(ends)
    rows = np.concatenate([rows, ending])
    after = np.concatenate([after, np.full(len(ending), END)])
    return rows, after, np.concatenate([chances, ends[ending]]) / totals[rows]


def _ends(
    table: Table, totals: Floats, rounded: Bools, stated: Floats, shortfall: Shortfall
) -> Floats:
    """Each row's chance that the game ends."""
    gap, unstated = 1 - totals, np.isnan(stated)
    negligible = (np.abs(gap) <= _NOISE) | ((np.abs(gap) <= SLACK) & (rounded | (gap < 0)))
    whole = negligible | (rounded & (shortfall == "rescale"))
    faulty = ~whole & ((gap < 0) | ~unstated | (rounded & (shortfall is None)))
    if faulty.any():
        row = first(faulty)
        advice = ""
        if rounded[row]:
            advice = f" That may be rounding: write 1/3, or give {option('shortfall', 'rescale')}."
            if gap[row] > 0 and unstated[row]:
                advice += f" If the game ends otherwise, give {option('shortfall', 'end')}."
        raise InputError(
            f"The probabilities in row {table.rows.numbers[row]} sum to {totals[row]:.9g}, "
            f"{'more' if gap[row] < 0 else 'less'} than 1.{advice}"
        )
    return np.where(unstated, np.where(whole, 0, gap), stated)


def _may_be_rounding(rows: Ints, chances: Floats, totals: Floats) -> Bools:
    """Whether probabilities that sum to 1 could round to each row's, as thirds do to 0.33."""
    counts = np.bincount(rows, minlength=len(totals))
    gap = np.abs(1 - totals)
    possible = gap <= SLACK
    lacking = (gap > SLACK)[rows]
    rows, chances = rows[lacking], chances[lacking]
    for digits in range(9, 0, -1):
        longer = np.bincount(rows[np.round(chances, digits) != chances], minlength=len(totals))
        # 0.33 and 0.66 may have been cut short, but 0.5 and 0.4 are surely meant.
        reach = counts * (10.0**-digits / 2) + (_NOISE if digits > 1 else -_NOISE)
        possible |= (longer == 0) & (gap <= reach)
    return possible & (counts > 1)


def _chances(texts: Texts, place: numerals.Place) -> Floats:
    """Probabilities, in which a comma can only be a decimal mark."""
    values = decimals.floats(texts, ".", exact=False)
    if np.isnan(values).any():
        texts = Texts(texts.data.replace(b",", b"."), texts.spans)
        values = numerals.parse(texts, place, ".", exact=False)
    if (negative := values < 0).any():
        index = first(negative)
        raise InputError(f"{place(index)} is {texts.item(index)}, which is negative.")
    return values


def optional_numbers(
    table: Table, name: str, parse: Callable[[Texts, numerals.Place], Floats] = _chances
) -> Floats:
    """A column that may be absent, with NaN for its empty cells, which R writes as NA."""
    values = np.full(len(table.rows), np.nan)
    if (column := table.find(name)) is not None:
        cells = table.column(column)
        rows = np.flatnonzero(cells.filled)
        spellings, codes = cells[rows].distinct()
        rows = rows[np.array([text != "NA" for text in spellings], bool)[codes]]
        values[rows] = parse(cells[rows], lambda index: table.place(rows[index], column))
    return values


def _from_phi(table: Table, phi: dict[int, str], codes: dict[str, int]) -> Outcomes:
    folded = {state.casefold(): code for state, code in codes.items()}
    columns: dict[int, int] = {}
    for column, name in phi.items():
        if (code := codes.get(name, folded.get(name.casefold()))) is None:
            raise InputError(f"Column {table.names[column]}: {unknown('state', name, codes)}")
        if columns.setdefault(code, column) != column:
            raise InputError(f"There are two columns for {table.names[column]}.")
    for state, code in codes.items():
        if code not in columns:
            raise InputError(f"The header has no column phi_{state}.")
    order = [columns[code] for code in range(len(codes))]

    def place(index: int) -> str:
        return table.place(index // len(order), order[index % len(order)])

    chances = _chances(table.rows.cells(order), place)
    possible = np.flatnonzero(chances)
    return (*np.divmod(possible, len(order)), chances[possible])


def _from_lists(table: Table, column: int, codes: dict[str, int]) -> Outcomes:
    """Each different list is read once, and then repeated for the rows that have it."""
    lists, kinds = table.column(column).distinct()
    sizes, after, texts = list[int](), list[int](), list[str]()
    for kind, cell in enumerate(lists):
        try:
            entries = {codes[cell]: "1"} if cell in codes else _entries(cell, codes)
        except InputError as error:
            raise InputError(f"{table.place(first(kinds == kind), column)}: {error}") from None
        sizes.append(len(entries))
        after += entries
        texts += entries.values()
    starts = offsets(sizes)

    def place(index: int) -> str:
        row = first(kinds == starts.searchsorted(index, "right") - 1)
        return f"{table.place(row, column)} has a probability that"

    chances = _chances(Texts.of(texts), place)
    counts = np.array(sizes)[kinds]
    rows = np.repeat(np.arange(len(kinds)), counts)
    listed = np.arange(len(rows)) + (starts[kinds] - offsets(counts)[:-1])[rows]
    return rows, np.array(after, np.int64)[listed], chances[listed]


def _entries(cell: str, codes: dict[str, int]) -> dict[int, str]:
    """The probability of each state in `a: 0.5, b: 0.5`, which may be in braces."""
    if cell.startswith("{") and cell.endswith("}"):
        cell = cell[1:-1].strip()
    if not cell:
        return {}
    # With a comma after the last entry too, every probability is followed by one.
    label, *pieces = f"{cell.rstrip(',;')},".split(":") if ":" in cell else [cell]
    entries: dict[int, str] = {}
    for piece in pieces or ["1"]:
        name = label.strip()
        if name not in codes and (name := name.strip("\"' ")) not in codes:
            raise unknown("state", name[:60], list(codes)[:1000])
        if codes[name] in entries:
            raise InputError(f"The state {name!r} is listed twice.")
        chance: re.Match[str] = _CHANCE.match(piece)  # type: ignore[assignment]
        entries[codes[name]], label = chance[1].strip(), piece[chance.end() :]
    if label:
        raise InputError(f"{label[:-1][:60]!r} has no probability. Write 'a: 0.5, b: 0.5'.")
    return entries


def spelled(dynamics: Dynamics, states: Sequence[str]) -> tuple[Column, Floats]:
    """Each cell's `to_state`, and its chance that the game ends."""
    sizes, going_on = np.diff(dynamics.outcome_start), dynamics.next_state != END
    cells = np.repeat(np.arange(len(sizes)), sizes)
    ends = np.bincount(cells, dynamics.probability * ~going_on).astype(float)
    keys = (cells * len(states) + dynamics.next_state)[going_on]
    keys, merged = np.unique(keys, return_inverse=True)
    cells, after = np.divmod(keys, len(states))
    counts = np.bincount(cells, minlength=len(sizes))
    chances, codes = numerals.spell_all(np.bincount(merged, dynamics.probability[going_on]))
    codes[((counts == 1) & (ends == 0))[cells]] = len(chances)  # a sure state stands alone
    endings = np.array([*(f": {chance}" for chance in chances), ""], object)
    entries = (np.array(states, object)[after] + endings[codes]).tolist()
    bounds = pairwise(offsets(counts).tolist())
    return Column.of([", ".join(entries[start:stop]) for start, stop in bounds]), ends
