"""The shape of a study's results, which is known before any run is played."""

from dataclasses import dataclass
from typing import Any

from gtsolve.limits import require_memory
from gtsolve.text import count

RECORD_FIELDS = ("learner", "seed", "step")
"""The columns that a table has beside those of the grid and of the metrics."""
SUMMARY_FIELDS = ("metric", "mean", "low", "high", "runs", "failed", "missing")

_BYTES_PER_RUN, _BYTES_PER_NUMBER = 1024, 8


@dataclass
class Outline:
    """What a study consists of, in words and numbers that can be stored."""

    title: str
    steps: int
    records: int
    metrics: dict[str, str | None]
    """By the name shown, the built-in metric, or None for a function."""
    variants: list[dict[str, Any]]
    """Each has its "learner", its "point" in the grid, and all its "agents" and "settings"."""
    digests: dict[str, str]
    """Two studies have the same settings if these agree."""


def require_room(runs: int, records: int, metrics: int) -> None:
    """Refuse a study whose results cannot be held."""
    size = runs * (_BYTES_PER_RUN + _BYTES_PER_NUMBER * records * (metrics + 1))
    require_memory(size, f"A study of {count(runs, 'run')} with {count(records, 'record')} each")
