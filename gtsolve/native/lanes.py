"""Eight floats that compiled code treats as one number, in the processor's vector registers.

LLVM vectorises long loops by itself, but leaves the short rows of a tableau to scalar code. Lanes
take `+`, `-`, `*` and `/`, with lanes or a number on the right. In plain Python they are arrays,
and the functions here say what each operation means; `lanes_lowering` gives them machine code.
"""

from typing import Any, cast

import numpy as np

from gtsolve.native.functions import Compiled, Function, inlined
from gtsolve.native.structs import Floats

LANES = 8
Lanes = Floats


class _Operation(Compiled):
    @property
    def _numba_type_(self) -> Any:
        from gtsolve.native import lanes_lowering

        return lanes_lowering.type_of(self.function)


def _operation(function: Function) -> Function:
    return cast(Function, _Operation(function, {"no_cpython_wrapper": True}))


@inlined
def padded(length: int) -> int:
    """`length`, rounded up to whole lanes."""
    return (length + LANES - 1) & -LANES


@_operation
def full(number: float) -> Lanes:
    return np.full(LANES, float(number))


@_operation
def load(array: Floats, start: int) -> Lanes:
    """The lanes of a contiguous array from `start` on, which must all lie within it."""
    return array[start : start + LANES].copy()


@_operation
def load_or(array: Floats, start: int, filler: float) -> Lanes:
    """As `load`, with `filler` in the lanes that lie past the end."""
    return np.concatenate([array[start : start + LANES], np.full(LANES, filler)])[:LANES]


@_operation
def store(array: Floats, start: int, lanes: Lanes) -> None:
    array[start : start + LANES] = lanes


@_operation
def replaced(lanes: Lanes, lane: int, number: float) -> Lanes:
    """`lanes` with `number` in one lane, or unchanged if there is no such lane."""
    return np.where(np.arange(LANES) == lane, number, lanes)


@_operation
def lesser(lanes: Lanes, others: Lanes | float) -> Lanes:
    return np.where(lanes < others, lanes, others)


@_operation
def greater(lanes: Lanes, others: Lanes | float) -> Lanes:
    return np.where(lanes > others, lanes, others)


@_operation
def least(lanes: Lanes) -> float:
    return lanes.min()


@_operation
def find(lanes: Lanes, number: float) -> int:
    """The first lane that holds `number`, or 0 if none does."""
    return int((lanes == number).argmax())
