"""`gtsolve learn GAME AGENT...`"""

import argparse
from typing import Any

from gtsolve import text
from gtsolve.cli import INTERRUPTED, agents, arguments
from gtsolve.cli.output import print_json
from gtsolve.learning import Run, learn
from gtsolve.planning import Report, evaluate

_FEW_STATES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    parser.add_argument(
        "agents",
        nargs="+",
        metavar="agent",
        help="a solver for self-play, or one for each player, such as wolf-phc:ratio=2",
    )
    agents.add_settings(parser)
    parser.add_argument("--seed", type=arguments.whole_number, help="fixes the result")


def run(given: argparse.Namespace) -> int:
    chosen = [agents.agent(each, given) for each in given.agents]
    result = learn(
        arguments.game(given),
        chosen if len(chosen) > 1 else chosen[0],
        given.steps,
        seed=given.seed,
        **agents.run_settings(given),
    )
    report = None if result.game is None else evaluate(result.game, result.policy)
    if given.json:
        print_json(_document(result, report))
    else:
        _print(result, report)
    return INTERRUPTED if result.interrupted else 0


def _print(result: Run, report: Report | None) -> None:
    print(result)
    if result.seconds:
        print(f"{result.steps / result.seconds:,.0f} steps/s")
    if 0 < len(result.states) <= _FEW_STATES:
        print(f"\n{result.policy}")
    if report is None:
        print(f"\n{text.show(result.title)} has no model, so the policy cannot be graded exactly.")
    else:
        print(f"\n{report}")


def _document(result: Run, report: Report | None) -> dict[str, Any]:
    facts = ("steps", "episodes", "seed", "stopped", "seconds", "fallbacks", "players", "solvers")
    grades = ("values", "gains", "exploitability")
    return {
        "game": result.title,
        **{name: getattr(result, name) for name in facts},
        **{name: getattr(report, name, None) for name in grades},
        "history": result.history,
    }
