"""CSV and TSV files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gtsolve.formats import pages, separators, source, splitting
from gtsolve.formats.sheet import Number, Sheet

_NEEDS_QUOTES = re.compile(r'[",;\t\n]|\d | \d|^[(\[][^)\]]*$')
_FORMULA = re.compile(r"(?!-[\d.]+\Z)'*[=+\-@]")


def load(path: Path, encoding: str | None, separator: str | None) -> Sheet:
    data, separator = separators.settled(source.utf8(path, encoding), separator)
    return Sheet(splitting.rows(data, separator), path.stem, separator)


def _written(cell: str) -> str:
    """Quotes go round whatever could pass for a separator, which is more than `csv` would quote.

    A leading apostrophe keeps a spreadsheet from running a label as a formula.
    """
    if isinstance(cell, Number):
        return cell
    if _FORMULA.match(cell):
        cell = f"'{cell}"
    if _NEEDS_QUOTES.search(cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell


def save(
    head: Iterable[Sequence[str]], path: Path, separator: str, body: Sequence[pages.Column] = ()
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for rows in pages.batches(head, body, _written):
            file.write("\n".join([*map(separator.join, rows), ""]))
