"""Decorators that compile a function with numba when it is first needed."""

import threading
from collections.abc import Callable
from functools import update_wrapper
from types import MethodType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

OUR_PACKAGES = ("gtsolve", "gtsolve_plugins")

# numba lets a callee inherit these from whichever caller is compiled first, so all are explicit.
_OPTIONS = {"error_model": "numpy", "fastmath": False, "forceinline": False}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_lock = threading.RLock()


class Compiled:
    """A function with a numba dispatcher that is made on demand.

    `function` is the source as written, which can always be called as plain Python.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self._options = options
        self._dispatcher: Any = None
        self._call: Any = function if "no_cpython_wrapper" in options else None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._call is None:
            self._call = self.dispatcher
        return self._call(*arguments, **keywords)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self.function, instance)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.function, self._options)

    @property
    def dispatcher(self) -> Any:
        with _lock:
            if self._dispatcher is None:
                from gtsolve.native import lowering

                checks = {"boundscheck": not is_first_party(self.function)}
                self._dispatcher = lowering.jit(self.function, _OPTIONS | checks | self._options)
                if self._options.get("nogil"):
                    # Threads deadlock if one starts to import numba by a submodule, as this would.
                    from gtsolve.native import caching

                    caching.enable(self._dispatcher, self)
            return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def address(self, *examples: object) -> int:
        """Compile for arguments like `examples`, and say where the machine code is."""
        from gtsolve.native import lowering

        return lowering.address(self.dispatcher, examples)


def is_first_party(function: object) -> bool:
    """Our own kernels are tested with their indices checked, and run without. Others keep that."""
    return str(function.__module__).partition(".")[0] in OUR_PACKAGES


def compiled(function: Function) -> Function:
    """Run `function` as machine code, cached on disk and free of the GIL.

    On a solver's `update` method, this makes it a kernel that the learner calls at full speed.
    """
    return cast(Function, Compiled(function, {"nogil": True, "no_cfunc_wrapper": True}))


def helper(function: Function) -> Function:
    """Let compiled code call `function`. Python calls it uncompiled, so it can take Fractions."""
    return cast(Function, Compiled(function, _NO_WRAPPERS))


def inlined(function: Function) -> Function:
    """A `helper` that is pasted into its callers, for small steps of a hot loop.

    Its indices are never checked. Only a plain constant may be negative, such as `-1` or `END`:
    not a variable that holds one, nor `-LANES` or `games.END`. Slices are as in Python.
    """
    return cast(
        Function, Compiled(function, _NO_WRAPPERS | {"forceinline": True, "boundscheck": False})
    )
