"""Matrix games in exact arithmetic: all equilibria, dominance, security levels and efficiency."""

from gtsolve.analysis.dominance import Dominance, iterated_dominance
from gtsolve.analysis.found import Component, Equilibria
from gtsolve.analysis.kinds import Kind, kind
from gtsolve.analysis.nash import equilibria, pure_equilibria
from gtsolve.analysis.pareto import pareto_optimal
from gtsolve.analysis.replies import best_responses, regrets
from gtsolve.analysis.report import Analysis, analyse
from gtsolve.analysis.security import security_levels

__all__ = [
    "Analysis",
    "Component",
    "Dominance",
    "Equilibria",
    "Kind",
    "analyse",
    "best_responses",
    "equilibria",
    "iterated_dominance",
    "kind",
    "pareto_optimal",
    "pure_equilibria",
    "regrets",
    "security_levels",
]
