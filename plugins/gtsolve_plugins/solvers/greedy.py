"""The best of one's own actions, which in the learner makes Watkins's Q-learning."""

from dataclasses import dataclass

import gtsolve as gt


@dataclass(frozen=True)
class Greedy(gt.Solver):
    """Plays an action of highest payoff. On its own, it answers uniform play by the others."""

    name = "greedy"
    aliases = ("q-learning",)
    view = gt.View.OWN
    concept = gt.Concept.BEST_ACTION
    reusable = True
    learning_rate = gt.Schedule.decay(1, power=0.5)
    exploration = 0.2

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        q = stage.payoffs[0]
        best, ties = q[0], 0
        for payoff in q:
            best = max(best, payoff)
        for payoff in q:
            ties += payoff == best
        for action in range(len(q)):
            stage.strategy[action] = (q[action] == best) / ties


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Greedy()]
