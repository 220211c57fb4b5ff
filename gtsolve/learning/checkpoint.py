"""All that changes in a run, as nested dicts and lists of numbers, labels and arrays."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import END
from gtsolve.learning.history import Metrics
from gtsolve.learning.learner import Learner
from gtsolve.learning.run import Run
from gtsolve.learning.sources import BatchSource, DiscoveredSource, SimulatorSource, Source
from gtsolve.learning.training import Training
from gtsolve.solving.rows import MIXED
from gtsolve.solving.views import actions_in_view

_COUNTS = ("step", "patience", "last_move", "episode_step", "episodes", "episode_steps")
_SUMS = ("episode_return", "rewards", "returns", "wins")
_STRUCTURE = ("actions", "cell_start", "memory_start")


def capture(run: Run) -> dict[str, Any]:
    """A copy of the run's state. Its settings and its environment are not part of that."""
    training = run.training
    return deepcopy(
        {
            "random": training.rng.bit_generator.state,
            "loop": {name: getattr(training.loop, name) for name in _COUNTS + _SUMS},
            "source": _capture_source(training.source),
            "learners": [_capture_learner(learner) for learner in training.learners],
            "totals": run.recorder.totals,
            "measured": run.recorder.measured,
            "stopped": run.stopped,
            "seconds": run.seconds,
        }
    )


def restore(run: Run, state: dict[str, Any]) -> None:
    """Put a captured state into a run with the same settings, whose training has not begun.

    On a simulator the run then goes on from a new episode. No solver, simulator or `observe`
    function is called, and nothing is taken on trust that compiled code would index with.
    """
    training, loop = run.training, run.training.loop
    training.rng.bit_generator.state = state["random"]
    for name in _COUNTS:
        setattr(loop, name, state["loop"][name])
    for name in _SUMS:
        getattr(loop, name)[:] = state["loop"][name]
    _restore_source(training.source, state["source"])
    if isinstance(training.source, SimulatorSource):
        loop.episode_step, loop.episode_return[:] = 0, 0
    _require(len(state["learners"]) == len(training.learners), "number of agents")
    for learner, stored in zip(training.learners, state["learners"]):
        _restore_learner(learner, stored, loop_watches=loop.patience != 0)
    run.recorder.totals, run.recorder.measured = deepcopy((state["totals"], state["measured"]))
    run.stopped, run.seconds = state["stopped"], state["seconds"]


def reopen(blank: Callable[[], Training], metrics: Metrics, state: dict[str, Any]) -> Run:
    """A copy of a run, for `copy` and `pickle`."""
    run = Run(blank(), metrics)
    restore(run, state)
    return run


def _capture_source(source: Source) -> dict[str, Any]:
    stored: dict[str, Any] = {"state": source.world.state}
    if isinstance(source, DiscoveredSource):
        stored["states"] = source.states
        stored["legal"] = [source.legal[index] for index in range(len(source.states))]
    if isinstance(source, SimulatorSource):
        stored |= {"state": END, "random": source.rng.bit_generator.state}
    if isinstance(source, BatchSource):
        stored |= {"state": END, "position": source.position}
    return stored


def _restore_source(source: Source, stored: dict[str, Any]) -> None:
    if isinstance(source, DiscoveredSource):
        for label, legal in zip(stored["states"], stored["legal"], strict=True):
            _require(all(legal), "legal actions")
            source.admit(label, tuple(map(tuple, legal)))
    if isinstance(source, SimulatorSource):
        source.rng.bit_generator.state = stored["random"]
    if isinstance(source, BatchSource):
        source.position = stored["position"] % len(source.batch)
    _require(END <= stored["state"] < len(source.states), "current state")
    _require(stored["state"] == END or not _terminal(source)[stored["state"]], "current state")
    source.world.state = stored["state"]


def _capture_learner(learner: Learner) -> dict[str, Any]:
    size = learner.table.size
    return {
        "arrays": learner.table.arrays(),
        "legal": [mask[:size] for mask in learner.layout.legal],
        "observations": list(learner.observations) if learner.agent.observe else [],
        "row_of": learner.seat.row_of[: len(learner.source.states)],
        "settled": learner.seat.settled[:size],
        "steps": learner.seat.steps,
        "fallbacks": learner.fallbacks,
    }


def _restore_learner(learner: Learner, stored: dict[str, Any], loop_watches: bool) -> None:
    table, seat, legal = learner.table, learner.seat, stored["legal"]
    shapes = [(len(legal[0]), size) for size in table.shape]
    _require([mask.shape for mask in legal] == shapes, "legal actions")
    _require(all(mask.dtype == bool and mask.any(axis=1).all() for mask in legal), "legal actions")
    learner.reopen(stored["observations"], legal)
    _require(len(learner.observations) == table.size, "number of rows")
    for name, array in table.arrays().items():
        given = stored["arrays"][name]
        _require(given.shape == array.shape, name)
        _require(name not in _STRUCTURE or np.array_equal(given, array), name)
        array[:] = given
    rows, source = table.rows, learner.source
    _require(((rows.pure >= MIXED) & (rows.pure < rows.actions))[: table.size].all(), "strategies")

    seat.row_of = row_of = np.array(stored["row_of"], int)
    _require(row_of.shape == (len(source.states),), "number of states")
    _require(((row_of >= 0) & (row_of < table.size)).all(), "rows")
    needed = actions_in_view(table.solver.view, table.player, source.world.actions[: len(row_of)])
    _require((rows.actions[row_of] == needed)[~_terminal(source)].all(), "legal actions")
    _require(seat.observes or np.array_equal(row_of, range(table.size)), "rows")
    if loop_watches or len(stored["settled"]):
        learner.watch()
        seat.settled[: table.size] = stored["settled"]
    seat.steps, learner.fallbacks = stored["steps"], stored["fallbacks"]


def _terminal(source: Source) -> Any:
    return source.game.terminal if source.game else np.zeros(len(source.states), bool)


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise InputError(f"The stored run does not match this game and these agents in its {what}.")
