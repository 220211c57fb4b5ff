"""A NumPy generator in compiled code.

numba can take one as it is, but then counts references to it at every call, which costs a third
of a learning step. This goes through the C interface that NumPy documents for the purpose.
"""

import ctypes

from numpy.random import Generator

from gtsolve.native.functions import inlined
from gtsolve.native.primitives import call_c
from gtsolve.native.structs import Struct


class Stream(Struct):
    next_double: int
    state: int

    def __init__(self, generator: Generator) -> None:
        interface = generator.bit_generator.ctypes
        function = ctypes.cast(interface.next_double, ctypes.c_void_p)
        super().__init__(next_double=function.value, state=interface.state_address)
        self.generator = generator


@inlined
def uniform(stream: Stream) -> float:
    """What `generator.random()` would give."""
    return call_c(stream.next_double, stream.state)
