"""Telling the three layouts of a sheet apart."""

from gtsolve.errors import InputError
from gtsolve.formats import grid, long_table, stochastic_table
from gtsolve.formats.readers import Game, Hints
from gtsolve.formats.sheet import Sheet
from gtsolve.formats.table import Table, find_header
from gtsolve.games import as_stochastic


def game(sheet: Sheet, hints: Hints) -> Game:
    """The game on a sheet. A stage game that is given a discount is repeated."""
    if not sheet.rows:
        raise InputError("The file is empty.")
    header = find_header(sheet.rows)
    if header is None:
        stage = grid.game(sheet, hints)
    elif stochastic_table.has_states(table := Table(sheet, header)):
        return stochastic_table.game(table, hints.mark, hints.discount, hints.shortfall)
    else:
        stage = long_table.game(table, hints.mark)
    return stage if hints.discount is None else as_stochastic(stage, hints.discount)
