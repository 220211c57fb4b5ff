"""The `gtsolve` command. Each verb is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from io import TextIOWrapper

from gtsolve.errors import GtsolveError, SolverError
from gtsolve.text import show

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_VERBS = {
    "solve": "solve a matrix game or a stochastic game, and check the answer",
    "analyse": "report on a matrix game: all equilibria, dominance, security levels",
    "learn": "learn a game by playing it, and grade the result",
    "evaluate": "grade a stored policy by exact best response",
    "compare": "run learners over many seeds and settings",
    "list": "show the installed solvers and games",
    "check": "test a plugin's solver or environment",
}
_ALIASES = {"analyze": "analyse"}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if argv is None:  # the process is ours
        _collect_seldom()
    words = sys.argv[1:] if argv is None else argv
    arguments, strays = _parser(words[0] if words else "").parse_known_args(words)
    if strays:  # the verb's usage lists its flags, and the command's does not
        arguments.parser.error(f"unrecognized arguments: {show(' '.join(strays))}")
    if isinstance(sys.stdout, TextIOWrapper):  # a label may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (GtsolveError, OSError, MemoryError) as error:
        print("gtsolve:", "\n".join(map(show, _message(error).splitlines())), file=sys.stderr)
        return FAILED if isinstance(error, SolverError | MemoryError) else BAD_INPUT
    except KeyboardInterrupt:
        print("gtsolve: interrupted", file=sys.stderr)
        return INTERRUPTED


def _collect_seldom() -> None:
    """Searching numba's objects for garbage, above all at exit, takes a third of a short job."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"There is not enough memory. {error}".strip()
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen verb's module is imported."""
    parser = argparse.ArgumentParser(prog="gtsolve", description="Solve and learn games.")
    parser.add_argument("--version", action="version", version=f"gtsolve {version('gtsolve')}")
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    for verb, summary in _VERBS.items():
        aliases = [alias for alias, name in _ALIASES.items() if name == verb]
        # As an abbreviation, `compare --seed 7` would mean seven seeds.
        subparser = verbs.add_parser(
            verb, aliases=aliases, help=summary, description=summary, allow_abbrev=False
        )
        if chosen in (verb, *aliases):
            module = import_module(f"{__name__}.{verb}")
            module.configure(subparser)
            subparser.add_argument("--json", action="store_true", help="print one JSON document")
            subparser.set_defaults(run=module.run, parser=subparser)
    return parser
