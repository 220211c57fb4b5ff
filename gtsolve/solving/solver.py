"""The contract between a solver and everything that uses one."""

import dataclasses
import inspect
from typing import Any, Self

from gtsolve.errors import InputError
from gtsolve.native import Compiled
from gtsolve.registry import options as option_rules
from gtsolve.solving.schedules import Schedule
from gtsolve.solving.stage import Concept, Stage, View


class Solver:
    """Turns one state's payoffs into strategies.

    Subclass it, set `name` and whichever capabilities differ from those below, and write `update`.
    To take options, make the subclass a frozen dataclass: its fields are the options. A capability
    that depends on an option can be a property, or be a field itself.

    One solver serves a matrix game, a batch, the learner and value iteration. It holds settings
    only; whatever it must remember about a state goes into `stage.memory`.
    """

    name: str = ""
    aliases: tuple[str, ...] = ()
    view: View = View.FULL
    concept: Concept = Concept.NONE
    tolerance: float = 1e-9
    """The most regret that an answer may have, as a share of the player's payoff range."""

    players: int | None = None
    """The number of players that it handles, if not any number."""
    zero_sum_only: bool = False
    requires: tuple[str, ...] = ()
    """The modules that it imports when it runs."""

    reusable: bool = False
    """Any answer that meets the concept will do, so the last one is kept for as long as it does."""
    selfish: bool = False
    """In the FULL view, each player solves for itself (`stage.player`) and plays its own part."""
    fallback: str | None = None
    """The solver, of the same view and concept, that answers where this one fails."""

    approaches: Concept = Concept.NONE
    """For an adaptive solver: NASH or COARSE, which self-play is repeated to reach on its own."""
    iterations: int = 0
    """The most rounds of that self-play."""
    averaged: bool = False
    """Its result is the average of the strategies that it has played, not the last of them."""

    learning_rate: float | Schedule = Schedule.decay(1, scale=5)
    exploration: float | Schedule = Schedule.decay(1, scale=400, end=0.25)
    """These two are what an `Agent` uses unless it is told otherwise. The learning rate should suit
    a discount of 0.9; for a higher one, the agent slows its decay."""

    def update(self, stage: Stage) -> None:
        """Write the answer into `stage`. Raise `SolverError`, or call `give_up`, if there is none.

        Under `@compiled`, `self` has the attributes that are numbers, arrays or schedules.
        """
        raise NotImplementedError(f"{type(self).__name__} has no update method.")

    def recover(self, stage: Stage) -> None:
        """Optionally, a slower and surer `update` in plain Python, for when an answer fails."""

    def memory_size(self, actions: tuple[int, ...]) -> int:
        """The length of `stage.memory` in a state where `stage.actions` are these."""
        return 0

    @property
    def summary(self) -> str:
        return inspect.cleandoc(type(self).__doc__ or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Any]:
        if not dataclasses.is_dataclass(self):
            return {}
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def is_compiled(self) -> bool:
        return isinstance(type(self).update, Compiled)

    def with_options(self, **options: Any) -> Self:
        """A copy with these options, checked against the fields' annotations."""
        if not options:
            return self
        if not self.options:
            raise InputError(f"{self.name} has no options, but was given {', '.join(options)}.")
        options = option_rules.checked(type(self), options, self.name)
        return dataclasses.replace(self, **options)  # type: ignore[type-var]

    def misfit(self, players: int, zero_sum: bool) -> str | None:
        """Why this solver cannot take such a game, if it cannot."""
        if self.players not in (None, players):
            return f"it needs {self.players} players, and the game has {players}"
        if self.zero_sum_only and not zero_sum:
            return "it needs a two-player zero-sum game"
        return None
