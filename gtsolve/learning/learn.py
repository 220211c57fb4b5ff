"""`learn`: any solver on any game."""

from collections.abc import Sequence
from difflib import get_close_matches
from inspect import signature
from typing import Any

from gtsolve.errors import unknown
from gtsolve.games import Transitions
from gtsolve.learning.agent import Agent
from gtsolve.learning.history import Metrics
from gtsolve.learning.run import Run
from gtsolve.learning.training import Agents, Training

_COMPILED_STEPS, _PYTHON_STEPS = 1_000_000, 100_000
_AGENT_SETTINGS = tuple(signature(Agent).parameters)


def learn(
    environment: Any,
    agents: Agents,
    steps: int | None = None,
    *,
    seed: int | None = None,
    discount: float | Sequence[float] | None = None,
    episode_length: int | None = None,
    random_starts: float = 0.0,
    episodes: int | None = None,
    until_stable: int | None = None,
    metrics: Metrics = (),
    records: int = 20,
    progress: bool | None = None,
    **settings: Any,
) -> Run:
    """Let agents learn by playing. Ctrl-C ends the run and returns what was learned so far.

    Parameters
    ----------
    environment: a `StochasticGame`, a `StageGame` (repeated), an `Environment` or `Transitions`.
    agents: an `Agent` or a solver for self-play, or a list with one for each player.
    steps: by default a million, or 100,000 if a solver or the environment is plain Python.
    seed: fixes the result.
    discount: in place of the environment's own.
    episode_length: episodes are cut off after so many steps; the last state keeps its value.
        By default, play is cut off only where it is trapped away from the start.
    random_starts: the chance that an episode starts in a uniformly random state. True is 1.
    episodes: stop sooner, once so many have ended.
    until_stable: stop sooner, once no probability has moved by 0.001 for so many steps.
    metrics: "exploitability" or functions of the run, in a list or by name in a dict.
    records: how many times `run.history` gets a line, at even intervals.
    progress: whether to show a bar; by default in a terminal or a notebook.
    settings: of `Agent`, such as `exploration`, or options of the solver. They go to every agent.

    >>> from gtsolve import make
    >>> run = learn(make("matching-pennies"), "minimax-q", steps=1000, seed=0)
    >>> run.policy.strategies[0]
    array([[0.5, 0.5]])
    """
    training = Training(
        environment,
        with_settings(agents, settings),
        seed=seed,
        discount=discount,
        episode_length=episode_length,
        random_starts=random_starts,
    )
    if steps is None:
        steps = _default_steps(training, environment)
    run = Run(training, metrics)
    training.begin()
    return run.resume(
        steps, episodes=episodes, until_stable=until_stable, records=records, progress=progress
    )


def with_settings(agents: Any, settings: dict[str, Any]) -> Agents:
    if isinstance(agents, list | tuple):
        return [_with_settings(Agent.of(agent), settings) for agent in agents]
    return _replaced(Agent.of(agents), settings)


def _with_settings(agent: Agent, settings: dict[str, Any]) -> Agent:
    """A policy for the learners to start from does not replace a fixed opponent's."""
    return _replaced(agent, settings | {"policy": agent.policy} if agent.is_fixed else settings)


def _replaced(agent: Agent, settings: dict[str, Any]) -> Agent:
    """A misspelt argument would otherwise be reported as an option that the solver lacks."""
    for name in settings:
        if name not in _AGENT_SETTINGS and name not in agent.solver.options:
            ours = [*signature(learn).parameters, *_AGENT_SETTINGS]
            if get_close_matches(name, ours, cutoff=0.85):
                raise unknown("setting", name, ours)
    return agent.replace(**settings)


def _default_steps(training: Training, environment: Any) -> int:
    if isinstance(environment, Transitions):
        return max(_PYTHON_STEPS, len(environment))
    return _COMPILED_STEPS if training.is_compiled else _PYTHON_STEPS
