"""Exact numbers and strategies as they read best in a report."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from gtsolve import text

_LONGEST = 10**6  # a denominator beyond this says less to a reader than a decimal does
_MOST_ACTIONS = 12


def payoff(value: Fraction | float) -> str:
    """A short decimal or fraction as it is, and any other number rounded, behind a "~"."""
    rounded = text.show(float(value))
    if isinstance(value, Fraction):
        if value.denominator > 1 and Fraction(rounded) == value:
            return rounded
        if value.denominator < _LONGEST:
            return str(value)
    return f"~{rounded}"


def chance(value: Fraction | float) -> str:
    """As a payoff, but 1/4 rather than 0.25."""
    return str(value) if isinstance(value, Fraction) and value.denominator <= 10 else payoff(value)


def mixture(labels: Iterable[object], strategy: Iterable[Fraction | float]) -> str:
    """Such as "Heads" or "1/3 Heads + 2/3 Tails"."""
    support = [(label, share) for label, share in zip(labels, strategy) if share]
    if len(support) == 1:
        return text.show(support[0][0])
    return listing([f"{chance(share)} {name(label)}" for label, share in support], " + ")


def name(label: object) -> str:
    """A label that could be taken for a probability or a payoff goes in brackets."""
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
