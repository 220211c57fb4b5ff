"""Games, solvers and their options, as they are typed on a command line."""

import argparse
import ast
import logging
import re
from io import StringIO
from pathlib import Path
from typing import Any

import gtsolve as gt
from gtsolve.errors import InputError
from gtsolve.registry import environments

_WORDS = {"true": True, "false": False, "none": None}
_SCHEDULES = ("constant", "decay", "exponential", "linear")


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
    if Path(given).is_file() or (
        name not in environments and Path(given).suffix and "=" not in given
    ):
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
    stored = gt.load(path)
    if options or not isinstance(stored, gt.StageGame | gt.StochasticGame):
        raise InputError(f"{path} must hold a game, and takes no options.")
    return stored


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
    try:
        if bracket and kind in _SCHEDULES:
            call: Any = ast.parse(text, mode="eval").body
            keywords = {
                each.arg: value(ast.unparse(each.value).replace(" - ", "-"))
                for each in call.keywords
            }
            return getattr(gt.Schedule, kind)(*map(ast.literal_eval, call.args), **keywords)
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, AttributeError) as error:
        if bracket and kind in _SCHEDULES:
            raise InputError(f"{text} is not a schedule: {error}") from None
        return text


def whole_number(text: str) -> int:
    """An argument type that also takes `1e6` and `1_000_000`."""
    number = float(text)
    if not number.is_integer():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text) if text.isdigit() else int(number)


def _option(text: str) -> tuple[str, Any]:
    name, equals, given = text.partition("=")
    if not equals:
        raise InputError(f"Write an option as NAME=VALUE, not {text!r}.")
    return name.strip().replace("-", "_"), value(given)
