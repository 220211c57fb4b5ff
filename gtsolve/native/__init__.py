"""The bridge to numba: compiled functions, and structs that they share with Python.

Nothing here imports numba until compiled code first runs.
"""

from gtsolve.native.functions import Compiled, compiled, helper, inlined
from gtsolve.native.primitives import call_kernel, call_python, prefetch, window
from gtsolve.native.structs import (
    Bools,
    Callback,
    Cube,
    Floats,
    Int32s,
    IntMatrix,
    Ints,
    Matrix,
    Struct,
    mirror,
)

__all__ = [
    "Bools",
    "Callback",
    "Compiled",
    "Cube",
    "Floats",
    "Int32s",
    "IntMatrix",
    "Ints",
    "Matrix",
    "Struct",
    "call_kernel",
    "call_python",
    "compiled",
    "helper",
    "inlined",
    "mirror",
    "prefetch",
    "window",
]
