"""Choosing a format and a layout for what is to be written."""

import os
from typing import TYPE_CHECKING, Literal

from gtsolve.atomic import replacing
from gtsolve.errors import InputError
from gtsolve.formats.readers import Game
from gtsolve.games import Policy, StageGame, StochasticGame
from gtsolve.paths import destination

if TYPE_CHECKING:
    from gtsolve.formats.pages import Page

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": ","}
_SUFFIXES = (*_SEPARATORS, ".xlsx", ".nfg")


def write(
    thing: Game | Policy,
    path: str | os.PathLike[str],
    *,
    layout: Literal["grid", "long"] | None = None,
    labels: bool = True,
    game: Game | None = None,
) -> None:
    """Write a game or a policy in the format that the suffix names. A failure changes no file.

    Parameters
    ----------
    layout: of a stage game in a table. By default two players get a grid.
    labels: whether a .nfg file names the actions. OpenSpiel reads only those that do not.
    game: a policy's game, which a correlated policy needs if legal actions differ by state.
    """
    from gtsolve.formats import delimited, nfg, workbook

    file = destination(path, _SUFFIXES)
    suffix = file.suffix.lower()
    if not isinstance(thing, StageGame | StochasticGame | Policy):
        raise InputError(f"Only a game or a Policy can be written, not a {type(thing).__name__}.")
    if layout not in (None, "grid", "long"):
        raise InputError(f"layout must be 'grid' or 'long', not {layout!r}.")
    with replacing(file) as draft:
        if suffix != ".nfg":
            head, body = _page(thing, layout, game)
            if suffix == ".xlsx":
                workbook.save(head, draft, body)
            else:
                delimited.save(head, draft, _SEPARATORS[suffix], body)
        elif isinstance(thing, StageGame):
            with draft.open("w", encoding="utf-8", newline="") as stream:
                stream.writelines(nfg.lines(thing, labels))
        else:
            raise InputError(
                f"A .nfg file cannot hold a {type(thing).__name__}. Use .csv or .xlsx."
            )


def _page(thing: Game | Policy, layout: str | None, game: Game | None) -> "Page":
    from gtsolve.formats import grid, long_table, policy_table, stochastic_table

    if isinstance(thing, StageGame):
        as_grid = layout == "grid" or (layout is None and grid.fits(thing))
        return grid.page(thing) if as_grid else long_table.page(thing)
    if layout == "grid":
        raise InputError(f"A grid cannot hold a {type(thing).__name__}.")
    if isinstance(thing, Policy):
        return policy_table.page(thing, game)
    return stochastic_table.page(thing)
