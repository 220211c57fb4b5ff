"""Splitting delimited text into cells, with quotes as in RFC 4180."""

import re

import numpy as np

from gtsolve.errors import InputError
from gtsolve.formats import source
from gtsolve.formats.sheet import NUMBER, OFFSET, ROW_FIELDS, START, WIDTH, Rows, require_size
from gtsolve.formats.texts import LOW, SHIFT, Bytes, Texts, sized
from gtsolve.native import IntMatrix, Ints, compiled, inlined

_NEWLINE, _SPACE, _QUOTE, _ROUND, _SQUARE = b'\n "(['
_GUARD = re.compile(rb"'(?<!'')(?='*+[=+\-@])")  # keeps a label from running as a formula
_CLOSES = np.array([byte in b")]" for byte in range(256)])
_IN_PAIR = np.array([byte > 127 or byte in b"0123456789eE+-.,;|/%*$' \t\f" for byte in range(256)])


def rows(data: bytearray, separator: str) -> Rows:
    """The rows that are not empty, by an ASCII separator. `data` ends a line, and is taken over."""
    # `shown` matches `data` byte for byte, with a blank for whatever a cell is stripped of.
    shown, between = source.with_ascii_spaces(data), ord(separator)
    if b"'" in shown:
        shown = bytearray(_GUARD.sub(b"\f", shown))
    octets = np.asarray(shown)
    lines = int(np.count_nonzero(octets == _NEWLINE))
    cells = lines + int(np.count_nonzero(octets == between))
    require_size(cells)
    spans, table = np.empty(cells, np.int64), np.empty((lines, ROW_FIELDS), np.int64)
    found, unclosed = sized(_split, data)(data, shown, between, spans, table)
    if unclosed:
        raise InputError(f"Row {unclosed} opens a quote that never ends.")
    return Rows(Texts(data, spans), table[:found])


@compiled
def _split(
    data: Bytes, shown: Bytes, separator: int, spans: Ints, table: IntMatrix
) -> tuple[int, int]:
    """Fill in `Rows`. Gives their count, and the number of a row with an unclosed quote or 0."""
    at = number = offset = cells = found = 0
    while at < len(shown):
        while shown[at & LOW] == _SPACE:
            at += 1
        start, closing, is_doubled = at, -1, False
        if shown[at & LOW] == _QUOTE:
            start = at = at + 1
            while shown[at & LOW] != _QUOTE or shown[at + 1] == _QUOTE:
                if at == len(shown) - 1:
                    return found, number + 1
                if shown[at & LOW] == _QUOTE:
                    at, is_doubled = at + 1, True
                at += 1
            closing = at
        elif shown[at & LOW] == _ROUND or shown[at & LOW] == _SQUARE:
            at = _closing_bracket(shown, at)
        while shown[at & LOW] != separator and shown[at & LOW] != _NEWLINE:
            at += 1
        end = at
        if closing >= 0:
            is_usual = closing == at - 1 and not is_doubled
            end = closing if is_usual else _unquote(data, shown, start, closing, at)
        while start < end and shown[start & LOW] <= _SPACE:
            start += 1
        while start < end and shown[(end - 1) & LOW] <= _SPACE:
            end -= 1
        spans[cells] = start << SHIFT | end if start < end else 0
        cells, at = cells + 1, at + 1
        if shown[at - 1] == _NEWLINE:
            number += 1
            found += _add_row(table, found, number, spans, offset, cells)
            offset = cells
    return found, 0


@inlined
def _add_row(table: IntMatrix, row: int, number: int, spans: Ints, offset: int, end: int) -> bool:
    """Describe the cells from `offset` to `end`, and say whether any is filled."""
    start = offset
    while end > offset and not spans[end - 1]:
        end -= 1
    while start < end and not spans[start]:
        start += 1
    table[row, NUMBER], table[row, OFFSET] = number, offset
    table[row, START], table[row, WIDTH] = start - offset, end - offset
    return end > offset


@inlined
def _closing_bracket(shown: Bytes, opening: int) -> int:
    """Where a pair such as `(3, 2)` ends, as people type it without quotes; or else `opening`."""
    at = opening + 1
    while _IN_PAIR[shown[at]]:
        at += 1
    return at if _CLOSES[shown[at]] else opening


@inlined
def _unquote(data: Bytes, shown: Bytes, start: int, closing: int, end: int) -> int:
    """Halve the doubled quotes and drop the closing one, in place. Gives the cell's new end."""
    at = kept = start
    while at < end:
        data[kept], shown[kept] = data[at], shown[at]
        at, kept = at + 1 + (at < closing and data[at] == _QUOTE), kept + (at != closing)
    return kept
