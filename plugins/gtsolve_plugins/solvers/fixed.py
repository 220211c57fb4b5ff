"""Agents that keep their strategy. What they learn is its value, by TD(0)."""

from dataclasses import dataclass

import gtsolve as gt


@dataclass(frozen=True)
class Fixed(gt.Solver):
    """Plays the policy that its agent is given, and learns the states' values by TD(0)."""

    name = "fixed"
    aliases = ("td",)
    view = gt.View.STATE
    exploration = 0.0

    @gt.compiled
    def update(self, stage: gt.Stage) -> None:
        stage.values[0] = stage.payoffs[0, 0]


@dataclass(frozen=True)
class Random(Fixed):
    """Plays a legal action uniformly at random."""

    name = "random"
    aliases = ()  # type: ignore[assignment]


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [Fixed(), Random()]
