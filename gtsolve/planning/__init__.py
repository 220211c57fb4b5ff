"""Games with a known model: exact grading, equilibria, and ways to build one game from another."""

from gtsolve.planning.deriving import hold, repeated, teams, unrolled
from gtsolve.planning.estimating import Estimate, estimate
from gtsolve.planning.grading import Report, evaluate
from gtsolve.planning.plans import Plan, solve_stochastic

__all__ = [
    "Estimate",
    "Plan",
    "Report",
    "estimate",
    "evaluate",
    "hold",
    "repeated",
    "solve_stochastic",
    "teams",
    "unrolled",
]
