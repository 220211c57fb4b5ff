"""Pictures of results. Each plot is a matplotlib figure, which `save` writes to a file."""

from gtsolve.plots.board import plot_policy
from gtsolve.plots.figures import save
from gtsolve.plots.matrix_game import plot_analysis
from gtsolve.plots.replays import replay, save_replay
from gtsolve.plots.training import Strategies, plot_probabilities, plot_simplex

__all__ = [
    "Strategies",
    "plot_analysis",
    "plot_policy",
    "plot_probabilities",
    "plot_simplex",
    "replay",
    "save",
    "save_replay",
]
