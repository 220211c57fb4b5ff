"""The tokens of a .nfg file: braces, strings in quotes, and words. Commas count as spaces."""

import re

import numpy as np

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.formats import source
from gtsolve.formats.texts import LOW, SHIFT, Bytes, Texts, first, sized
from gtsolve.native import Ints, compiled

_WHOLE_DIGITS = 18
_OPEN, _CLOSE, _QUOTE, _BACKSLASH = b'{}"\\'
_WORD, _GAP = 0, 1
_KINDS = np.full(256, _WORD, np.uint8)
_KINDS[list(b" \t\n\v\f\x1a,")] = _GAP
_KINDS[[_OPEN, _CLOSE, _QUOTE]] = _OPEN, _CLOSE, _QUOTE


class Scanner:
    """Takes tokens from the front. `token` is the next one, or empty at the end of the file."""

    def __init__(self, data: bytearray) -> None:
        spans = np.empty(len(data), np.int64)
        count = sized(_tokenize, data)(source.with_ascii_spaces(data), _KINDS, spans)
        self._tokens, self._index = Texts(data, spans[:count]), 0
        self.token = ""
        self.take(0)
        if count and self._tokens.item(count - 1) == '"':
            raise InputError(
                f"{self.place(self._tokens, count - 1)} opens a quote that never ends."
            )

    def take(self, count: int = 1) -> str:
        taken, self._index = self.token, self._index + count
        self.token = self._tokens.item(self._index) if self._index < len(self._tokens) else ""
        return taken

    def accept(self, *wanted: str) -> bool:
        return self.token.upper() in wanted and bool(self.take())

    def expect(self, *wanted: str) -> None:
        if not self.accept(*wanted):
            raise self._error(" or ".join(wanted))

    def at_string(self) -> bool:
        return self.token.startswith('"')

    def string(self) -> str:
        if not self.at_string():
            raise self._error("text between double quotes")
        return re.sub(r'\\(["\\])', lambda escape: escape[1], self.take()[1:-1])

    def strings(self) -> list[str]:
        self.expect("{")
        found = [self.string()]
        while not self.accept("}"):
            found.append(self.string())
        return found

    def count(self) -> int:
        if not (self.token.isdecimal() and len(self.token) <= _WHOLE_DIGITS and int(self.token)):
            raise self._error("a number of strategies")
        return int(self.take())

    def outcomes(self, players: int) -> Texts:
        """The payoffs in a list of `{ "name" 1 2 }`, by outcome. Its closing brace is taken too."""
        layout = np.array([_OPEN, _QUOTE, *[_WORD] * players, _CLOSE], np.uint8)
        rest = self.rest()
        kinds = _KINDS[rest.initials]
        fits = kinds == np.tile(layout, len(rest) // len(layout) + 1)[: len(rest)]
        size = first(~np.append(fits, False))
        self.take(size)
        if position := size % len(layout):
            paid = f"a payoff for each of {text.count(players, 'player')}"
            raise self._error(["{", "text between double quotes", *[paid] * players, "}"][position])
        self.expect("}")
        return Texts(rest.data, rest.spans[:size].reshape(-1, len(layout))[:, 2:-1])

    def rest(self) -> Texts:
        return self._tokens[self._index :]

    def place(self, tokens: Texts, index: int) -> str:
        """Where one of some tokens starts, or where the file ends if there are not so many."""
        data = tokens.data
        before = data[: tokens.spans[index] >> SHIFT] if index < len(tokens) else data.rstrip()
        line, column = before.count(b"\n") + 1, len(before.rpartition(b"\n")[-1].decode()) + 1
        return f"Line {line}, column {column}"

    def _error(self, wanted: str) -> InputError:
        found = f"has {self.token[:60]!r}" if self.token else "ends the file"
        return InputError(f"{self.place(self.rest(), 0)} {found}, where .nfg needs {wanted}.")


@compiled
def _tokenize(data: Bytes, kinds: Bytes, spans: Ints) -> int:
    """Fill in the tokens of text that ends with a gap, and count them.

    A quote that is never closed is the last token.
    """
    count = at = 0
    while at < len(data):
        start, kind = at, kinds[data[at & LOW]]
        at += 1
        if kind == _GAP:
            continue
        if kind == _WORD:
            while kinds[data[at & LOW]] == _WORD:
                at += 1
        elif kind == _QUOTE:
            while at < len(data) and data[at] != _QUOTE:
                at += 2 if data[at] == _BACKSLASH else 1
            if at >= len(data):
                spans[count] = start << SHIFT | start + 1
                return count + 1
            at += 1
        spans[count] = start << SHIFT | at
        count += 1
    return count
