"""The maximum-entropy equilibrium of a zero-sum game (Ortiz, Schapire and Kakade, 2007)."""

from dataclasses import dataclass
from math import prod
from typing import Any

from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.native import Floats, Matrix, helper, inlined, window
from gtsolve.numerics.objectives import TIE
from gtsolve.solving import give_up
from gtsolve_plugins.solvers.max_entropy.centre import spread_out
from gtsolve_plugins.solvers.max_entropy.face import interior_point, optimal_face

_MOST_CELLS, _MOST_ACTIONS = 40_000, 400
_TOLERANCES = (TIE, 1e-24)  # the second is for gaps so close to a tie that they upset the first


@dataclass(frozen=True)
class MaxEntropy(gt.Solver):
    """Each player's most evenly spread optimal strategy in a zero-sum game.

    It is unique. It plays every action that any equilibrium plays, and copies of an action share
    their weight equally. Payoffs within 1e-11 of the range count as equal.

    The simplex method finds the set of a player's optimal strategies, and Newton's method the most
    spread of them, both in 32 digits. Should that fail, `maximin` answers, and `Solution.solver`
    says so. A game is refused if it has over 40,000 joint actions, or over 400 for one player.
    """

    name = "max-entropy"
    view = gt.View.JOINT
    concept = gt.Concept.SECURITY
    players = 2
    zero_sum_only = True
    fallback = "gtsolve/maximin"

    def memory_size(self, actions: tuple[int, ...]) -> int:
        if prod(actions) > _MOST_CELLS or max(actions) > _MOST_ACTIONS:
            raise gt.InputError(
                f"A {actions[0]}x{actions[1]} game is too large for max-entropy, which takes "
                f"{_MOST_CELLS:,} joint actions and {_MOST_ACTIONS} for one player. Use maximin."
            )
        return 0

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        payoffs = window(stage.payoffs, 0, (stage.actions[0], stage.actions[1]))
        for player in range(2):
            strategy = window(stage.strategies[player], 0, (stage.actions[player],))
            if not _play(payoffs, player, strategy):
                give_up(stage)
                return


@helper
def _play(payoffs: Matrix, player: int, strategy: Floats) -> bool:
    for tolerance in _TOLERANCES:
        is_found, face = optimal_face(payoffs, player, tolerance)
        if is_found:
            is_found, face, point = interior_point(face, tolerance)
            if is_found and spread_out(face, point, len(strategy)):
                _normalise(point, strategy)
                return True
    return False


@inlined
def _normalise(weights: NDArray[Any], strategy: Floats) -> None:
    total = 0.0
    for action in range(len(strategy)):
        total += float(weights[action])
    for action in range(len(strategy)):
        strategy[action] = float(weights[action]) / total


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [MaxEntropy()]
