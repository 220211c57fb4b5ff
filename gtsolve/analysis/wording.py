"""Exact numbers and strategies as they read best in a report."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from gtsolve import text
from gtsolve.games import StageGame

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
    support = [(_name(label), chance) for label, chance in zip(labels, strategy) if chance]
    if len(support) == 1:
        return support[0][0]
    return listing([f"{number(chance)} {label}" for label, chance in support], " + ")


def _name(label: object) -> str:
    """A label that could be taken for a probability goes in brackets."""
    shown = text.show(label)
    return f"[{shown}]" if shown[:1].isdigit() or shown[:1] in "+-." else shown


def listing(items: Sequence[str], separator: str = ", ") -> str:
    if len(items) > _MOST_ACTIONS:
        items = [*items[:_MOST_ACTIONS], f"{len(items) - _MOST_ACTIONS:,} more"]
    return separator.join(items)


def outcome(game: StageGame, profile: Sequence[int]) -> str:
    """Such as "(Heads, Tails)"."""
    return f"({', '.join(text.show(labels[a]) for labels, a in zip(game.actions, profile))})"
