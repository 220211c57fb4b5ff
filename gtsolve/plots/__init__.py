"""Pictures of results. Each function returns a matplotlib figure, which `save` writes to a file."""

from gtsolve.plots.figures import save
from gtsolve.plots.matrix_game import plot_analysis

__all__ = ["plot_analysis", "save"]
