"""Rates that change as learning goes on."""

import math
from enum import IntEnum
from functools import partial
from numbers import Real
from typing import Any, Literal, Self

from gtsolve.errors import InputError, unknown
from gtsolve.native import Struct, inlined

By = Literal["step", "visits", "state-visits"]
_CLOCKS = ("step", "visits", "state-visits")
_STEP, _VISITS, _STATE_VISITS = range(3)


class _Shape(IntEnum):
    CONSTANT = 0
    DECAY = 1
    EXPONENTIAL = 2
    LINEAR = 3


class Schedule(Struct):
    """A rate that goes from `start` towards `end` as a count n rises from 0.

    `by` says what n counts: the agent's steps, or earlier `"visits"`, or `"state-visits"`. Visits
    are to the entry of Q for a learning rate, and to the state for anything else.

    >>> Schedule.decay(1, scale=4)(4)    # 4 / (4 + n)
    0.5
    """

    shape: int
    clock: int
    start: float
    end: float
    scale: float
    power: float

    def __init__(self, *unnamed: Any, **fields: Any) -> None:
        if unnamed or "clock" not in fields:
            raise InputError("Make a Schedule with its constant, decay, exponential or linear.")
        super().__init__(**fields)

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls._make("constant", value, value, 1, 1, "step", value=value)

    @classmethod
    def decay(
        cls, start: float, scale: float = 1, power: float = 1, end: float = 0, by: By = "visits"
    ) -> Self:
        """`end + (start - end) / (1 + n / scale) ** power`. `decay(1)` averages all samples."""
        given = {"start": start, "scale": scale, "power": power, "end": end, "by": by}
        return cls._make("decay", start, end, scale, power, by, **given)

    @classmethod
    def exponential(cls, start: float, factor: float, end: float = 0, by: By = "step") -> Self:
        """`end + (start - end) * factor ** n`."""
        if not (isinstance(factor, Real) and 0 < factor < 1):
            raise InputError(f"A schedule's factor must lie between 0 and 1, not {factor!r}.")
        given = {"start": start, "factor": factor, "end": end, "by": by}
        return cls._make("exponential", start, end, -1 / math.log(factor), 1, by, **given)

    @classmethod
    def linear(cls, start: float, end: float, steps: float, by: By = "step") -> Self:
        """A straight line that reaches `end` at n = `steps` and stays there."""
        given = {"start": start, "end": end, "steps": steps, "by": by}
        return cls._make("linear", start, end, steps, 1, by, **given)

    @classmethod
    def of(cls, rate: "float | Schedule", name: str, most: float = 1) -> "Schedule":
        """A constant or a schedule as a schedule that stays between 0 and `most`."""
        if not isinstance(rate, Real | Schedule) or isinstance(rate, bool):
            raise InputError(f"{name} must be a number or a Schedule, not {rate!r}.")
        ends = (rate.start, rate.end) if isinstance(rate, Schedule) else (float(rate),)
        if not all(0 <= each <= most for each in ends):
            raise InputError(f"{name} must stay between 0 and {most:g}, not {rate!r}.")
        return rate if isinstance(rate, Schedule) else cls.constant(ends[0])

    @classmethod
    def _make(
        cls,
        kind: str,
        start: float,
        end: float,
        scale: float,
        power: float,
        by: str,
        /,
        **given: Any,
    ) -> Self:
        numbers = (start, end, scale, power)
        if (
            not all(isinstance(each, Real) and 0 <= each < math.inf for each in numbers)
            or not scale
        ):
            raise InputError(f"A schedule needs finite, positive numbers, not {given}.")
        if by not in _CLOCKS:
            raise unknown("count for a schedule:", by, _CLOCKS)
        shape, clock = _Shape[kind.upper()], _CLOCKS.index(by)
        schedule = cls(shape=shape, clock=clock, start=start, end=end, scale=scale, power=power)
        vars(schedule)["_recipe"] = (kind, given)
        return schedule

    @property
    def recipe(self) -> tuple[str, dict[str, Any]]:
        """The name of the method that made this schedule, and its arguments."""
        return vars(self)["_recipe"]

    def slowed(self, factor: float) -> "Schedule":
        """A decay that takes `factor` times as long. Any other schedule stays as it is."""
        kind, given = self.recipe
        if kind != "decay" or factor == 1:
            return self
        return Schedule.decay(self.start, self.scale * factor, self.power, self.end, given["by"])

    def __call__(self, count: int) -> float:
        return scheduled(self, count, count, count)

    def __reduce__(self) -> tuple[Any, ...]:
        kind, given = self.recipe
        return partial(getattr(Schedule, kind), **given), ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self.recipe == other.recipe

    def __hash__(self) -> int:
        return hash((self.shape, self.start, self.scale))

    def __repr__(self) -> str:
        kind, given = self.recipe
        return f"Schedule.{kind}({', '.join(f'{key}={value!r}' for key, value in given.items())})"


@inlined
def scheduled(schedule: Schedule, steps: int, visits: int, state_visits: int) -> float:
    """The schedule's value after so many steps and visits."""
    if schedule.shape == _Shape.CONSTANT:
        return schedule.start
    count = steps if schedule.clock == _STEP else visits
    if schedule.clock == _STATE_VISITS:
        count = state_visits
    if schedule.shape == _Shape.EXPONENTIAL:
        left = math.exp(-count / schedule.scale)
    elif schedule.shape == _Shape.LINEAR:
        left = max(0.0, 1 - count / schedule.scale)
    else:
        left = schedule.scale / (schedule.scale + count)
        if schedule.power != 1:  # a general power costs as much as the rest of a learning step
            left = math.sqrt(left) if schedule.power == 0.5 else left**schedule.power
    return schedule.end + (schedule.start - schedule.end) * left


@inlined
def falls_with_steps(schedule: Schedule) -> bool:
    return schedule.clock == _STEP and schedule.start > schedule.end
