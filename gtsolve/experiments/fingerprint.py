"""A digest of settings that is the same in every process, and differs when a user's code does.

A function of the user's counts by its bytecode, defaults, closure and the globals that it names;
a class by its members; an installed library's by its name. Where the code lies does not count.
"""

import dis
import hashlib
import random
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_OURS = ("gtsolve", "gtsolve_plugins")
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def fingerprint(value: Any) -> str:
    return _Walk().digest(value).hex()


class _Walk:
    def __init__(self) -> None:
        self._path: dict[int, int] = {}
        self._definitions: dict[Any, bytes] = {}

    def digest(self, value: Any) -> bytes:
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            value = np.float64(value).item() if value.dtype.kind == "f" else value.item()
        if type(value) is float and value.is_integer():
            value = int(value)
        if value is None or type(value) in (bool, int, float, complex, str, bytes, range):
            return hashlib.sha256(repr(value).encode(errors="replace")).digest()
        if id(value) in self._path:
            return self.digest(f"the enclosing value {len(self._path) - self._path[id(value)]}")
        is_definition = isinstance(value, type | FunctionType)
        if is_definition and value in self._definitions:
            return self._definitions[value]
        self._path[id(value)] = len(self._path)
        found = hashlib.sha256(b"".join(map(self.digest, self._parts(value)))).digest()
        del self._path[id(value)]
        if is_definition:
            self._definitions[value] = found
        return found

    def _parts(self, value: Any) -> list[Any]:
        """All that tells `value` from others."""
        match value:
            case np.ndarray() if not value.dtype.hasobject:
                data = hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
                return [str(value.dtype), value.shape, data.digest()]
            case list() | tuple():
                return ["sequence", *value]
            case set() | frozenset():
                return ["set", *sorted(map(self.digest, value))]
            case dict():
                return ["dict", *value.items()]
            case ModuleType():
                return ["module", value.__name__]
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
        is_wrapper = callable(value) or isinstance(value, classmethod)
        if is_wrapper and hasattr(value, "__wrapped__"):  # compiled, cached, or a kind of method
            return [type(value), value.__wrapped__]
        return [type(value), *_state(value)]


def _state(value: Any) -> list[Any]:
    """What copying `value` would carry over, without what it has cached."""
    if isinstance(value, _GENERATORS):  # a simulator's is replaced at its first reset
        return []
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # a lock or an open file, which has no bearing on results
        return []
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
    enclosed = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
    bound = [enclosed, function.__defaults__, function.__kwdefaults__]
    if _is_installed(function.__globals__):
        return [function.__module__, function.__qualname__, *bound]
    steps = list(_instructions(function.__code__))
    variables = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    return [function.__code__, _named(function.__globals__, variables, attributes, set()), *bound]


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
    module = sys.modules.get(cls.__module__)
    if module is not None and _is_installed(vars(module)):
        return [cls.__module__, cls.__qualname__]
    members = {
        name: member
        for name, member in sorted(vars(cls).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    return [cls.__name__, cls.__bases__, members]


def _is_installed(scope: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python, of a library or of gtsolve."""
    package = str(scope.get("__name__")).partition(".")[0]
    if package in _OURS or package in sys.builtin_module_names:
        return True
    file = scope.get("__file__")
    return package != "__main__" and file is not None and _in_library(file)


@cache
def _in_library(file: str) -> bool:
    homes = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    return any(Path(file).is_relative_to(home) for home in homes)
