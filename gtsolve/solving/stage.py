"""What a solver sees: one state's game, through the solver's view."""

from enum import IntEnum

import numpy as np

from gtsolve.games import StageGame
from gtsolve.native import Floats, Ints, Matrix, Struct, inlined


class View(IntEnum):
    """How a state is shown to a solver. In all but FULL, the solver's own player is player 0."""

    STATE = 0
    """One payoff, the state's value, whatever is played."""
    OWN = 1
    """A game of one player: my payoff for each of my actions."""
    JOINT = 2
    """A game of me against all the others pooled into one player, with my payoffs only."""
    FULL = 3
    """The game as it is, with every player's payoffs."""


class Concept(IntEnum):
    """What a solver claims of each answer. The core checks the claim."""

    NONE = 0
    BEST_ACTION = 1
    """In the OWN view: no action pays more."""
    SECURITY = 2
    """In the JOINT view: a saddle point, with the others minimising my payoff."""
    NASH = 3
    CORRELATED = 4
    COARSE = 5
    """A coarse correlated equilibrium."""


class Stage(Struct):
    """One state's game, and room for the answer. Only legal actions appear in it.

    The arrays that a solver writes hold its last answer for this state, at first uniform play.
    """

    payoffs: Matrix
    """By player and cell, where cells are the joint actions in C order."""
    actions: Ints
    """The number of actions of each player."""
    player: int
    """Whom the solver plays for. It is 0 unless the view is FULL and the player solves alone."""

    strategies: Matrix
    """To write: by player and action. Rows are padded with zeros to one length."""
    strategy: Floats
    """To write: the row of `strategies` for `player`, without the padding."""
    joint: Floats
    """To write in place of `strategies`, under a correlated concept: a probability by cell."""
    values: Floats
    """To write, unless the solver has a concept or the FULL view: the state's worth, at 0."""
    memory: Floats
    """The solver's own numbers for this state, zero at first. See `Solver.memory_size`."""
    rate_factor: float
    """To write, if wanted: scales the learning rate of this state's next update."""

    count: int
    """How often this state has been played. At 0, the solver is asked for its first answer."""
    played: int
    """The cell that was just played, or -1 if none was."""
    visits: Ints
    """How often each cell has been played."""
    step: int
    """How many steps the agent has learned from, in all states."""
    draw: float
    """A uniform random number in [0, 1) from the run's seed."""

    @property
    def game(self) -> StageGame:
        """In plain Python and the FULL view: the stage as a game with the user's labels."""
        raise AttributeError("Only a solver in plain Python can ask for stage.game.")


class SolverStage(
    Stage, writable=("strategies", "strategy", "joint", "values", "memory", "rate_factor")
):
    """The same memory as a kernel sees it, so that no mistake there can mislead the check."""


@inlined
def play_pure(stage: Stage, player: int, action: int) -> None:
    """Answer that `player` takes `action` for certain."""
    if not 0 <= player < len(stage.actions):
        raise IndexError("play_pure was given a player who is not in the stage.")
    for each in range(stage.actions[player]):
        stage.strategies[player, each] = each == action


@inlined
def give_up(stage: Stage) -> None:
    """Answer nothing, so that the solver's `recover` or its fallback is asked."""
    stage.strategies[0, 0] = np.nan
    if len(stage.joint):
        stage.joint[0] = np.nan
