"""Agents and the settings of a run, as they are typed on a command line."""

import argparse
from typing import Any

from gtsolve.cli import arguments
from gtsolve.learning import Agent

_AGENT_SETTINGS = {
    "learning_rate": "a number, or a schedule such as 'decay(1,scale=4)'",
    "exploration": "the chance of a random action: a number or a schedule",
    "initial_q": "the number that every entry of Q starts at",
}
_RUN_SETTINGS = {
    "discount": "in place of the game's own; a matrix game has 0",
    "episode_length": "cut episodes off after so many steps",
    "random_starts": "the chance that an episode starts in a random state",
    "until_stable": "stop once the policy has not moved for so many steps",
}


def add_settings(parser: argparse.ArgumentParser, default_steps: str) -> None:
    parser.add_argument("--steps", type=arguments.whole_number, help=f"by default {default_steps}")
    for name, summary in (_AGENT_SETTINGS | _RUN_SETTINGS).items():
        parser.add_argument(f"--{name.replace('_', '-')}", metavar="X", help=summary)


def agent(text: str, given: argparse.Namespace) -> Agent:
    """`solver:option=value,...`, whose own settings come before those given for all agents."""
    name, options = arguments.named(text)
    arguments.refuse(options, name, "self", "solver", "observe", "knowledge")
    return Agent(name, **(_typed(given, _AGENT_SETTINGS) | options))


def run_settings(given: argparse.Namespace) -> dict[str, Any]:
    return _typed(given, _RUN_SETTINGS)


def _typed(given: argparse.Namespace, names: dict[str, str]) -> dict[str, Any]:
    texts = {name: getattr(given, name) for name in names}
    return {name: arguments.value(text) for name, text in texts.items() if text is not None}
