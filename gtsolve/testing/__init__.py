"""Tools for testing a plugin. The checks and `strategies` need Hypothesis."""

from gtsolve.testing.checks import CheckError, check_environment, check_solver

__all__ = ["CheckError", "check_environment", "check_solver"]
