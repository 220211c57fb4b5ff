"""Games, solvers and their options, as they are typed on a command line."""

import argparse
import ast
import logging
import math
import os
import re
from collections.abc import Sequence
from decimal import Decimal
from io import StringIO
from pathlib import Path
from typing import Any

import gtsolve as gt
from gtsolve.errors import InputError, unknown
from gtsolve.experiments.values import SCHEDULES
from gtsolve.paths import as_path, destination
from gtsolve.registry import broken_plugins, environments
from gtsolve.solving import solvers

_WORDS = {"true": True, "false": False, "none": None}


def add_game(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "game",
        nargs="?" if optional else None,
        help="a file, or a name with any options, such as soccer:rows=6,columns=7",
    )
    parser.add_argument(
        "-o",
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an option of the game, or of the file's reader",
    )


def game(arguments: argparse.Namespace) -> Any:
    """The game that `add_game` asked for."""
    given: str = arguments.game
    extra = dict(map(_option, arguments.option))
    if Path(given).suffix.lower() == ".gts":
        return _stored_game(given, extra)
    name = given.partition(":")[0]
    if os.path.isfile(given) or (
        name not in environments and Path(given).suffix and "=" not in given
    ):
        refuse(extra, given, "path")
        return gt.read(given, **extra)
    name, options = named(given)
    return gt.make(name, **(options | extra))


def game_and_reading(arguments: argparse.Namespace) -> tuple[Any, list[str]]:
    """The game, and what the reader of its file says of how it understood it."""
    log, notes = logging.getLogger("gtsolve.formats"), StringIO()
    log.setLevel(logging.INFO)
    log.addHandler(handler := logging.StreamHandler(notes))
    try:
        return game(arguments), notes.getvalue().splitlines()
    finally:
        log.removeHandler(handler)


def _stored_game(path: str, options: dict[str, Any]) -> Any:
    if options:
        raise InputError(f"{path} is a stored file, and takes no options.")
    stored = gt.load(path)
    if not isinstance(stored, gt.StageGame | gt.StochasticGame):
        raise InputError(f"{path} holds no game.")
    return stored


def output_file(arguments: argparse.Namespace, path: str, suffixes: Sequence[str]) -> Path:
    """Checked before the work, not after it."""
    file, source = destination(path, suffixes), as_path(arguments.game)
    if file.exists() and os.path.exists(source) and file.samefile(source):
        raise InputError(f"Writing {path} would replace the game. Choose another name.")
    return file


def names_a_game(name: str) -> bool:
    """False if it names a solver, and an error if it names neither.

    If a plugin is broken, that error is left to the look-up of the solver, which says so.
    """
    if name not in environments and name not in solvers and not broken_plugins():
        raise unknown("solver or game", name, [*solvers.names(), *environments.names()])
    return name in environments


def refuse(options: dict[str, Any], owner: str, *reserved: str) -> None:
    """The function that is to get `options` has these parameters for other ends."""
    if strays := options.keys() & reserved:
        raise InputError(f"{owner} has no option {strays.pop()!r} on the command line.")


def named(text: str) -> tuple[str, dict[str, Any]]:
    """Split `name:option=value,option=value`."""
    name, _, rest = text.partition(":")
    # A comma parts two options unless it is inside brackets, as in `discount=(0.9,0.8)`.
    parts = re.split(r",(?=\s*[A-Za-z_][\w-]*=)(?![^(]*\))", rest) if rest else []
    return name, dict(map(_option, parts))


def value(text: str) -> Any:
    """A number, true, false, none, a list, a schedule such as `decay(1,scale=4)`, or else text."""
    text = text.strip()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    kind, bracket, _ = text.partition("(")
    if bracket and kind in SCHEDULES:
        return _schedule(text)
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _schedule(text: str) -> gt.Schedule:
    try:
        call: Any = ast.parse(text, mode="eval").body
        # Python reads `by=state-visits` as a subtraction.
        texts = {each.arg: ast.unparse(each.value).replace(" - ", "-") for each in call.keywords}
        keywords = {name: value(each) for name, each in texts.items()}
        return SCHEDULES[call.func.id](*map(ast.literal_eval, call.args), **keywords)
    except (ValueError, SyntaxError, TypeError, AttributeError) as error:
        raise InputError(f"{text} is not a schedule: {error}") from None


def whole_number(text: str) -> int:
    """An argument type that also takes `1e6` and `1_000_000`."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not number.is_integer():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number, such as 10000 or 1e4")
    if abs(number) > 2**63:
        raise argparse.ArgumentTypeError(f"{text} is too large")
    return int(Decimal(text))  # a float would round a long seed


def _option(text: str) -> tuple[str, Any]:
    name, equals, given = text.partition("=")
    if not equals:
        raise InputError(f"Write an option as NAME=VALUE, not {text!r}.")
    return name.strip().replace("-", "_"), value(given)
