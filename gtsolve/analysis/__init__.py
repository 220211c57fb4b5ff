"""Matrix games in exact arithmetic: all equilibria, dominance, security levels and efficiency."""

from gtsolve.analysis.found import Component, Equilibria
from gtsolve.analysis.nash import equilibria, pure_equilibria

__all__ = ["Component", "Equilibria", "equilibria", "pure_equilibria"]
