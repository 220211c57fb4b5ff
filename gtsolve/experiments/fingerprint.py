"""A digest of settings that is the same in every process, and differs when a user's code does.

A function of the user's counts by its bytecode, attributes, defaults, closure, and the globals and
modules that it names; a class by its members; an installed library's by its name. Where the code
lies does not count.
"""

import dis
import hashlib
import random
import site
import sys
import sysconfig
from collections.abc import Iterator, KeysView, Mapping, ValuesView
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from gtsolve.native.functions import OUR_PACKAGES

_READS_AN_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
_SIMPLE = (type(None), bool, int, float, complex, str, bytes, range)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def fingerprint(value: Any) -> str:
    """Values may refer to each other in cycles, so they are digested by colour refinement.

    In each round a value's digest takes in those of its parts, until that tells no more apart.
    """
    digests, links = _graph([value])
    kinds = 0
    while kinds < (kinds := len(set(digests))):
        digests = [
            _hash([own, *order(digests[part] for part in parts)])
            for own, (order, parts) in zip(digests, links)
        ]
    return _hash([digests[0], *sorted(set(digests))]).hex()


def _graph(root: Any) -> tuple[list[bytes], list[tuple[Any, list[int]]]]:
    """For each compound value, the digest of its simple parts and the numbers of the others."""
    values, numbers, digests, links = [root], {id(root): 0}, [], []
    for value in values:  # the list grows as parts are met, and keeps their ids in use
        order = sorted if isinstance(value, _Unordered) else list
        parts = _parts(value)
        texts = list(map(_simple, parts))
        compound = [part for part, text in zip(parts, texts) if not text]
        for part in compound:
            if numbers.setdefault(id(part), len(values)) == len(values):
                values.append(part)
        digests.append(_hash(order(texts)))
        links.append((order, [numbers[id(part)] for part in compound]))
    return digests, links


def _hash(parts: list[bytes]) -> bytes:
    return hashlib.sha256(b"\0".join(parts)).digest()


def _simple(value: Any) -> bytes:
    """The text of a number, a string or a tuple of such, and nothing for any other value."""
    if isinstance(value, tuple) and not _own_methods(type(value)):
        texts = list(map(_simple, value))
        return b"(%b)" % b",".join(texts) if all(texts) else b""
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        value = np.float64(value).item() if value.dtype.kind == "f" else value.item()
    if type(value) is float and value.is_integer():
        value = int(value)
    return ascii(value).encode() if type(value) in _SIMPLE else b""


@lru_cache(maxsize=64)
def _own_methods(cls: type) -> list[FunctionType]:
    """A named tuple without any counts as a plain one, which is how a file gives it back."""
    members = (member for base in cls.__mro__ for member in vars(base).values())
    functions = (member for member in members if isinstance(member, FunctionType))
    return [function for function in functions if not _is_installed(function.__globals__)]


class _Unordered(list[Any]):
    """The members of a set."""


def _parts(value: Any) -> list[Any]:
    """All that tells `value` from others."""
    match value:
        case np.ndarray() if not value.dtype.hasobject:
            data = hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            return [str(value.dtype), value.shape, data.digest()]
        case _Unordered():
            return value
        case set() | frozenset():
            return ["set", _Unordered(value)]
        case list() | tuple() | KeysView() | ValuesView():
            return ["sequence", *value, *_own_methods(type(value))]
        case Mapping() if type(value) in (dict, MappingProxyType):
            return ["dict", *value.keys(), *value.values()]
        case ModuleType() if _is_installed(vars(value)):
            return ["module", value.__name__]
        case ModuleType():  # held as a value, so no code shows which of its variables are read
            return [{name: each for name, each in sorted(vars(value).items()) if name[:2] != "__"}]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        case FunctionType():
            return _function_parts(value)
        case MethodType():
            return [value.__func__, value.__self__]
        case type():
            return _class_parts(value)
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case Enum():
            return [type(value).__qualname__, value.name, value.value]
    if _only_wraps(value):
        return [type(value), value.__wrapped__]
    return [type(value), *_state(value)]


def _only_wraps(value: Any) -> bool:
    """Whether it is a function that is compiled or cached, or a kind of method."""
    is_wrapper = callable(value) or isinstance(value, classmethod)
    has_no_settings = _is_installed_class(type(value)) and not isinstance(value, partial)
    return is_wrapper and has_no_settings and hasattr(value, "__wrapped__")


def _state(value: Any) -> list[Any]:
    """What copying `value` would carry over, without what it has cached."""
    if isinstance(value, _GENERATORS):  # a simulator's is replaced at its first reset
        return []
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # it refuses to be copied, as a lock or an open file does
        return [] if _is_installed_class(type(value)) else [getattr(value, "__dict__", None)]
    if isinstance(reduced, str):
        return [reduced]
    parts = [list(part) if isinstance(part, Iterator) else part for part in reduced]
    if len(parts) > 2 and isinstance(parts[2], dict):
        parts[2] = {
            name: item
            for name, item in parts[2].items()
            if not isinstance(getattr(type(value), str(name), None), cached_property)
        }
    return parts


def _function_parts(function: FunctionType) -> list[Any]:
    code, scope = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or ())
    enclosed = {name: cell.cell_contents for name, cell in cells if _is_filled(cell)}
    defaults = [function.__defaults__, function.__kwdefaults__]
    if _is_installed(scope):
        return [function.__module__, function.__qualname__, enclosed, *defaults]
    steps = list(_instructions(code))
    variables = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    attributes = {step.argval for step in steps if step.opname in _READS_AN_ATTRIBUTE}
    imported = _imported(steps, scope)
    scopes = [(scope, variables), (enclosed, set(enclosed)), (imported, set(imported))]
    named = [_named(each, names, attributes, set()) for each, names in scopes]
    return [code, vars(function), *named, *defaults]


def _imported(steps: list[dis.Instruction], scope: Mapping[str, Any]) -> dict[str, ModuleType]:
    """The modules of the user's that a function imports when it is called."""
    steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
    modules = {}
    for level, names, step in zip(steps, steps[1:], steps[2:]):  # an import after its arguments
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError, ValueError):  # the run will report that, if it matters
                name = resolve_name("." * level.argval + step.argval, scope.get("__package__"))
                top = find_spec(name.partition(".")[0])
                if top and not _is_installed({"__name__": top.name, "__file__": top.origin}):
                    __import__(name, fromlist=names.argval)
                    modules[name] = sys.modules[name]
    return modules


def _is_filled(cell: Any) -> bool:
    return cell != type(cell)()


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _named(
    scope: Mapping[str, Any], names: set[str], attributes: set[str], seen: set[ModuleType]
) -> dict[str, Any]:
    """What `names` stand for in `scope`. A module of the user's stands for its `attributes`."""
    found = {name: scope[name] for name in sorted(names & scope.keys()) if name[:2] != "__"}
    for name, value in found.items():
        if isinstance(value, ModuleType) and value not in seen and not _is_installed(vars(value)):
            found[name] = _named(vars(value), attributes, attributes, seen | {value})
    return found


def _class_parts(cls: type) -> list[Any]:
    if _is_installed_class(cls):
        return [cls.__module__, cls.__qualname__]
    members = {
        name: member
        for name, member in sorted(vars(cls).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    return [cls.__name__, cls.__bases__, members]


def _is_installed_class(cls: type) -> bool:
    module = sys.modules.get(cls.__module__)
    return module is not None and _is_installed(vars(module))


def _is_installed(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python, of a library or of gtsolve."""
    package = str(scope.get("__name__")).partition(".")[0]
    file = scope.get("__file__")
    if package in OUR_PACKAGES or package in sys.builtin_module_names or file == "frozen":
        return True
    return package != "__main__" and file is not None and _in_library(file)


@cache
def _in_library(file: str) -> bool:
    homes = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    return any(Path(file).is_relative_to(home) for home in homes)
