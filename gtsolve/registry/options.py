"""Checking the options that a user passes to a solver or to an environment's recipe."""

import inspect
import sys
from collections.abc import Callable, Mapping
from math import inf, nan
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from gtsolve.errors import InputError, unknown

_NOUNS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    NoneType: "None",
}


def defaults(build: Callable[..., Any]) -> dict[str, Any]:
    """The options that `build` takes by keyword, with their defaults."""
    return {
        name: parameter.default
        for name, parameter in inspect.signature(build).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def checked(build: Callable[..., Any], options: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """`options`, each known to `build` and converted to the simple type it is annotated with."""
    if not options:  # reading a signature takes longer than many a job
        return {}
    known = defaults(build)
    parameters = inspect.signature(build).parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    for name in options:
        if name not in known and not takes_any:
            raise unknown(f"option of {owner}:", name, known)
    try:
        hints = get_type_hints(build)
    except (NameError, TypeError):  # annotations that only a type checker can resolve
        hints = {}
    return {
        name: _converted(value, hints.get(name, Any), f"The option {name} of {owner}")
        for name, value in options.items()
    }


def _converted(value: Any, hint: Any, name: str) -> Any:
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    wanted: list[str] = []
    for choice in choices:
        if get_origin(choice) is Literal:
            if isinstance(value, str | int) and value in get_args(choice):
                return value
            wanted.extend(map(repr, get_args(choice)))
        elif choice in _NOUNS:
            if _is(value, choice):
                return None if value is None else choice(value)
            wanted.append(_NOUNS[choice])
    simple = all(get_origin(choice) is Literal or choice in _NOUNS for choice in choices)
    if simple or (wanted and isinstance(value, str)):
        raise InputError(f"{name} must be {' or '.join(wanted)}, not {value!r}.")
    return value


def _is(value: Any, kind: type) -> bool:
    if kind not in (int, float) or isinstance(value, bool):
        return isinstance(value, kind) and (kind is bool or not isinstance(value, bool))
    if kind is int:
        return isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    size: Any = abs(value) if isinstance(value, Real) else nan
    return size <= sys.float_info.max or size == inf
