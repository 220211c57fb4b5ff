"""From the learners, grid and seeds that a user gives to the variants and seeds of a study."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from inspect import signature
from itertools import product
from math import prod
from operator import length_hint
from typing import Any

import numpy as np

from gtsolve.errors import InputError, unknown
from gtsolve.experiments.design import STOPS, TRAINING_SETTINGS, Variant
from gtsolve.experiments.outline import require_room
from gtsolve.experiments.values import name_of
from gtsolve.games import inputs
from gtsolve.learning import Agent
from gtsolve.limits import require_memory
from gtsolve.solving import Schedule

_AGENT_SETTINGS = ("learning_rate", "exploration", "initial_q", "policy", "observe", "frozen")
_STUDY_SETTINGS = ("seeds", "steps", "metrics", "records", "workers")
_BYTES_PER_VARIANT = 4096


def seeds_of(given: Any, records: int, metrics: int) -> list[int]:
    """From their number, or the seeds themselves."""
    if isinstance(given, str) or not np.iterable(given):
        given = range(inputs.whole_number(given, "seeds"))
    require_room(_length(given, "seeds"), records, metrics)
    seeds = [inputs.whole_number(seed, "A seed", 0) for seed in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError("Give at least one seed, and none twice.")
    return seeds


def _length(values: Iterable[Any], name: str) -> int:
    """As far as it is known without listing them."""
    try:
        return length_hint(values)
    except OverflowError:
        raise InputError(f"There are too many {name} to count.") from None


class Sweep:
    """Learners and a grid, whose number of combinations is known before they are listed.

    A solver's option goes to the agents that have it, and multiplies only their learners.
    """

    def __init__(self, learners: Any, grid: Any, settings: dict[str, Any]) -> None:
        self._learners, self._axes, self._settings = _named(learners), _axes(grid), settings
        if twice := self._axes.keys() & settings.keys():
            raise InputError(f"{twice.pop()} is given both as a setting and in the grid.")
        takes = list(map(_takes, self._learners.values()))
        known = dict.fromkeys(name for each in takes for name in each)
        for name in (*self._axes, *settings):
            if name not in known:
                others = () if name in self._axes else _STUDY_SETTINGS
                raise unknown("setting", name, [*known, *others])
        self.size = sum(
            prod(len(values) for name, values in self._axes.items() if name in each)
            for each in takes
        )
        _require_room_for(self.size)

    def variants(self) -> list[Variant]:
        return [
            variant
            for learner, agents in self._learners.items()
            for variant in _variants_of(learner, agents, self._axes, self._settings)
        ]


def _require_room_for(combinations: int) -> None:
    require_memory(_BYTES_PER_VARIANT * combinations, f"A grid of {combinations:,} combinations")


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
        _require_room_for(_length(given, f"values of {name}"))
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
