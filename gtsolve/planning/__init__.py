"""Games with a known model: exact grading, equilibria, and ways to build one game from another."""

from gtsolve.planning.grading import Report, evaluate

__all__ = ["Report", "evaluate"]
