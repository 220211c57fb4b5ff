"""The bridge to numba: compiled functions, and structs that they share with Python.

Nothing here imports numba until compiled code first runs.
"""

from gtsolve.native.functions import Compiled, compiled, helper, inlined
from gtsolve.native.primitives import call_kernel, call_python, prefetch, window
from gtsolve.native.structs import (
    Bools,
    Callback,
    Cube,
    Fixed,
    Floats,
    Int32s,
    IntMatrix,
    Ints,
    Matrix,
    Specialised,
    Struct,
    mirror,
)

__all__ = [
    "Bools",
    "Callback",
    "Compiled",
    "Cube",
    "Fixed",
    "Floats",
    "Int32s",
    "IntMatrix",
    "Ints",
    "Matrix",
    "Specialised",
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
