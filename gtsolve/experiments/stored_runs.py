"""Runs as the content of a stored file.

Every stored name is spelled out here, so that the learner may change while the format does not.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from gtsolve.errors import InputError
from gtsolve.experiments import stored_agents as agents_part
from gtsolve.experiments.fingerprint import fingerprint
from gtsolve.experiments.stored_games import Content, pack_game, pack_labels, unpack_game
from gtsolve.experiments.values import Custom, encode
from gtsolve.games import Simulator, StageGame, Transitions
from gtsolve.learning import Agent, Run, checkpoint, history
from gtsolve.learning.learner import Learner
from gtsolve.learning.sources import BatchSource, Source
from gtsolve.learning.training import Training

# For each stored name, the name in a checkpoint.
_PROGRESS = {
    "steps": "step",
    "episodes": "episodes",
    "steps_in_ended_episodes": "episode_steps",
    "rewards": "rewards",
    "returns": "returns",
    "wins": "wins",
}
_EPISODE = {
    "episode_steps": "episode_step",
    "episode_return": "episode_return",
    "until_stable": "patience",
    "last_move": "last_move",
}
_LEARNER = {
    "legal": "legal",
    "observations": "observations",
    "row_of_state": "row_of",
    "settled": "settled",
    "steps": "steps",
    "fallbacks": "fallbacks",
}


class LoadedRun(Run):
    """A run from a file. It shows its results even if it lacks what it needs to go on."""

    lacks: Sequence[str] = ()

    def resume(self, *steps: Any, **settings: Any) -> Self:
        if self.lacks:
            raise InputError(
                f"To go on, this run needs what no file holds. Pass to gtsolve.load "
                f"{', '.join(self.lacks)}."
            )
        return super().resume(*steps, **settings)


def differences(run: Run, other: Run) -> list[str]:
    """The stored settings in which two runs differ."""
    first, second = _pack_settings(run.training), _pack_settings(other.training)
    return [name for name in first if _as_stored(first[name]) != _as_stored(second[name])]


def _as_stored(value: Any) -> object:
    """A digest that is the same for a value and for what is read back from a file of it."""
    arrays: list[Any] = []
    return fingerprint([encode(value, arrays), arrays])


def _pack_settings(training: Training) -> Content:
    """All that a run was started with."""
    return {
        "seed": training.seed,
        "episode_length": training.loop.episode_length or None,
        "random_starts": float(training.random_starts),
        "environment": _pack_environment(training.source),
        "agents": [agents_part.pack_agent(learner.agent) for learner in training.learners],
    }


def pack_run(run: Run) -> Content:
    state = checkpoint.capture(run)
    return {
        "settings": _pack_settings(run.training),
        "stopped": state["stopped"],
        "seconds": state["seconds"],
        "random": state["random"],
        "progress": _stored(state["loop"], _PROGRESS | _EPISODE),
        "environment": state["source"],
        "learners": list(map(_pack_learner, run.training.learners, state["learners"])),
        "history": {key: np.array(state["totals"][name]) for key, name in _PROGRESS.items()},
        "metrics": [
            {
                "name": name,
                "exploitability": metric is history.exploitability,
                "values": list(map(_pack_measurement, state["measured"][name])),
            }
            for name, metric in run.recorder.metrics.items()
        ],
    }


def unpack_run(content: Content, environment: Any, agents: Any, metrics: Any) -> Run:
    settings = content["settings"]
    players = _agents(content, agents)
    training = Training(
        _environment(settings["environment"], environment, players),
        players if len(players) > 1 else players[0],
        discount=settings["environment"]["discount"],
        **{name: settings[name] for name in ("seed", "episode_length", "random_starts")},
    )
    run = LoadedRun(training, _metrics(content["metrics"], metrics, training))
    state = {
        **{name: content[name] for name in ("stopped", "seconds", "random")},
        "loop": _held(content["progress"], _PROGRESS | _EPISODE),
        "source": content["environment"],
        "learners": [
            _held(each, _LEARNER) | {"arrays": agents_part.unpack_table(each["table"])}
            for each in content["learners"]
        ],
        "totals": {name: list(content["history"][key]) for key, name in _PROGRESS.items()},
        "measured": {m["name"]: list(map(np.array, m["values"])) for m in content["metrics"]},
    }
    checkpoint.restore(run, state)
    needs_simulator = settings["environment"]["kind"] == "simulator" and environment is None
    run.lacks = _lacks(run, needs_simulator)
    return run


def _stored(held: Content, names: dict[str, str]) -> Content:
    return {key: held[name] for key, name in names.items()}


def _held(stored: Content, names: dict[str, str]) -> Content:
    return {name: stored[key] for key, name in names.items()}


def _pack_learner(learner: Learner, state: Content) -> Content:
    known = learner.agent.knowledge
    return _stored(state, _LEARNER) | {
        "table": agents_part.pack_table(state["arrays"]),
        "knowledge": known and agents_part.pack_knowledge(known),
    }


def _pack_measurement(value: Any) -> Any:
    return value if value.ndim and value.dtype.kind in "biuf" else value.tolist()


def _pack_environment(source: Source) -> Content:
    if source.game:
        return {"kind": "game", **pack_game(source.game)}
    common = {"title": source.title, **pack_labels(source), "discount": source.discounts.tolist()}
    if isinstance(source, BatchSource):
        return {"kind": "batch", **common, "transitions": list(source.batch)}
    return {"kind": "simulator", **common, "zero_sum": source.zero_sum}


def _environment(stored: Content, given: Any, agents: list[Agent]) -> Any:
    labels = {name: stored[name] for name in ("players", "actions")}
    if stored["kind"] == "simulator":
        if given is None:
            facts = {"title": stored["title"], "is_zero_sum": stored["zero_sum"], **labels}
            return SimpleNamespace(reset=None, step=None, **facts)
        if pack_labels(Simulator(given)) != labels:
            raise InputError(f"This simulator's players or actions are not {stored['title']}'s.")
        return given
    if given is not None:
        raise InputError("The run holds its own game, so pass no environment.")
    if stored["kind"] == "batch":
        return Transitions(stored["transitions"], **labels)
    game = unpack_game(stored)
    if not game.is_zero_sum and any(agent.solver.zero_sum_only for agent in agents):
        # Such a solver takes constant sums from a stage game alone, so that is what it was given.
        payoffs = game.dynamics.rewards.T.reshape(game.n_players, *game.shape)
        return StageGame(payoffs, title=game.title, **labels)
    return game


def _agents(content: Content, given: Any) -> list[Agent]:
    stored, learners = content["settings"]["agents"], content["learners"]
    given = given if isinstance(given, list | tuple) else [given] * len(stored)
    if len(given) != len(stored):
        raise InputError(f"The run has {len(stored)} agents, not {len(given)}. Self-play has one.")
    supplied = [None if each is None else Agent.of(each) for each in given]
    return [
        agents_part.unpack_agent(agent, learner["table"], own, learner["knowledge"])
        for agent, learner, own in zip(stored, learners, supplied, strict=True)
    ]


def _metrics(stored: list[Content], given: Any, training: Training) -> dict[str, Any]:
    supplied = history.History(given, training).metrics
    metrics = {
        each["name"]: "exploitability" if each["exploitability"] else Custom(each["name"])
        for each in stored
    }
    if strays := supplied.keys() - metrics.keys():
        raise InputError(f"The run did not record {strays.pop()!r}, only {list(metrics)}.")
    return metrics | supplied


def _lacks(run: Run, needs_simulator: bool) -> list[str]:
    lacks = [f"environment= (the simulator {run.title})"] if needs_simulator else []
    for learner in run.training.learners:
        agent = learner.agent
        if isinstance(agent.solver, agents_part.AbsentSolver):
            lacks.append(f"agents= (the solver {agent.solver.name})")
        if run.game is None:  # in a known game they have been asked about every state
            parts = (agent.observe, agent.policy)
            lacks += [f"agents= (with {each.name})" for each in parts if isinstance(each, Custom)]
    metrics = run.recorder.metrics.values()
    lacks += [f"metrics= ({each.name})" for each in metrics if isinstance(each, Custom)]
    return list(dict.fromkeys(lacks))
