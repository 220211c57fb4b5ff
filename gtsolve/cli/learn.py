"""`gtsolve learn GAME AGENT...`"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gtsolve import text
from gtsolve.cli import INTERRUPTED, agents, arguments
from gtsolve.cli.output import print_json
from gtsolve.errors import InputError
from gtsolve.experiments.folder import lock
from gtsolve.experiments.storage import RUN_FILE, load, save
from gtsolve.experiments.stored_runs import differences
from gtsolve.learning import Run, learn
from gtsolve.paths import as_path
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
    agents.add_settings(parser, "1,000,000, or 100,000 with a solver or simulator in plain Python")
    parser.add_argument("--seed", type=arguments.whole_number, help="fixes the result")
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="store the run there; if it is there already, go on with it up to --steps in all",
    )


def run(given: argparse.Namespace) -> int:
    chosen = [agents.agent(each, given) for each in given.agents]
    settings = agents.run_settings(given)
    players = chosen if len(chosen) > 1 else chosen[0]
    start: Callable[..., Run] = partial(learn, arguments.game(given), players, **settings)
    if given.out is None:
        result = start(given.steps, seed=given.seed)
    else:
        result = _kept_in(as_path(given.out), start, given)
    report = None if result.game is None else evaluate(result.game, result.policy)
    if given.json:
        print_json(_document(result, report))
    else:
        _print(result, report)
    return INTERRUPTED if result.interrupted else 0


def _kept_in(folder: Path, start: Callable[..., Run], given: argparse.Namespace) -> Run:
    from filelock import Timeout

    file = folder / RUN_FILE
    try:
        with lock(file).acquire(timeout=0):
            is_new = not file.exists()
            result = start(given.steps, seed=given.seed) if is_new else _go_on(file, start, given)
            save(result, file)
    except Timeout:
        raise InputError(f"Another run is under way in {folder}. Choose another folder.") from None
    return result


def _go_on(file: Path, start: Callable[..., Run], given: argparse.Namespace) -> Run:
    """The stored run, continued, if this command is the one that would have started it."""
    stored = load(file)
    if not isinstance(stored, Run):
        raise InputError(f"{file} holds no run. Choose another folder.")
    wanted = start(0, seed=stored.seed if given.seed is None else given.seed)
    if differing := differences(stored, wanted):
        raise InputError(
            f"{file} holds a run that differs in its {' and '.join(differing)}. "
            "Nothing was changed. Choose another folder, or use the same settings."
        )
    if stored.game is None:
        raise InputError(
            f"{file} holds a run on a simulator, which may have had other options. Choose another "
            "folder, or go on in Python with gtsolve.load(path, environment=...)."
        )
    if given.steps is None and stored.interrupted:
        raise InputError(f"{file} was interrupted at step {stored.steps:,}. Give --steps to go on.")
    if given.steps is None or given.steps == stored.steps:
        return stored
    if given.steps < stored.steps:
        raise InputError(
            f"{file} holds a run that is already at step {stored.steps:,}. "
            "Choose another folder, or more steps."
        )
    patience = agents.run_settings(given).get("until_stable")
    return stored.resume(given.steps - stored.steps, until_stable=patience)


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
