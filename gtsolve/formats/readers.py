"""Choosing a reader for a file, and the built-in readers.

Every plugin look-up imports this module, so each reader imports its parser only when called.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gtsolve.errors import InputError, PluginError
from gtsolve.games import StageGame, StochasticGame
from gtsolve.paths import as_path
from gtsolve.registry import Catalog, hookimpl
from gtsolve.registry import options as option_rules

Game = StageGame | StochasticGame
DecimalMark = Literal["point", "comma", ".", ","] | None
Shortfall = Literal["end", "rescale"] | None
Sides = Literal["both", "rows", "columns", "neither"] | None

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ",", None: None}


class Hints(NamedTuple):
    """The options of a table. Each that is None is left to what the file shows."""

    mark: str | None
    labels: Sides
    pairs: bool | None
    discount: Any
    shortfall: Shortfall


@dataclass(frozen=True)
class Reader:
    """A file format: its name, its suffixes such as `(".nfg",)`, and the function that reads it.

    `function(path, **options)` gives a game, or raises `InputError`. Its keywords are the options.
    """

    name: str
    suffixes: tuple[str, ...]
    function: Callable[..., Game]

    @property
    def aliases(self) -> tuple[str, ...]:
        """The catalog finds a reader by its suffixes too."""
        suffixes = [self.suffixes] if isinstance(self.suffixes, str) else self.suffixes
        return tuple(f".{suffix.lstrip('.')}" for suffix in suffixes)


readers = Catalog("file format", "gtsolve_readers", Reader)


def read(path: str | os.PathLike[str], *, format: str | None = None, **options: Any) -> Game:
    """The game in a file. The suffix chooses the reader, unless `format` names one.

    Tables take the options `decimal`, `labels`, `pairs`, `discount` and `shortfall`; text files
    `encoding`; CSV files `separator`; and workbooks `sheet`.
    """
    file = as_path(path)
    try:
        file.stat()
        reader = _reader(file, format)
        options = option_rules.checked(reader.function, options, f"the {reader.name} reader")
        game = reader.function(file, **options)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror or error}.") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not isinstance(game, Game):
        raise PluginError(f"The reader {reader.name!r} gave {game!r}, which is not a game.")
    return game


def _reader(file: Path, name: str | None) -> Reader:
    if name is None and file.suffix == ".gts":
        raise InputError("gtsolve.save wrote this file, so open it with gtsolve.load.")
    if name is None and file.suffix not in readers:
        known = [suffix for entry in readers.entries() for suffix in entry.record.aliases]
        raise InputError(
            f"No reader knows the suffix {file.suffix!r}. Save the file as {', '.join(known)}, "
            f"or name its format, as in {option('format', 'csv')}."
        )
    return readers[file.suffix if name is None else name]


def option(name: str, value: object) -> str:
    """An option as a message should spell it, for Python and for the command line."""
    return f"{name}={value!r} (-o {name}={value})"


def read_csv(
    path: Path,
    /,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: DecimalMark = None,
    labels: Sides = None,
    pairs: bool | None = None,
    discount: Any = None,
    shortfall: Shortfall = None,
) -> Game:
    """A grid, a long table or a stochastic game's table, as delimited text."""
    from gtsolve.formats import delimited, layouts

    hints = Hints(_MARKS[decimal], labels, pairs, discount, shortfall)
    return layouts.game(delimited.load(path, encoding, separator), hints)


def read_xlsx(
    path: Path,
    /,
    *,
    sheet: str | int | None = None,
    decimal: DecimalMark = None,
    labels: Sides = None,
    pairs: bool | None = None,
    discount: Any = None,
    shortfall: Shortfall = None,
) -> Game:
    """A grid, a long table or a stochastic game's table, on a sheet of a workbook."""
    from gtsolve.formats import layouts, workbook

    hints = Hints(_MARKS[decimal], labels, pairs, discount, shortfall)
    return layouts.game(workbook.load(path, sheet, hints.mark), hints)


def read_nfg(path: Path, /, *, encoding: str | None = None) -> Game:
    """Gambit's format for games in normal form, with payoffs or with outcomes."""
    from gtsolve.formats import nfg, source

    return nfg.parse(source.utf8(path, encoding))


@hookimpl
def gtsolve_readers() -> list[Reader]:
    return [
        Reader("csv", (".csv", ".tsv", ".txt"), read_csv),
        Reader("nfg", (".nfg",), read_nfg),
        Reader("xlsx", (".xlsx", ".xlsm"), read_xlsx),
    ]
