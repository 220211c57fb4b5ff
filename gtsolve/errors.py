"""The errors that gtsolve raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class GtsolveError(Exception):
    """The base of every error that gtsolve raises."""


class InputError(GtsolveError, ValueError):
    """A game, name, option or file cannot be used as given."""


class SolverError(GtsolveError):
    """A solver gave no answer, or one that failed the check."""


class PluginError(GtsolveError):
    """A plugin cannot be used: it is broken, lacks a module or shares its name."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the likeliest corrections."""
    names = [str(each) for each in known]
    if close := get_close_matches(str(name).lower(), names):
        advice = f"Did you mean {' or '.join(map(repr, close))}?"
    elif names:
        advice = f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else '.'}"
    else:
        advice = "There are none."
    return InputError(f"Unknown {kind} {name!r}. {advice}")


def require_kind(given: object, kind: type) -> None:
    if not isinstance(given, kind):
        library = kind.__module__.partition(".")[0]
        raise InputError(f"This needs {library}'s {kind.__name__}, not a {type(given).__name__}.")
