"""What a study is to run: each learner under each combination of settings."""

from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from inspect import signature
from itertools import product
from math import prod
from typing import Any

import numpy as np

from gtsolve.errors import InputError, unknown
from gtsolve.experiments import metrics as metric_rules
from gtsolve.experiments.values import name_of
from gtsolve.games import StageGame, StochasticGame, Transitions
from gtsolve.learning import Agent
from gtsolve.limits import require_memory
from gtsolve.solving import Schedule

TRAINING_SETTINGS = ("discount", "episode_length", "random_starts")
STOPS = ("episodes", "until_stable")
_AGENT_SETTINGS = ("learning_rate", "exploration", "initial_q", "policy", "observe", "frozen")
_BYTES_PER_VARIANT = 4096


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


def variants(learners: Any, grid: Any, settings: dict[str, Any]) -> list[Variant]:
    """A solver's option goes to the agents that have it, and multiplies only their learners."""
    named, axes = _named(learners), _axes(grid)
    if twice := axes.keys() & settings.keys():
        raise InputError(f"{twice.pop()} is given both as a setting and in the grid.")
    known = [name for agents in named.values() for name in _takes(agents)]
    for name in (*axes, *settings):
        if name not in known:
            raise unknown("setting", name, dict.fromkeys([*known, "seeds", "steps"]))
    size = len(named) * prod(map(len, axes.values()))
    require_memory(_BYTES_PER_VARIANT * size, f"A grid of {size:,} combinations")
    return [each for pair in named.items() for each in _variants_of(*pair, axes, settings)]


def _variants_of(
    learner: str, agents: Any, axes: dict[str, dict[Any, Any]], fixed: dict[str, Any]
) -> Iterator[Variant]:
    names = [name for name in axes if name in _takes(agents)]
    for labels in product(*(axes[name] for name in names)):
        point = dict(zip(names, labels))
        settings = fixed | {name: axes[name][label] for name, label in point.items()}
        of_run = {name: settings[name] for name in (*TRAINING_SETTINGS, *STOPS) if name in settings}
        if isinstance(agents, list):
            yield Variant(learner, point, [_set(agent, settings) for agent in agents], of_run)
        else:
            yield Variant(learner, point, _set(agents, settings), of_run)


def _set(agent: Agent, settings: dict[str, Any]) -> Agent:
    return agent.replace(**{name: settings[name] for name in _own(agent) if name in settings})


def _own(agent: Agent) -> list[str]:
    """A fixed opponent is the yardstick, which a sweep of exploration must leave as it is."""
    kept = ("exploration", "policy") if agent.is_fixed else ()
    return [name for name in (*_AGENT_SETTINGS, *agent.solver.options) if name not in kept]


def _takes(agents: Agent | list[Agent]) -> list[str]:
    each = agents if isinstance(agents, list) else [agents]
    return [*TRAINING_SETTINGS, *STOPS, *(name for agent in each for name in _own(agent))]


def _named(learners: Any) -> dict[str, Agent | list[Agent]]:
    if isinstance(learners, Mapping):
        names, given = list(map(str, learners)), list(learners.values())
    else:
        given = list(learners) if isinstance(learners, list | tuple | Iterator) else [learners]
        names = list(map(_learner_name, given))
    if not given:
        raise InputError("There are no learners to compare.")
    return {
        name: list(map(Agent.of, each)) if isinstance(each, list | tuple) else Agent.of(each)
        for name, each in zip(_numbered(names), given)
    }


def _learner_name(learner: Any) -> str:
    if isinstance(learner, list | tuple):
        return " vs ".join(map(_learner_name, learner))
    return learner if isinstance(learner, str) else Agent.of(learner).solver.name


def _axes(grid: Any) -> dict[str, dict[Any, Any]]:
    """For each setting, its values by label."""
    if not isinstance(grid, Mapping):
        raise InputError(f"grid must be a dict of lists, as in {{'ratio': [2, 4]}}, not {grid!r}.")
    axes = {}
    for name, given in grid.items():
        if isinstance(given, str) or not np.iterable(given) or not (values := [*given]):
            raise InputError(f"The grid needs a list of values for {name}, not {given!r}.")
        labels = _numbered(list(map(_label, values)))
        axes[name] = dict(zip(labels, given.values() if isinstance(given, Mapping) else values))
    return axes


def _label(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, Schedule):
        return _as_typed(value)
    # A default repr holds an address, which would differ in the next process.
    return name_of(value) if " at 0x" in repr(value) else " ".join(repr(value).split())


def _as_typed(schedule: Schedule) -> str:
    """Without the arguments that have their defaults, such as "decay(start=1,scale=4)"."""
    kind, given = schedule.recipe
    usual = signature(getattr(Schedule, kind)).parameters
    typed = (f"{name}={value!r}" for name, value in given.items() if value != usual[name].default)
    return f"{kind}({','.join(typed)})"


def _numbered(labels: list[Any]) -> list[Any]:
    """The labels, with a number after each of those that are alike."""
    totals, seen, distinct = Counter(labels), Counter[Any](), []
    for label in labels:
        seen[label] += 1
        distinct.append(f"{label} #{seen[label]}" if totals[label] > 1 else label)
    return _numbered(distinct) if len(set(distinct)) < len(distinct) else distinct
