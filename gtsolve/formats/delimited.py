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
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|\([^()]*\)')
_OPEN_PAIR = re.compile(r"[(\[][^\w(\[]{0,3}\d[\d./eE+-]*")
_FORMULA = re.compile(r"'*[=+\-@]")


def load(path: Path, encoding: str | None, separator: str | None) -> Sheet:
    text = unicodedata.normalize("NFC", source.text(path, encoding))
    if declared := _DECLARATION.match(text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = SEPARATORS.get(separator, separator) if separator else _likeliest_separator(text)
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


def _likeliest_separator(text: str) -> str:
    """Each line votes, with as many votes as it has payoffs, so that prose has little say."""
    votes: Counter[str] = Counter()
    for match in islice(re.finditer(r"[^\r\n]+", text), SEARCHED_ROWS):
        line = _QUOTED.sub(lambda span: "0" if is_payoff(span[0].strip('"')) else "x", match[0])
        splits = {
            separator: [cell.strip() for cell in line[:_SAMPLED].split(separator) if cell.strip()]
            for separator in SEPARATORS.values()
            if separator in line[:_SAMPLED]
        }
        if splits:
            best = min(splits, key=lambda separator: _untidiness(splits[separator]))
            votes[best] += sum(map(is_payoff, splits[best]))
    return max(SEPARATORS.values(), key=votes.__getitem__) if votes.total() else ","


def _untidiness(cells: list[str]) -> tuple[bool, int, int]:
    """Separators left inside words count against a split. Of `3,2;0,1`, the fewer cells win."""
    words = [cell for cell in cells if not is_payoff(cell)]
    strays = sum(word.count(separator) for word in words for separator in "\t;,")
    return len(words) == len(cells), strays, len(cells)


def _with_pairs_joined(record: list[str], separator: str) -> list[str]:
    """Mend `(3, 2)`, which the separator splits when it is not in quotes."""
    cells: list[str] = []
    for cell in record:
        closes = cell.rstrip().endswith((")", "]")) and not cell.startswith(("(", "["))
        if closes and cells and _OPEN_PAIR.match(cells[-1]) and is_payoff(cell.strip()):
            opened = cells[-1].rstrip()
            if not opened.endswith((")", "]")):
                cells[-1] = f"{opened.rstrip(',;')}{';' if separator == ';' else ','} {cell}"
                continue
        cells.append(cell)
    return cells


def _guarded(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    runs = not isinstance(cell, Number) and _FORMULA.match(cell)
    return f"'{cell}" if runs and not re.fullmatch(r"-[\d.]+", cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def save(rows: Iterable[Sequence[str]], path: Path, separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        writer.writerows(map(_guarded, row) for row in rows)
