"""Finding what parts the cells of a text file."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from gtsolve.errors import InputError
from gtsolve.formats.sheet import SEARCHED_ROWS, is_payoff

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " "}
"""In order of precedence."""

_SAMPLED = 400  # characters of a line
_HEAD = 10_000  # bytes of a file
_ENOUGH_VOTES = 200
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t]*(?=\n)', re.IGNORECASE)
# A line feed in quotes ends no line.
_LINE_START = re.compile(
    rb'(?=[^\n])(?:(?<![^\t;, \n"])"[^"]{0,%d}+"|[^\n]){1,%d}' % (_HEAD, _SAMPLED)
)
_ENCLOSED = re.compile(r'(?<![^\t;, \n])(?:"(?:[^"]++|"")*+"|\([^()"\n]*+\))')
_MARKDOWN_RULE = re.compile(r"^\|(?: *:?-+:? *\|)+ *$", re.MULTILINE)
_OPEN_PAIR = re.compile(r"(?<=[\d*][,;]) (?=[^\w\s]{0,2}\d)")  # the space in 3, 2
_SPACED_LABEL = re.compile(r"^ *+[^\W\d]++(?: \w++)+  +[^\w\s]{0,2}\d", re.MULTILINE)
_TIGHT_PAIR = r"-?[\d./]++,-?[\d./]++"
_SPACED_PAIRS = re.compile(rf"(?:^|, ){_TIGHT_PAIR}, +{_TIGHT_PAIR} *$", re.MULTILINE)


def settled(data: bytearray, separator: str | None) -> tuple[bytearray, str]:
    """The text as plain delimited cells, and its separator, which by default it must show."""
    head = data[:_HEAD].decode(errors="ignore")
    if declared := _DECLARATION.match(head):
        separator = separator or declared[1]
        del data[: len(declared[0].encode())]
    if not separator and _MARKDOWN_RULE.search(head):
        separator, data = "|", _replaced(_MARKDOWN_RULE, "", data)
    separator = SEPARATORS.get(separator, separator) if separator else _likeliest(data)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f"The separator must be one character or one of {', '.join(SEPARATORS)}, "
            f"not {separator!r}."
        )
    # In typed or pasted text, spacing may be all that shows where a cell ends.
    if separator == " ":
        if b", " in data or b"; " in data:
            data = _replaced(_OPEN_PAIR, "", data)
        if _SPACED_LABEL.search(head):
            separator, data = "\t", _replaced("  +", "\t", data)
    elif separator == "," and ", " in head and _SPACED_PAIRS.search(head):
        data = _replaced(rf"(?m)(?<![^ \n]){_TIGHT_PAIR}(?=, | *$)", r'"\g<0>"', data)
    elif not separator.isascii():
        mark = re.escape(separator)
        outside = rf'((?<![^{mark}\n]) *+"(?:[^"]|"")*"?)|{mark}'
        separator, data = "\0", _replaced(outside, lambda match: match[1] or "\0", data)
    return data, separator


def _replaced(pattern: str | re.Pattern[str], replacement: Any, data: bytearray) -> bytearray:
    return bytearray(re.sub(pattern, replacement, data.decode()), "utf-8")


def _likeliest(data: bytearray) -> str:
    """Each line votes for the separators that split it best, once for each of its payoffs.

    So prose has little say. Where `3,2;0,1` splits cleanly both ways, the fewer cells win.
    """
    votes: Counter[str] = Counter()
    cells: Counter[str] = Counter()
    for line in _sample(data):
        splits = {
            separator: [cell for cell in map(str.strip, line.split(separator)) if cell]
            for separator in SEPARATORS.values()
            if separator in line
        }
        words = {separator: list(filterfalse(is_payoff, splits[separator])) for separator in splits}
        scores = {separator: _untidiness(words[separator]) for separator in splits}
        best = [separator for separator in splits if scores[separator] == min(scores.values())]
        weight = max((len(splits[each]) - len(words[each]) for each in best), default=0)
        for separator in best if weight else ():
            votes[separator] += weight
            cells[separator] += len(splits[separator])
        if votes.total() > _ENOUGH_VOTES:
            break
    ranked = [separator for separator in SEPARATORS.values() if votes[separator]]
    return max(ranked, key=lambda each: (votes[each], each != " ", -cells[each]), default=",")


def _sample(data: bytearray) -> Iterator[str]:
    """The starts of the first lines, with a stand-in for each cell in quotes or brackets."""
    end = 0
    for _ in range(SEARCHED_ROWS):
        if not (line := _LINE_START.search(data, end)):
            return
        end = data.index(b"\n", line.end())
        text = line[0].decode(errors="ignore")
        masked = _ENCLOSED.sub(lambda cell: "0" if is_payoff(cell[0].strip('"')) else "x", text)
        yield _OPEN_PAIR.sub("", masked[:_SAMPLED]).strip(" ")


def _untidiness(words: list[str]) -> tuple[int, int]:
    """How many separators a split leaves inside words, and how many words it gives."""
    strays = sum(word.count(separator) for word in words for separator in "\t;,")
    strays += sum(bool(re.search(r"\d +\W?\d", word)) for word in words)
    return strays, len(words)
