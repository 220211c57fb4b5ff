"""Arrays of text that stay in the bytes of their file, so that a cell costs no Python object."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Bools, Int32s, Ints, compiled

LARGE = 2**18
"""Bytes. Python scans fewer in less time than numba takes to load."""

SHIFT = 32
LOW = 2**SHIFT - 1
"""A span is `start << SHIFT | end`, or 0 if it is empty."""

Bytes = NDArray[np.uint8]

_ZERO, _NINE = b"09"
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619


def sized(kernel: Any, data: bytearray) -> Callable[..., Any]:
    """A `@compiled` kernel for a file of this size: as plain Python, if that spares an import.

    Such kernels seldom pass an array to a helper, as counting the reference costs as much as
    reading a cell. They mask an index with `LOW` to spare the test for a negative one.
    """
    view: Any = np.asarray
    if len(data) <= LARGE and "numba" not in sys.modules:
        kernel, view = kernel.function, memoryview  # which gives Python's own numbers
    return lambda *given: kernel(*[it if isinstance(it, int) else view(it) for it in given])


class Texts:
    """Spans of UTF-8 `data`, in any shape. Methods that list or number them go in C order."""

    def __init__(self, data: bytearray, spans: Ints) -> None:
        self.data, self.spans = data, spans

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = list(map(str.encode, strings))
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = (sizes + 1).cumsum() - 1  # with a gap, so that no run of digits spans two texts
        return cls(bytearray(b" ").join(encoded), ((ends - sizes) << SHIFT | ends) * (sizes > 0))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Any) -> "Texts":
        return Texts(self.data, self.spans[index])

    def ravel(self) -> "Texts":
        return Texts(self.data, self.spans.ravel())

    @property
    def filled(self) -> Bools:
        return self.spans != 0

    @property
    def initials(self) -> Bytes:
        """The first byte of each text, or 0."""
        return np.asarray(self.data).take(self.spans >> SHIFT) * self.filled

    def item(self, *index: int) -> str:
        span = self.spans.item(*index)
        return self.data[span >> SHIFT : span & LOW].decode()

    def tolist(self) -> list[str]:
        data = self.data
        return [data[span >> SHIFT : span & LOW].decode() for span in self.spans.ravel().tolist()]

    def cut(self, offsets: Ints) -> "Texts":
        """Parts of the texts, given as spans within each."""
        return Texts(self.data, (self.spans >> SHIFT) * (1 << SHIFT | 1) + offsets)

    def distinct(self) -> tuple[list[str], Ints]:
        """The different texts in order of first appearance, and which of them each text is."""
        return self._grouped(self.data)

    @cached_property
    def patterns(self) -> tuple[list[str], Ints]:
        """As `distinct`, but one text stands for all that differ from it only in their digits.

        A leading zero does count. A million numbers have a few hundred patterns, and what a regular
        expression finds in one of them holds for the rest.
        """
        masked = bytearray(len(self.data))
        sized(_mask_digits, self.data)(self.data, masked)
        return self._grouped(masked)

    def _grouped(self, compared: bytearray) -> tuple[list[str], Ints]:
        spans = self.spans.ravel()
        codes, firsts = np.empty_like(spans), np.empty_like(spans)
        slots = np.zeros(2 << len(spans).bit_length(), np.int32)
        count = sized(_group, compared)(compared, spans, slots, codes, firsts)
        return Texts(self.data, firsts[:count]).tolist(), codes


def first(mask: Bools) -> int:
    return int(mask.argmax())


@compiled
def _mask_digits(data: Bytes, masked: Bytes) -> None:
    follows_digit = False
    for at in range(len(data)):
        byte = data[at]
        is_digit = (byte >= _ZERO) & (byte <= _NINE)
        masked[at] = _NINE if is_digit & (follows_digit | (byte != _ZERO)) else byte
        follows_digit = is_digit


@compiled
def _group(data: Bytes, spans: Ints, slots: Int32s, codes: Ints, firsts: Ints) -> int:
    """Number equal texts alike, by a hash table whose `slots` hold a code plus 1, or 0 if free."""
    count, last_slot = 0, len(slots) - 1
    for index in range(len(spans)):
        span, digest = spans[index], _FNV_BASIS
        for at in range(span >> SHIFT, span & LOW):
            digest = (digest ^ data[at]) * _FNV_PRIME & LOW
        slot = (digest ^ digest >> 15) & last_slot
        while slots[slot]:
            other = firsts[slots[slot] - 1]
            at, distance = span >> SHIFT, (other >> SHIFT) - (span >> SHIFT)
            if (other & LOW) - (span & LOW) == distance:
                while at < span & LOW and data[at] == data[at + distance]:
                    at += 1
                if at == span & LOW:
                    break
            slot = (slot + 1) & last_slot
        if not slots[slot]:
            firsts[count] = span
            slots[slot] = count = count + 1
        codes[index] = slots[slot] - 1
    return count
