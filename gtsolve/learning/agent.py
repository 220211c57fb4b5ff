"""How one player learns."""

from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.learning.knowledge import Knowledge
from gtsolve.solving import Schedule, SolverLike, View, lookup

Observe = Callable[[Any, int], Hashable]


class Agent:
    """A solver with the settings of its learning. It is never changed by a run.

    Parameters
    ----------
    solver: a name, a `Solver` or a plain function. `options` are passed on to it.
    learning_rate, exploration: a constant or a `Schedule`; by default the solver's own.
        `exploration` is the chance of a uniformly random action.
    initial_q: a number, or an array that broadcasts to the shape of `run.q[player]`.
        With one more axis in front, it has such an array for each player.
    policy: the strategies to start from, in any form that `Agent.fixed` takes.
    observe: `observe(state, player)` gives what the agent sees of a state, as a hashable value.
        The agent then keeps a row for each observation, instead of each state.
        It must depend on its arguments alone.
    frozen: it neither learns nor explores.
    knowledge: what it has already learned. `Run.agent` fills this in.
    """

    def __init__(
        self,
        solver: SolverLike,
        *,
        learning_rate: float | Schedule | None = None,
        exploration: float | Schedule | None = None,
        initial_q: Any = 0.0,
        policy: Any = None,
        observe: Observe | None = None,
        frozen: bool = False,
        knowledge: Knowledge | None = None,
        **options: Any,
    ) -> None:
        self.solver = lookup.solver(solver, **options)
        chance = self.solver.exploration if exploration is None else exploration
        self.learning_rate = (
            None if learning_rate is None else Schedule.of(learning_rate, "learning_rate")
        )
        self.exploration = Schedule.of(chance, "exploration")
        # NaN marks the illegal actions in `run.q`, which may well be passed back in.
        is_table = (
            isinstance(initial_q, np.ndarray) and initial_q.dtype.kind == "f" and initial_q.ndim
        )
        self.initial_q = initial_q.copy() if is_table else inputs.numbers(initial_q, "initial_q")
        if observe is not None and not callable(observe):
            raise InputError(f"observe must be a function of (state, player), not {observe!r}.")
        if knowledge and (knowledge.solver, knowledge.view) != (self.solver.name, self.solver.view):
            raise InputError(
                f"{self.solver.name} cannot take over what {knowledge.solver} learned. "
                "Pass the run's Q as initial_q instead."
            )
        if not isinstance(frozen, bool | np.bool_):
            raise InputError(f"frozen must be true or false, not {frozen!r}.")
        self.policy, self.observe, self.frozen, self.knowledge = policy, observe, frozen, knowledge

    @classmethod
    def fixed(cls, policy: Any, **settings: Any) -> Self:
        """An agent that plays `policy` without exploring, and learns its values by TD(0).

        `policy` is a `Policy`, an array of shape (states, actions), one strategy or one action's
        label for all states, a dict by state, or a script: a function of `(state, player)`.
        A dict or a script gives a label, a strategy, or a dict of probabilities by label.
        A script is asked once for each state, so it randomises by giving probabilities.
        """
        return cls("gtsolve/fixed", policy=policy, **settings)

    @classmethod
    def of(cls, given: "Agent | SolverLike") -> "Agent":
        return given if isinstance(given, Agent) else cls(given)

    def replace(self, **changes: Any) -> Self:
        """A copy with other settings or solver options, such as `frozen=True`."""
        return type(self)(**(vars(self) | changes))

    @property
    def is_fixed(self) -> bool:
        """Whether it only learns the value of the policy that it is given."""
        return self.solver.view == View.STATE

    def suited_to(self, persistence: float) -> Self:
        """With the solver's learning rate filled in, if it was left open.

        `persistence` is the discount times the chance that a step does not end the game. Q takes
        about 1 / (1 - persistence) full updates to forget where it began, so the decay that suits
        0.9 is slowed about in proportion. At 1, nothing is known of how long that takes.
        """
        if self.learning_rate is not None:
            return self
        factor = 1 if persistence >= 1 else max(1, round(0.2 / (1 - persistence) - 1, 6))
        rate = Schedule.of(self.solver.learning_rate, "learning_rate")
        return self.replace(learning_rate=rate.slowed(factor))

    def __repr__(self) -> str:
        trained = "" if self.knowledge is None else f", after {self.knowledge.steps:,} steps"
        settings = (
            f"learning_rate={self.learning_rate or 'default'}, exploration={self.exploration}"
        )
        return f"Agent({self.solver.name}, {'frozen' if self.frozen else settings}{trained})"
