"""CSV and TSV files."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from gtsolve.errors import InputError
from gtsolve.formats import source
from gtsolve.formats.sheet import SEARCHED_ROWS, Number, Sheet, is_payoff, rows_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " "}
"""In order of precedence."""

_SAMPLED = 400  # characters of a line
_HEAD = 10_000  # characters of a file
_ENOUGH_VOTES = 200
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_HALF = r"[^\w()\[\]]{0,3}\d[\d.,;/%eE+\- ]*+"
_PAIR_START, _PAIR_END = re.compile(rf"[(\[]{_HALF}"), re.compile(rf"{_HALF}[)\]] *")
_ENCLOSED = re.compile(r'(?<![^\t;, \n])(?:"(?:[^"]++|"")*+"|\([^()"\n]*+\))')
_MARKDOWN_RULE = re.compile(r"^\|(?: *:?-+:? *\|)+ *\r?$", re.MULTILINE)
_OPEN_PAIR = re.compile(r"(?<=[\d*][,;]) (?=[^\w\s]{0,2}\d)")  # the space in 3, 2
_SPACED_LABEL = re.compile(r"^ *+[^\W\d]++(?: \w++)+  +[^\w\s]{0,2}\d", re.MULTILINE)
_TIGHT_PAIR = r"-?[\d./]++,-?[\d./]++"
_SPACED_PAIRS = re.compile(rf"(?:^|, ){_TIGHT_PAIR}, +{_TIGHT_PAIR} *\r?$", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r'[",;\t\n]|\d | \d')
_FORMULA = re.compile(r"'*[=+\-@]")


def load(path: Path, encoding: str | None, separator: str | None) -> Sheet:
    text = unicodedata.normalize("NFC", source.text(path, encoding))
    if declared := _DECLARATION.match(text):
        separator, text = separator or declared[1], text[declared.end() :]
    if not separator and _MARKDOWN_RULE.search(text, 0, _HEAD):
        separator, text = "|", _MARKDOWN_RULE.sub("", text)
    separator = SEPARATORS.get(separator, separator) if separator else _likeliest_separator(text)
    separator, text = _with_spaces_settled(separator, text)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f"The separator must be one character or one of {', '.join(SEPARATORS)}, "
            f"not {separator!r}."
        )
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline=None)
    records: Iterable[list[str]] = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    if "(" in text or "[" in text:
        records = (_with_pairs_joined(record, separator) for record in records)
    if "'" in text:
        records = (list(map(_unguarded, record)) for record in records)
    return Sheet(rows_of(records), path.stem, separator)


def _with_spaces_settled(separator: str, text: str) -> tuple[str, str]:
    """In typed or pasted text, spacing may be all that shows where a cell ends."""
    if separator == " ":
        text = _OPEN_PAIR.sub("", text)
        if _SPACED_LABEL.search(text, 0, _HEAD):
            return "\t", re.sub("  +", "\t", text)
    elif separator == "," and _SPACED_PAIRS.search(text, 0, _HEAD):
        text = re.sub(rf"(?<![^ \r\n]){_TIGHT_PAIR}(?=, | *\r?$)", r'"\g<0>"', text, flags=re.M)
    return separator, text


def _likeliest_separator(text: str) -> str:
    """Each line votes for the separators that split it best, once for each of its payoffs.

    So prose has little say. Where `3,2;0,1` splits cleanly both ways, the fewer cells win.
    """
    votes: Counter[str] = Counter()
    cells: Counter[str] = Counter()
    for line in _sample(text):
        splits = {
            separator: [cell for cell in map(str.strip, line.split(separator)) if cell]
            for separator in SEPARATORS.values()
            if separator in line
        }
        scores = {separator: _untidiness(split) for separator, split in splits.items()}
        best = [separator for separator in splits if scores[separator] == min(scores.values())]
        weight = max((sum(map(is_payoff, splits[separator])) for separator in best), default=0)
        for separator in best if weight else ():
            votes[separator] += weight
            cells[separator] += len(splits[separator])
        if votes.total() > _ENOUGH_VOTES:
            break
    ranked = [separator for separator in SEPARATORS.values() if votes[separator]]
    return max(ranked, key=lambda each: (votes[each], each != " ", -cells[each]), default=",")


def _sample(text: str) -> list[str]:
    """The starts of the first lines, with a stand-in for each cell in quotes or brackets."""
    lines = (line[0] for line in islice(re.finditer(r"[^\r\n]+", text), SEARCHED_ROWS))
    whole = "\n".join(lines)
    masked = _ENCLOSED.sub(lambda cell: "0" if is_payoff(cell[0].strip('"')) else "x", whole)
    return [_OPEN_PAIR.sub("", line[:_SAMPLED]).strip(" ") for line in masked.split("\n")]


def _untidiness(cells: list[str]) -> tuple[int, int]:
    """How many separators a split leaves inside words, and how many words it gives."""
    words = [cell for cell in cells if not is_payoff(cell)]
    strays = sum(word.count(separator) for word in words for separator in "\t;,")
    strays += sum(bool(re.search(r"\d +\W?\d", word)) for word in words)
    return strays, len(words)


def _with_pairs_joined(record: list[str], separator: str) -> list[str]:
    """Mend `(3, 2)`, which the separator splits when it is not in quotes."""
    if not any(map(_PAIR_START.fullmatch, record)):
        return record
    cells: list[str] = []
    for cell in record:
        if cells and _PAIR_END.fullmatch(cell) and _PAIR_START.fullmatch(cells[-1]):
            cells[-1] = f"{cells[-1].rstrip(',; ')}{';' if separator == ';' else ','} {cell}"
        else:
            cells.append(cell)
    return cells


def _guarded(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not re.fullmatch(r"-[\d.]+", cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _written(cell: str) -> str:
    """Quotes go round whatever could pass for a separator, which is more than `csv` would quote."""
    if isinstance(cell, Number):
        return cell
    cell = _guarded(cell)
    return '"{}"'.format(cell.replace('"', '""')) if _NEEDS_QUOTES.search(cell) else cell


def save(rows: Iterable[Sequence[str]], path: Path, separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(separator.join(map(_written, row)) + "\n" for row in rows)
