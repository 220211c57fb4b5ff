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
        start, closing, is_plain = at, -1, True
        if shown[at & LOW] == _QUOTE:
            start = at = at + 1
            while at < len(shown) - 1 and (shown[at & LOW] != _QUOTE or shown[at + 1] == _QUOTE):
                if shown[at & LOW] == _QUOTE:
                    at, is_plain = at + 1, False
                at += 1
            closing = at
        elif shown[at & LOW] == _ROUND or shown[at & LOW] == _SQUARE:
            at = _closing_bracket(shown, at)
        while shown[at & LOW] != separator and shown[at & LOW] != _NEWLINE:
            at += 1
        end = closing if closing == at - 1 >= 0 else at
        is_plain &= closing < 0 or end == closing
        if is_plain and start < end and min(shown[start & LOW], shown[end - 1]) > _SPACE:
            spans[cells] = start << SHIFT | end
        else:
            spans[cells] = _tidied(data, shown, start, end, closing) if start < end else 0
        cells, at = cells + 1, at + 1
        if shown[at - 1] == _NEWLINE:
            number += 1
            found += _add_row(table, found, number, spans, offset, cells)
            offset = cells
    return found


@inlined
def _add_row(table: IntMatrix, row: int, number: int, spans: Ints, offset: int, end: int) -> bool:
    """Describe the cells from `offset` to `end`, and say whether any is filled."""
    start = offset
    while end > offset and not spans[end - 1]:
        end -= 1
    while start < end and not spans[start]:
        start += 1
    table[row, 0], table[row, 1] = number, offset
    table[row, 2], table[row, 3] = start - offset, end - offset
    return end > offset


@inlined
def _closing_bracket(shown: Bytes, opening: int) -> int:
    """Where a pair such as `(3, 2)` ends, as people type it without quotes; or else `opening`."""
    at = opening + 1
    while _IN_PAIR[shown[at]]:
        at += 1
    return at if _CLOSES[shown[at]] else opening


@inlined
def _tidied(data: Bytes, shown: Bytes, start: int, end: int, closing: int) -> int:
    """The span of a cell without spaces or its `closing` quote."""
    while end > start and shown[end - 1] <= _SPACE:
        end -= 1
    if end == closing + 1:
        end = closing
        while end > start and shown[end - 1] <= _SPACE:
            end -= 1
    while start < end and shown[start] <= _SPACE:
        start += 1
    if closing >= 0:  # doubled quotes are halved in place
        at = kept = start
        while at < end:
            data[kept] = data[at]
            at, kept = at + 1 + (at < closing and data[at] == _QUOTE), kept + (at != closing)
        end = kept
    return start << SHIFT | end if start < end else 0
