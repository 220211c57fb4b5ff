"""Agents as the content of a stored file. What a user wrote in Python is stored by name only."""

from typing import Any

import numpy as np

from gtsolve.errors import GtsolveError, InputError
from gtsolve.experiments.stored_games import Content, pack_policy, unpack_policy
from gtsolve.experiments.values import Custom, or_custom
from gtsolve.games import Policy
from gtsolve.learning import Agent
from gtsolve.learning.knowledge import Knowledge
from gtsolve.registry.catalog import missing_modules
from gtsolve.solving import Concept, Solver, View, solvers
from gtsolve.solving.rows import MIXED

TABLE = {
    "action_counts": "actions",
    "cell_start": "cell_start",
    "q": "payoffs",
    "visits": "visits",
    "joint": "joint",
    "strategies": "strategies",
    "certain_actions": "pure",
    "average_strategy": "average",
    "values": "values",
    "updates": "counts",
    "rate_factors": "rate_factors",
    "memory_start": "memory_start",
    "memory": "memory",
}
"""For each array of a stored table, the array of `Rows` that holds it."""

_SETTINGS = ("learning_rate", "exploration", "initial_q", "frozen")


class AbsentSolver(Solver):
    """Gives a stored table its shape when the solver that filled it is not at hand."""

    def __init__(self, stored: Content, table: Content) -> None:
        self.stored, self.name = stored, stored["name"]
        self.view, self.concept = View[stored["view"].upper()], Concept[stored["concept"].upper()]
        self.averaged, self.selfish = stored["averaged"], stored["selfish"]
        shapes, rows = np.unique(table["action_counts"], axis=0, return_index=True)
        sizes = np.diff(table["memory_start"])[rows]
        self.memory_sizes = dict(zip(map(tuple, shapes.tolist()), sizes.tolist()))

    def memory_size(self, actions: tuple[int, ...]) -> int:
        return self.memory_sizes.get(actions, 0)

    def update(self, stage: Any) -> None:
        Custom(self.name)()

    def is_played_by(self, solver: Solver) -> bool:
        """Whether `solver` can take over the table."""
        return _traits(solver) == _traits(self) and all(
            solver.memory_size(actions) == size for actions, size in self.memory_sizes.items()
        )


def pack_agent(agent: Agent) -> Content:
    """All but its knowledge."""
    is_table = isinstance(agent.policy, Policy)
    return {
        "solver": _pack_solver(agent.solver),
        **{name: getattr(agent, name) for name in _SETTINGS},
        "policy": pack_policy(agent.policy) if is_table else None,
        "rule": None if is_table else or_custom(agent.policy),
        "observe": or_custom(agent.observe),
    }


def unpack_agent(content: Content, table: Content, given: Agent | None, known: Any) -> Agent:
    """The stored agent. From `given` come the parts that could not be stored, and only those."""
    rule, observe = content["rule"], content["observe"]
    if given and given.policy is not None and isinstance(rule, Custom):
        rule = given.policy
    return Agent(
        _unpack_solver(content["solver"], table, given.solver if given else None),
        **{name: content[name] for name in _SETTINGS},
        policy=unpack_policy(content["policy"]) if content["policy"] else rule,
        observe=observe and ((given and given.observe) or observe),
        knowledge=known and _unpack_knowledge(known),
    )


def pack_table(arrays: Content) -> Content:
    return {stored: arrays[held] for stored, held in TABLE.items()}


def unpack_table(table: Content) -> Content:
    certain = table["certain_actions"]
    if not ((certain >= MIXED) & (certain < table["action_counts"])).all():
        raise InputError("It is damaged: a table plays an action that does not exist.")
    return {held: table[stored] for stored, held in TABLE.items()}


def pack_knowledge(known: Knowledge) -> Content:
    return {
        "solver": known.solver,
        "view": known.view.name.lower(),
        "steps": known.steps,
        "player": known.player,
        "keys": list(known.keys),
        "table": pack_table(known.arrays),
    }


def _unpack_knowledge(content: Content) -> Knowledge:
    view, arrays = View[content["view"].upper()], unpack_table(content["table"])
    return Knowledge(
        content["solver"], view, content["steps"], content["keys"], arrays, content["player"]
    )


def _traits(solver: Solver) -> Content:
    return {
        "name": solver.name,
        "view": solver.view.name.lower(),
        "concept": solver.concept.name.lower(),
        "averaged": solver.averaged,
        "selfish": solver.selfish,
    }


def _pack_solver(solver: Solver) -> Content:
    if isinstance(solver, AbsentSolver):
        return solver.stored
    options = {name: or_custom(value) for name, value in solver.options.items()}
    return _traits(solver) | {"options": options, "source": _source(solver)}


def _source(solver: Solver) -> str | Custom:
    """The name that the registry gives this solver under, options aside, if it does."""
    for entry in solvers.entries():
        record = entry.record
        if type(record) is type(solver) and (solver.options or vars(record) == vars(solver)):
            return f"{entry.origin.distribution}/{record.name}"
    return Custom(solver.name, solver)


def _unpack_solver(content: Content, table: Content, given: Solver | None) -> Solver:
    absent = AbsentSolver(content, table)
    options = {k: v for k, v in content["options"].items() if not isinstance(v, Custom)}
    if given is not None:
        if given.name != absent.name or not absent.is_played_by(given.with_options(**options)):
            raise InputError(f"It was learned by {absent.name}, and this {given.name} is another.")
        return given.with_options(**options)
    if isinstance(content["source"], Custom) or len(options) < len(content["options"]):
        return absent
    try:
        installed = solvers[content["source"]].with_options(**options)
    except GtsolveError:  # its plugin is gone or has changed, and the results must still open
        return absent
    usable = absent.is_played_by(installed) and not missing_modules(installed.requires)
    return installed if usable else absent
