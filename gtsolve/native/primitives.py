"""Operations that numba lacks. `lowering` gives each its machine code."""

import ctypes
from collections.abc import Callable
from math import prod
from typing import Any

from numpy.typing import NDArray


def window(array: NDArray[Any], start: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """A view of `shape` on a contiguous array's elements, from flat position `start`.

    Compiled, it costs no reference counting, so it must not outlive `array`: numba frees an array
    after its last use by name. Use it on arguments and on the fields of structs.
    """
    return array.reshape(-1)[start : start + prod(shape)].reshape(shape)


def prefetch(array: NDArray[Any], position: int) -> None:
    """Start loading a flat position into the processor's cache. Any position is harmless."""


def call_python(callback: Callable[[int], object], argument: int) -> None:
    """Call a struct's `Callback` field, taking the GIL meanwhile. Its exceptions propagate."""
    callback(argument)


def call_c(address: int, pointer: int) -> float:
    """Call the C function at `address`, which takes a pointer and returns a double."""
    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p)(address)(pointer)


def call_kernel(
    address: int, options: int, stage: object, on_error: Callable[[Any], object]
) -> bool:
    """Call the compiled function at `address` with the struct at `options`, and `stage`.

    Going by address lets one compiled loop serve every solver, without recompiling. If the
    function raises an exception, the callback `on_error` gets that, and the result is false.
    """
    raise TypeError("Only compiled code can call a kernel by its address.")
