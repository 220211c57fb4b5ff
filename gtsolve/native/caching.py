"""Keeping compiled functions on disk."""

import hashlib
import inspect
from contextlib import suppress
from enum import EnumType
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from gtsolve.native.functions import Compiled, is_first_party


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all that numba could compile, and SciPy with it.

    That is a third of a short command's time. Code that hashes text would need those imports.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def enable(dispatcher: Any, compiled: Compiled) -> None:
    """Cache under a name that changes with anything that the code is built from.

    numba watches only the function's own file, so it would serve stale code after an upgrade.
    """
    function, name = compiled.function, compiled.function.__qualname__
    # A function typed at a prompt has no file, and a read-only machine has no place to cache.
    with suppress(OSError, RuntimeError):
        function.__qualname__ = f"{name}-{_digest(compiled)}"
        dispatcher._cache = (_QuickCache if is_first_party(function) else FunctionCache)(function)
    function.__qualname__ = name


def _digest(compiled: Compiled) -> str:
    """Of the files and the global constants of a function and of all that it calls."""
    files, constants = set(Path(__file__).parent.glob("*.py")), []
    functions = [compiled]
    for each in functions:
        files.add(Path(inspect.getfile(each.function)))
        for used in _globals_used(each):
            if isinstance(used, Compiled) and used not in functions:
                functions.append(used)
            elif isinstance(used, EnumType):
                constants.append(repr(used.__members__))
            elif isinstance(used, Number | str | tuple | np.ndarray | np.generic):
                constants.append(repr(used.tolist() if isinstance(used, np.ndarray) else used))
    digest = hashlib.sha256(repr(constants).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _globals_used(compiled: Compiled) -> list[Any]:
    names = compiled.function.__code__.co_names
    used = [compiled.function.__globals__.get(name) for name in names]
    modules = filter(inspect.ismodule, used)
    return used + [vars(module).get(name) for module in modules for name in names]
