"""What a study is to run: each learner under each combination of settings."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from gtsolve.errors import InputError
from gtsolve.experiments import metrics as metric_rules
from gtsolve.games import StageGame, StochasticGame, Transitions
from gtsolve.learning import Agent

TRAINING_SETTINGS = ("discount", "episode_length", "random_starts")
STOPS = ("episodes", "until_stable")


@dataclass
class Variant:
    """A learner with one combination of settings."""

    learner: str
    point: dict[str, Any]
    """The label of each value from the grid that applies to this learner."""
    agents: Agent | list[Agent]
    settings: dict[str, Any]
    """Those that belong to the run, not to its agents."""
    gap: metric_rules.ValueGap | None = field(default=None, repr=False)

    @property
    def each_agent(self) -> list[Agent]:
        return self.agents if isinstance(self.agents, list) else [self.agents]

    @property
    def is_compiled(self) -> bool:
        return all(
            agent.solver.is_compiled and not (agent.observe or callable(agent.policy))
            for agent in self.each_agent
        )


@dataclass
class Design:
    """All that a worker needs, but for the seeds."""

    environment: Any
    variants: list[Variant]
    steps: int
    records: int
    metrics: metric_rules.Chosen

    @property
    def is_compiled(self) -> bool:
        """Whether a run calls no Python of the user's, which would hold the GIL or share state."""
        return (
            has_model(self.environment)
            and all(variant.is_compiled for variant in self.variants)
            and not any(map(callable, self.metrics.values()))
        )


def has_model(environment: Any) -> bool:
    return isinstance(environment, StageGame | StochasticGame)


def fresh(environment: Any) -> Any:
    """The environment for one run. A simulator has state, so each run gets its own."""
    if has_model(environment) or isinstance(environment, Transitions):
        return environment
    if isinstance(environment, type) or (
        callable(environment) and not hasattr(environment, "step")
    ):
        return environment()
    return copied(environment, "the simulator", "Pass a function that builds it.")


def copied(thing: Any, name: str, advice: str = "Call it from a plain function.") -> Any:
    """An object of the user's may keep state, which must not pass from one run to another."""
    try:
        return deepcopy(thing)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Each run needs its own copy of {name}, but copying fails ({error}). {advice}"
        ) from None
