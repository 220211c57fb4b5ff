"""How a game's players and cells appear in each view."""

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Floats, Ints, helper, inlined, window
from gtsolve.solving.regret import stride
from gtsolve.solving.solver import Solver
from gtsolve.solving.stage import Concept, View


def answers_for_all(solver: Solver, zero_sum: bool) -> bool:
    """Whether player 0's answer holds every player's strategy, so that one solve will do."""
    if solver.view == View.FULL:
        return not solver.selfish
    return solver.concept == Concept.SECURITY and zero_sum


def actions_in_view(view: View, player: int, actions: NDArray[np.int64]) -> NDArray[np.int64]:
    """`stage.actions` in each state, from the game's action counts by state and player."""
    if view == View.FULL:
        return actions
    own = actions[:, player]
    return np.stack([own, actions.prod(axis=1) // own] if view == View.JOINT else [own], axis=1)


@inlined
def cell_in_view(view: int, player: int, actions: Ints, played: Ints) -> int:
    """Where the joint action `played` lies in `stage.payoffs`."""
    if view == View.STATE:
        return 0
    cell = 0 if view == View.FULL else played[player]
    if view != View.OWN:
        for other in range(len(actions)):
            if view == View.FULL or other != player:
                cell = cell * actions[other] + played[other]
    return cell


@helper
def write_joint_view(payoffs: Floats, actions: Ints, player: int, out: Floats) -> None:
    """Reorder one player's payoffs by cell, so that its own action comes first."""
    own, after = actions[player], stride(actions, player)
    before = len(payoffs) // (own * after)
    source, target = window(payoffs, 0, (before, own, after)), window(out, 0, (own, before, after))
    for action in range(own):
        for earlier in range(before):
            for later in range(after):
                target[action, earlier, later] = source[earlier, action, later]
