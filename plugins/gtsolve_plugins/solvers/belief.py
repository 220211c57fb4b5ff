"""Belief-based learning: fictitious play, and Claus and Boutilier's joint-action learner."""

from dataclasses import dataclass

import gtsolve as gt
from gtsolve.native import window
from gtsolve.solving import play_pure
from gtsolve_plugins.solvers.adaptive import Iterative, best_action


@dataclass(frozen=True)
class Belief(Iterative):
    """Plays a best response to how often the others have played each joint action.

    Its result is how often it has chosen each action. On its own that is fictitious play, run
    until the regret is within `tolerance` of the payoff range, for at most `iterations` rounds.
    """

    name = "belief"
    aliases = ("jal", "fictitious-play")
    view = gt.View.JOINT
    averaged = True
    # Beliefs count the others' exploring too, so it has to fade.
    exploration = gt.Schedule.decay(1, scale=10, power=0.5)

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return sum(actions)

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        mine, theirs = stage.actions[0], stage.actions[1]
        q = window(stage.payoffs, 0, (mine, theirs))
        expected, seen = window(stage.memory, 0, (mine,)), window(stage.memory, mine, (theirs,))
        if stage.played >= 0:
            seen[stage.played % theirs] += 1
        # One imagined play, shared among the joint actions, stands for a uniform prior.
        prior, plays = 1 / theirs, 1.0
        for count in seen:
            plays += count
        for action in range(mine):
            total = 0.0
            for other in range(theirs):
                total += (seen[other] + prior) * q[action, other]
            expected[action] = total / plays
        best = best_action(expected, stage.draw)
        play_pure(stage, 0, best)
        stage.values[0] = expected[best]


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Belief()]
