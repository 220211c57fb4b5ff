"""Results as text, for a terminal and for a notebook. Users' labels stay plain text in both."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from typing import Any

import numpy as np


def show(value: object) -> str:
    """A label or a number on one line, with control characters spelled out."""
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:.6g}"
    text = str(value)
    return text if text.isprintable() else "".join(_spell(character) for character in text)


def _spell(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def denoised(values: Iterable[Any], largest: float) -> list[Any]:
    """`values`, with 0 for each float that is mere rounding beside `largest`."""
    noise = 1e-15 * largest
    return [0.0 if isinstance(each, float) and abs(each) < noise else each for each in values]


def count(number: int, noun: str) -> str:
    """Such as "1 state" or "1,444 states"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def mixture(labels: Iterable[object], strategy: Iterable[float | Fraction]) -> str:
    """A mixed strategy by its support, such as "Heads: 0.5, Tails: 0.5"."""
    support = [(label, chance) for label, chance in zip(labels, strategy) if chance > 0]
    if len(support) == 1:
        return show(support[0][0])
    return ", ".join(f"{show(label)}: {show(chance)}" for label, chance in support)


def table(rows: Iterable[Sequence[Any]]) -> str:
    """Rows of equal length in aligned columns."""
    cells = [[show(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths)) for row in cells)
    return "\n".join(line.rstrip() for line in lines)


def html_table(rows: Iterable[Sequence[Any]]) -> str:
    """Rows as an HTML table whose first row is the header."""
    lines = []
    for index, row in enumerate(rows):
        tag = "td" if index else "th"
        cells = "".join(f"<{tag}>{escape(show(value))}</{tag}>" for value in row)
        lines.append(f"<tr>{cells}</tr>")
    # The classes keep a notebook from typesetting a label such as "$5 or $6" as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'


class Printable:
    """A result that prints as a headline above a table."""

    def _headline(self) -> str:
        raise NotImplementedError

    def _rows(self) -> list[Sequence[Any]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{show(self._headline())}\n{table(self._rows())}".rstrip()

    def _repr_html_(self) -> str:
        headline = escape(show(self._headline()))
        return f'<p class="tex2jax_ignore mathjax_ignore">{headline}</p>{html_table(self._rows())}'
