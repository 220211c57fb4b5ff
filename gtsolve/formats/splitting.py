"""Splitting delimited text into cells, with quotes as in RFC 4180."""

import re

import numpy as np

from gtsolve.formats import source
from gtsolve.formats.sheet import ROW_FIELDS, Rows, require_size
from gtsolve.formats.texts import LOW, SHIFT, Bytes, Texts, scan
from gtsolve.native import IntMatrix, Ints, compiled, inlined

_NEWLINE, _SPACE, _QUOTE, _ROUND, _SQUARE = b'\n "(['
_GUARD = re.compile(rb"'(?<!'')(?='*+[=+\-@])")
_CLOSES = np.array([byte in b")]" for byte in range(256)])
_IN_PAIR = np.array([byte > 127 or byte in b"0123456789eE+-.,;|/%*$' \t\f" for byte in range(256)])


def rows(data: bytearray, separator: str) -> Rows:
    """The rows that are not empty. `data` ends with a line feed, and is taken over."""
    shown, between = _as_scanned(data, separator.encode(errors="replace"))
    octets = np.asarray(shown)
    lines = int(np.count_nonzero(octets == _NEWLINE))
    cells = lines + int(np.count_nonzero(octets == between))
    require_size(cells)
    spans, table = np.empty(cells, np.int64), np.empty((lines, ROW_FIELDS), np.int64)
    found = scan(_split, data, shown, between, spans, table)
    return Rows(Texts(data, spans), table[:found])


def _as_scanned(data: bytearray, separator: bytes) -> tuple[bytearray, int]:
    """Bytes that match `data` in place, but show plainly where cells end; and their separator."""
    shown = data
    if len(separator) > 1:
        shown, separator = shown.replace(separator, b"\0".rjust(len(separator), b"\f")), b"\0"
    shown = source.with_ascii_spaces(shown)
    if b"'" in shown:  # the apostrophe that keeps a label from running as a formula
        shown = bytearray(_GUARD.sub(b"\f", shown))
    return shown, ord(separator)


@compiled
def _split(data: Bytes, shown: Bytes, separator: int, spans: Ints, table: IntMatrix) -> int:
    """Fill in the spans and the table of `Rows`, and count the rows."""
    at = number = offset = cells = found = 0
    while at < len(shown):
        while shown[at & LOW] == _SPACE:
            at += 1
        start, closing = at, -1
        if shown[at & LOW] == _QUOTE:
            closing = at = _closing_quote(shown, at)
        elif shown[at & LOW] == _ROUND or shown[at & LOW] == _SQUARE:
            at = _closing_bracket(shown, at)
        while shown[at & LOW] != separator and shown[at & LOW] != _NEWLINE:
            at += 1
        if closing >= 0 or shown[start & LOW] <= _SPACE or shown[at - 1] <= _SPACE:
            spans[cells] = _tidied(data, shown, start, at, closing)
        else:
            spans[cells] = start << SHIFT | at if start < at else 0
        at, cells = at + 1, cells + 1
        if shown[at - 1] == _NEWLINE:
            number, left = number + 1, offset
            while cells > offset and not spans[cells - 1]:
                cells -= 1
            while left < cells and not spans[left]:
                left += 1
            table[found, 0], table[found, 1] = number, offset
            table[found, 2], table[found, 3] = left - offset, cells - offset
            found, offset = found + (cells > offset), cells
    return found


@inlined
def _closing_quote(shown: Bytes, at: int) -> int:
    """Where the quote that opens here is closed, or else where the text ends."""
    at += 1
    while at < len(shown) - 1 and (shown[at] != _QUOTE or shown[at + 1] == _QUOTE):
        at += 2 if shown[at] == _QUOTE else 1
    return at


@inlined
def _closing_bracket(shown: Bytes, opening: int) -> int:
    """Where a pair such as `(3, 2)` ends, as people type it without quotes; or else `opening`."""
    at = opening + 1
    while _IN_PAIR[shown[at]]:
        at += 1
    return at if _CLOSES[shown[at]] else opening


@inlined
def _tidied(data: Bytes, shown: Bytes, start: int, end: int, closing: int) -> int:
    """The span of a cell without its quotes and spaces. Doubled quotes are halved in place."""
    while end > start and shown[end - 1] <= _SPACE:
        end -= 1
    if closing >= 0:
        start += 1
        if end <= closing + 1:
            end = closing
            while end > start and shown[end - 1] <= _SPACE:
                end -= 1
    while start < end and shown[start] <= _SPACE:
        start += 1
    if closing >= 0:
        at = kept = start
        while at < end:
            data[kept] = data[at]
            at, kept = at + 1 + (at < closing and data[at] == _QUOTE), kept + (at != closing)
        end = kept
    return start << SHIFT | end if start < end else 0
