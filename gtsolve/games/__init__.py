"""What a game is: stage games, stochastic games, simulators and policies."""

from gtsolve.games.board import Board
from gtsolve.games.dynamics import END, Dynamics
from gtsolve.games.environment import Environment, Simulator
from gtsolve.games.policy import Policy
from gtsolve.games.stage import StageGame
from gtsolve.games.stochastic import StochasticGame, as_stochastic
from gtsolve.games.transitions import Transition, Transitions

__all__ = [
    "END",
    "Board",
    "Dynamics",
    "Environment",
    "Policy",
    "Simulator",
    "StageGame",
    "StochasticGame",
    "Transition",
    "Transitions",
    "as_stochastic",
]
