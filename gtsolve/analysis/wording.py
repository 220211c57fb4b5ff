"""Exact numbers and strategies as they read best in a report."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from gtsolve import text

_LONGEST = 10**6  # a denominator beyond this says less to a reader than a decimal does
_MOST_ACTIONS = 12


def number(value: Fraction | float) -> str:
    """A short fraction or decimal as it is, and any other rounded, behind a "~"."""
    if isinstance(value, Fraction):
        rounded = text.show(float(value))
        is_decimal = value.denominator > 10 and Fraction(rounded) == value
        if is_decimal:
            return rounded
        if value.denominator < _LONGEST:
            return str(value)
    return f"~{text.show(float(value))}"


def mixture(labels: Iterable[object], strategy: Iterable[Fraction | float]) -> str:
    """Such as "Heads" or "1/3 Heads + 2/3 Tails"."""
    support = [(label, chance) for label, chance in zip(labels, strategy) if chance]
    if len(support) == 1:
        return text.show(support[0][0])
    return listing([f"{number(chance)} {_name(label)}" for label, chance in support], " + ")


def _name(label: object) -> str:
    """A label that could be taken for a probability goes in brackets."""
    shown = text.show(label)
    return f"[{shown}]" if shown[:1].isdigit() or shown[:1] in "+-." else shown


def listing(items: Sequence[object], separator: str = ", ") -> str:
    shown = list(map(text.show, items[:_MOST_ACTIONS]))
    if len(items) > _MOST_ACTIONS:
        shown.append(f"{len(items) - _MOST_ACTIONS:,} more")
    return separator.join(shown)


def outcome(labels: Iterable[object]) -> str:
    """Such as "(Heads, Tails)"."""
    return f"({', '.join(map(text.show, labels))})"
